"""The objects that MoveIt has attached to the robot."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from typing import NamedTuple


class Change(NamedTuple):
    """As in MoveIt, a removal with no id takes everything off the link, or off all links."""

    object_id: str
    link: str
    removed: bool = False


@dataclass(frozen=True)
class Attachments:
    links: Mapping[str, str] = field(default_factory=dict)  # by object id

    def changed(self, changes: Iterable[Change]) -> Attachments:
        links = dict(self.links)
        for object_id, link, removed in changes:
            if not removed:
                links[object_id] = link
            elif object_id:
                links.pop(object_id, None)
            else:
                links = {name: on for name, on in links.items() if link not in ("", on)}
        return Attachments(links)

    def on(self, gripper_links: Collection[str] | None, ignored: Collection[str]) -> list[str]:
        """The ids that count as held. While the gripper's links are unknown, any link may be."""
        return sorted(
            object_id
            for object_id, link in self.links.items()
            if (gripper_links is None or link in gripper_links)
            and not any(fnmatchcase(object_id, pattern) for pattern in ignored)
        )
