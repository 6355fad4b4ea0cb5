"""The pages of the manual: their code, their commands and their links."""

import re
import shlex
import textwrap
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).parents[2]

_FENCE = re.compile(r"^ *```(\w*)\n(.*?)^ *```$", re.MULTILINE | re.DOTALL)
_SPAN = re.compile(r"`([^`]+)`")
_LINK = re.compile(r"\]\(([^)\s]+)[^)]*\)|^\[[^\]]+\]: +(\S+)|(?:src|href)=\"([^\"]+)\"", re.M)


@dataclass(frozen=True)
class Page:
    path: Path

    def __str__(self):
        return str(self.path.relative_to(ROOT))

    @property
    def text(self):
        return self.path.read_text(encoding="utf-8")

    @property
    def prose(self):
        return _FENCE.sub("", self.text)

    def blocks(self, *languages):
        found = _FENCE.findall(self.text)
        return [textwrap.dedent(code) for language, code in found if language in languages]

    @property
    def commands(self):
        """The words of each line in a shell block, and of each indented gripper-guard command."""
        script = "".join(self.blocks("sh", "bash", "shell")).replace("\\\n", " ")
        indented = re.findall(r"^ {4}gripper-guard .*", self.prose.replace("\\\n", " "), re.M)
        lines = (shlex.split(line, comments=True) for line in [*script.splitlines(), *indented])
        return [words for words in lines if words]

    def mentions(self, program):
        """The words of each `program ...` in the running text."""
        spans = (span.split() for span in _SPAN.findall(self.prose))
        return [words for words in spans if words[:1] == [program] and words[1:]]

    @property
    def relative_links(self):
        targets = ("".join(groups) for groups in _LINK.findall(_SPAN.sub("", self.prose)))
        return [target for target in targets if not re.match(r"\w+:", target)]

    @property
    def anchors(self):
        """As GitHub makes them from the headings."""
        headings = re.findall(r"^#+ +(.*)", self.prose, re.MULTILINE)
        return {re.sub(r"[^\w -]", "", it).strip().lower().replace(" ", "-") for it in headings}


PAGES = [Page(path) for path in (ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md")))]
