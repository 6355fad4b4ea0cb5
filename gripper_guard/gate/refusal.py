"""Why a move cannot even be judged."""

from __future__ import annotations

from dataclasses import dataclass

# DDS takes a moment to connect a new node, and a busy machine delivers messages late.
BRIEFLY = 1.0  # s


@dataclass(frozen=True)
class Refusal:
    reason: str  # a code for programs
    message: str  # the cause and the cure, for people
    patience: float = 0.0  # seconds for which a goal waits in case the cause goes away
