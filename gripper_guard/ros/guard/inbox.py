"""Subscriptions that are read on demand.

rclpy rebuilds its whole wait set for every message, which at 500 Hz costs several times more than
the message itself. And a callback may still be queued when a goal is judged, whereas reading first
is sure to see everything that has arrived.
"""

from __future__ import annotations

import time
from collections.abc import Callable
from typing import Any

from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.node import Node
from rclpy.qos import QoSProfile


class Unwatched(ReentrantCallbackGroup):
    """The executor leaves this group's entities, and their QoS events, out of its wait set."""

    def can_execute(self, entity: Any) -> bool:
        return False


class Inbox:
    def __init__(self, node: Node) -> None:
        self._node = node
        self._group = Unwatched()
        self._handlers: list[tuple[Any, Callable[[Any, float], None]]] = []
        self._last_read = time.monotonic()

    def subscribe(
        self, kind: Any, topic: str, qos: QoSProfile, handler: Callable[[Any, float], None]
    ) -> None:
        """`handler` gets each message and the time of its arrival on the steady clock."""
        subscription = self._node.create_subscription(
            kind, topic, lambda _message: None, qos, callback_group=self._group
        )
        self._handlers.append((subscription, handler))

    def read(self) -> None:
        """Handle all that has arrived, in the order of arrival."""
        now, wall_now = time.monotonic(), time.time_ns()
        earliest, self._last_read = self._last_read, now
        arrivals = []
        for subscription, handler in self._handlers:
            with subscription.handle:
                for _ in range(subscription.qos_profile.depth):  # a flood cannot keep us here
                    taken = subscription.handle.take_message(subscription.msg_type, False)
                    if taken is None:
                        break
                    # Some middlewares give no time, and the wall clock can be set.
                    age = (wall_now - (taken[1].get("received_timestamp") or wall_now)) / 1e9
                    arrivals.append((min(max(now - age, earliest), now), handler, taken[0]))
        for arrival, handler, message in sorted(arrivals, key=lambda entry: entry[0]):
            handler(message, arrival)
