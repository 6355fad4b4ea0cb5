"""What is in the hand, and the procedures that change it."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import replace

from gripper_guard.grasp.objects import GraspObject
from gripper_guard.holding.closer import Aim, Closer
from gripper_guard.holding.jaws import SHUT_GAP
from gripper_guard.holding.status import (
    NO_GRIP,
    CancelledError,
    CommandError,
    Contact,
    Hold,
    Phase,
    Steps,
    T,
)
from gripper_guard.span import Span

Cancelled = Callable[[], bool]


class Hand:
    """Faults are the machine's business: `phase` is what holds without one."""

    def __init__(self, closer: Closer, objects: Mapping[str, GraspObject]) -> None:
        self.closer, self._jaws, self._objects = closer, closer.jaws, objects
        self.hold: Hold | None = None
        self.held_since = 0.0
        self._releases = 0
        self._busy = False  # the grip is changing
        self._dropped: str | None = None  # the name of what was lost
        self._found_nothing = False

    @property
    def phase(self) -> Phase:
        if self._busy:
            return Phase.CLOSING
        if self.hold:
            return Phase.HOLDING
        if self._dropped is not None:
            return Phase.DROPPED
        return Phase.EMPTY if self._found_nothing else Phase.OPEN

    @property
    def object_name(self) -> str:
        return self.hold.object_name if self.hold else self._dropped or ""

    @property
    def grip(self) -> Span:
        if self.hold is None:
            return NO_GRIP
        least, most = self.closer.grip(self.hold, self._held)
        return Span(min(least, self.closer.most_sustained(self.hold, self._held)), most)

    @property
    def weakened(self) -> bool:
        if self.hold is None or self._busy:
            return False
        return self.grip.low < self.closer.grip(self.hold, self._held).low

    @property
    def width(self) -> Span | None:
        return self.closer.width(self.hold.contact, self._held) if self.hold else None

    def adopt(self, saved: Hold | None) -> None:
        """Take over the hold of an earlier run, if the device agrees with it."""
        jaws = self._jaws
        self._found_nothing = jaws.is_shut
        if saved is None or (saved.object_name and saved.object_name not in self._objects):
            return
        found, kept, margin = jaws.reading.position, saved.position, jaws.tolerance
        if jaws.driver.remembers_target:
            found, kept = jaws.reading.target, saved.target
            margin = jaws.driver.scale.resolution / 2
        agrees = found is not None and kept is not None and abs(found - kept) <= margin
        if agrees and not self.closer.let_go(saved):
            self._begin_hold(saved)

    def watch(self) -> None:
        """Between commands: notice a drop."""
        if self.hold and (self._count_releases() > self._releases or self.closer.let_go(self.hold)):
            self._dropped, self.hold = self.hold.object_name, None

    def reconnected(self) -> None:
        self._releases = self._count_releases()  # a new connection counts afresh

    def grasp(self, aim: Aim, cancelled: Cancelled) -> Steps[str]:
        """Grip an object by its profile, or regrip the one that is held."""
        assert aim.held is not None
        jaws = self._jaws
        self.closer.setting(aim, 0.0)  # any refusal comes before any motion
        if self.hold:
            if misfit := self.closer.misfit(self.hold.contact, aim.held):
                raise CommandError(misfit)
            return (yield from self._while_closing(self._squeeze(aim, self.hold.contact)))
        too_narrow = jaws.stroke.gap(jaws.position) < aim.held.width.high
        until = self.closer.search_limit(aim.held)
        if message := (
            yield from self._while_closing(self._seek(aim, until, cancelled, too_narrow))
        ):
            return message
        raise CommandError(
            f"empty: no contact down to a width of {jaws.stroke.gap(until) * 1000:.0f} mm, "
            f"so {aim.name} is not there"
        )

    def move(self, position: float, aim: Aim, cancelled: Cancelled) -> Steps[str]:
        """Go to a position, and grip whatever is in the way."""
        if not self.closes(position):
            yield from self._open(position, cancelled)
        elif self.hold:
            return self._describe()
        else:
            self.closer.setting(aim, 0.0)
            if message := (yield from self._while_closing(self._close(aim, position, cancelled))):
                return message
        self._found_nothing = self._jaws.is_shut
        return "reached the position"

    def closes(self, position: float) -> bool:
        """Whether going there could press on something."""
        jaws = self._jaws
        if width := self.width:
            return jaws.stroke.gap(position) < width.high and position < jaws.open
        if jaws.reckoned is None and jaws.reading.position is None:
            return position < jaws.open
        return position < jaws.position - jaws.tolerance

    @property
    def _held(self) -> GraspObject | None:
        return self._objects.get(self.hold.object_name) if self.hold else None

    def _open(self, position: float, cancelled: Cancelled) -> Steps[None]:
        width = self.width
        free = self._jaws.stroke.position(width.high) if width else self._jaws.closed
        self._dropped, self._found_nothing = None, False
        self._busy = self.hold is not None  # not open until the object is really let go
        try:
            for _ in self._unless(cancelled, self.closer.open(position), free):
                if self.hold and self.closer.let_go(self.hold):
                    self.hold, self._busy = None, False
                yield
            self.hold = None
        except CancelledError:
            self.hold = None
            raise
        finally:
            self._busy = False

    def _seek(self, aim: Aim, until: float, cancelled: Cancelled, open_first: bool) -> Steps[str]:
        jaws = self._jaws
        message = yield from self._close(aim, until, cancelled, open_first)
        if not message and not (jaws.is_shut and jaws.reading.position is not None):
            # For all it knows it is pressing on a jam, or on an object that a dead switch missed.
            yield from self._unless(cancelled, self.closer.open(jaws.open))
        return message

    def _close(
        self, aim: Aim, until: float, cancelled: Cancelled, open_first: bool = False
    ) -> Steps[str]:
        """Says what it holds; nothing if nothing was in the way."""
        jaws, closer = self._jaws, self.closer
        self._dropped, self._found_nothing = None, False
        if open_first or (jaws.reckoned is None and jaws.reading.position is None):
            yield from self._unless(cancelled, closer.open(jaws.open))
        elif jaws.reckoned is None or jaws.reading.torque_limit == 0:
            yield from closer.open(jaws.position)  # a limp servo starts from where it is
        contact = yield from self._unless(cancelled, closer.find(aim, until))
        self._found_nothing = True
        if contact is None:
            return ""
        if jaws.stroke.gap(contact.touched) < jaws.stroke.gap(jaws.closed) + SHUT_GAP:
            yield from closer.open(contact.clear)
            return ""
        if misfit := closer.misfit(contact, aim.held):
            yield from closer.back_off(contact.clear)
            raise CommandError(misfit)
        return (yield from self._squeeze(aim, contact))

    def _squeeze(self, aim: Aim, contact: Contact) -> Steps[str]:
        """Not to be cancelled: it is one short move, and half of it would be an unknown grip."""
        hold = self.closer.plan(aim, contact)
        self._begin_hold(hold)
        yield from self.closer.squeeze(hold)
        self.hold = replace(hold, position=self._jaws.reading.position)
        self.watch()
        if self.hold is None:
            raise CommandError("the object slipped out as the jaws squeezed")
        return self._describe()

    def _begin_hold(self, hold: Hold) -> None:
        if self.hold is None:
            self.held_since, self._releases = self._jaws.now, self._count_releases()
        self.hold, self._found_nothing = hold, False

    def _describe(self) -> str:
        grip = self.grip
        held = f"holding {self.object_name or 'an object with no name'}"
        doubt = "" if self.closer.confirms else "; unconfirmed, as this gripper senses no contact"
        return f"{held} with {grip.low:.3g} to {grip.high:.3g} N per pad{doubt}"

    def _while_closing(self, steps: Steps[T]) -> Steps[T]:
        self._busy = True
        try:
            return (yield from steps)
        finally:
            self._busy = False

    def _unless(self, cancelled: Cancelled, steps: Steps[T], free: float = 0.0) -> Steps[T]:
        """Run `steps`. If cancelled, stop clear of the object, and no nearer than `free`."""
        while not cancelled():
            try:
                next(steps)
            except StopIteration as end:
                return end.value
            yield
        yield from self.closer.back_off(max(self._jaws.position, free))
        raise CancelledError

    def _count_releases(self) -> int:
        switch = self._jaws.reading.switch
        return switch.releases if switch and self.closer.confirms else 0
