"""Change one value in a YAML text, and leave every other character where the user put it."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import yaml

from gripper_guard.files.writing import yaml_writer

_COMMENT = re.compile(r"(?<!\S)#.*")


@dataclass
class _Value:
    """Where a value stands in the text."""

    start: int
    end: int
    entries: dict[str, tuple[Any, _Value]] | None = None  # of a mapping: each key's event, too
    inline: bool = False
    scalars: list[tuple[int, int]] = field(default_factory=list)  # a # in these is no comment


def with_value(text: str, keys: Sequence[str], document: Mapping[str, Any]) -> str:
    """`text`, with what `document` has under `keys`. Keys match in any letter case.

    Where the text has no such section, or only an alias of one, the whole section is written.
    """
    events = _events(text)
    place = _locate(next(e for e in events if isinstance(e, yaml.MappingStartEvent)), events, text)
    value: Any = document
    for depth, key in enumerate(keys, 1):
        assert place.entries is not None
        value = value[key]
        if key.casefold() not in place.entries:
            return _inserted(text, place, key, value)
        key_event, child = place.entries[key.casefold()]
        if depth == len(keys) or child.entries is None:
            return _replaced(_anchor_handed_on(text, child), place, key_event, child, value)
        place = child
    raise ValueError("no keys were given")


def _locate(event: Any, events: Iterator[Any], text: str) -> _Value:
    start, end = _start(event), _end(event)
    if not isinstance(event, yaml.CollectionStartEvent):
        end = start + len(text[start:end].rstrip())  # a block of text takes its last line ends
        return _Value(start, end, scalars=[(start, end)])
    children = []
    while not isinstance(inner := next(events), yaml.CollectionEndEvent):
        children.append((inner, _locate(inner, events, text)))
    place = _Value(start, _end(inner), inline=bool(event.flow_style))
    if not place.inline:  # a block's own end lies beyond any comments after it
        place.end = children[-1][1].end
    place.scalars = [span for _, child in children for span in child.scalars]
    if isinstance(event, yaml.MappingStartEvent):
        pairs = zip(children[::2], children[1::2])
        place.entries = {key.value.strip().casefold(): (key, each) for (key, _), (_, each) in pairs}
    return place


def _inserted(text: str, parent: _Value, key: str, value: Any) -> str:
    entries = list((parent.entries or {}).values())
    name = yaml_writer.inline(key)
    if parent.inline:
        at = entries[-1][1].end if entries else parent.end - 1
        return f"{text[:at]}{', ' * bool(entries)}{name}: {yaml_writer.inline(value)}{text[at:]}"
    indent = " " * entries[0][0].start_mark.column
    at = (text + "\n").index("\n", parent.end)
    return f"{text[:at]}\n{indent}{name}:{_after_key(value, indent)}{text[at:]}"


def _replaced(text: str, parent: _Value, key: Any, old: _Value, value: Any) -> str:
    """Comments inside the old value move to just above its key."""
    key_end = key.end_mark.index
    bare = list(text[key_end : old.end])
    for start, end in old.scalars:
        bare[start - key_end : end - key_end] = "_" * (end - start)
    spans = (found.span() for found in _COMMENT.finditer("".join(bare)))
    comments = [text[key_end + start : key_end + end] for start, end in spans]

    line = text.rfind("\n", 0, key_end) + 1
    indent = " " * (len(text[line:]) - len(text[line:].lstrip(" ")))
    above = "".join(f"{indent}{comment}\n" for comment in comments)
    new = " " + yaml_writer.inline(value) if parent.inline else _after_key(value, indent)
    return f"{text[:line]}{above}{text[line:key_end]}:{new}{text[old.end :]}"


def _anchor_handed_on(text: str, old: _Value) -> str:
    """If others borrow the scalar that is about to go, the first of them now owns it."""
    owner = None
    for event in _events(text):
        start = _start(event)
        if isinstance(event, yaml.ScalarEvent) and start == old.start:
            owner = event
        elif owner and isinstance(event, yaml.AliasEvent) and event.anchor == owner.anchor:
            own = f"&{owner.anchor} {yaml_writer.inline(owner.value)}"
            return text[:start] + own + text[_end(event) :]
    return text


def _events(text: str) -> Iterator[Any]:
    return iter(yaml.parse(text, Loader=yaml.SafeLoader))  # the C loader's marks count bytes


def _after_key(value: Any, indent: str) -> str:
    """On the key's line if it is short, or else one entry a line."""
    inline = yaml_writer.inline(value)
    if len(inline) <= 80 or not isinstance(value, Mapping):
        return f" {inline}"
    return "".join(f"\n{indent}  {line}" for line in yaml_writer.compact(value).splitlines())


def _start(event: Any) -> int:
    return int(event.start_mark.index)


def _end(event: Any) -> int:
    return int(event.end_mark.index)
