"""A service call that is made again whenever its server comes back."""

from __future__ import annotations

import math
import time
from collections.abc import Callable
from typing import Any

from rclpy.client import Client
from rclpy.task import Future

_RETRY = 2.0  # s; DDS can lose a request that is sent just after discovery


class Question:
    """With a `period`, it is also repeated, since a quick restart may go unseen."""

    def __init__(
        self,
        client: Client,
        request: Any,
        on_answer: Callable[[Any], None],
        period: float = math.inf,
    ) -> None:
        self._client = client
        self._request = request
        self._on_answer = on_answer
        self._period = period
        self._future: Future | None = None
        self._due = 0.0
        self._answered = False

    @property
    def pending(self) -> bool:
        return self._future is not None

    def unanswered(self) -> bool:
        """Ask, if it is time to. True while a server is there and has not answered yet."""
        if not self._client.service_is_ready():
            self._forget()
            self._answered, self._due = False, 0.0
            return False
        if time.monotonic() >= self._due:
            self._forget()
            self._due = time.monotonic() + _RETRY
            self._future = self._client.call_async(self._request)
            self._future.add_done_callback(self._on_done)
        return not self._answered

    def _forget(self) -> None:
        if self._future is not None:
            self._client.remove_pending_request(self._future)
            self._future = None

    def _on_done(self, future: Future) -> None:
        if future is self._future:
            self._on_answer(future.result())
            self._future, self._answered = None, True
            self._due = time.monotonic() + self._period
