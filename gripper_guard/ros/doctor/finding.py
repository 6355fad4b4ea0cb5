"""Something that is wrong with a running system."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class Finding:
    code: str
    problem: str
    cure: str = ""  # empty where the problem's own words include it

    def __str__(self) -> str:
        return f"{self.problem} {self.cure}".strip()
