"""YAML in which a user's name stays text for every reader, be it `no`, `1e3` or `a: b`."""

from __future__ import annotations

import re
from typing import Any

import yaml

_SAFE_WORD = re.compile(r"[A-Za-z_/][A-Za-z0-9_/.-]*")
_SPECIAL_WORDS = {"y", "n", "yes", "no", "on", "off", "true", "false", "null", "nan", "inf"}
_NEVER_WRAP = 10**9


class _Dumper(getattr(yaml, "CSafeDumper", yaml.SafeDumper)):  # type: ignore[misc]
    def ignore_aliases(self, data: Any) -> bool:
        return True

    def represent_text(self, text: str) -> Any:
        plain = _SAFE_WORD.fullmatch(text) and text.lower() not in _SPECIAL_WORDS
        return self.represent_scalar("tag:yaml.org,2002:str", text, style=None if plain else '"')


_Dumper.add_representer(str, _Dumper.represent_text)


def block(data: Any) -> str:
    """One value a line, as `ros2 topic echo` prints."""
    return _dump(data, flow=False)


def compact(data: Any) -> str:
    """The innermost lists and mappings on one line each, as people write profiles."""
    return _dump(_without_point_zero(data), flow=None, width=100)


def inline(data: Any) -> str:
    """A value on one line, to set into a template."""
    return _dump([data], flow=True).strip()[1:-1]


def comment(text: str) -> str:
    """Comment lines that nothing in `text` can break out of."""
    lines = ("".join(filter(str.isprintable, line)) for line in text.splitlines())
    return "".join(f"# {line}".rstrip() + "\n" for line in lines)


def _without_point_zero(data: Any) -> Any:
    if isinstance(data, dict):
        return {key: _without_point_zero(value) for key, value in data.items()}
    if isinstance(data, list):
        return [_without_point_zero(item) for item in data]
    return int(data) if isinstance(data, float) and data.is_integer() and abs(data) < 1e15 else data


def _dump(data: Any, flow: bool | None, width: int = _NEVER_WRAP) -> str:
    return yaml.dump(
        data,
        None,
        _Dumper,
        default_flow_style=flow,
        sort_keys=False,
        width=width,
        allow_unicode=True,
    )
