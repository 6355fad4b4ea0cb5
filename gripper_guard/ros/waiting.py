"""Ways for a coroutine to wait without blocking the executor's one thread."""

from __future__ import annotations

import concurrent.futures
import math
import time
from collections.abc import Callable
from typing import TypeVar

from rclpy.node import Node
from rclpy.task import Future

from gripper_guard.ros.running import executor_of

T = TypeVar("T")


class Waiting:
    """Waits on conditions, which `poll` looks at again."""

    def __init__(self, node: Node) -> None:
        self._node = node
        self._waits: dict[Future, Callable[[], bool]] = {}

    async def until(self, condition: Callable[[], object], timeout: float = math.inf) -> bool:
        """Whether the condition came true in time."""
        if condition():
            return True
        deadline = time.monotonic() + timeout
        future = Future(executor=executor_of(self._node))
        self._waits[future] = lambda: bool(condition()) or time.monotonic() > deadline
        await future
        return bool(condition())

    async def reply(self, future: Future, timeout: float) -> bool:
        """Whether a request was answered in time."""
        future.add_done_callback(self.poll)
        return await self.until(future.done, timeout)

    def poll(self, _cause: object = None) -> None:
        for future, is_over in list(self._waits.items()):
            if is_over():
                del self._waits[future]
                future.set_result(None)
                executor_of(self._node).wake()


class Worker:
    """A thread for calculations that would hold up a cancel."""

    def __init__(self, node: Node) -> None:
        self._node = node
        self._thread = concurrent.futures.ThreadPoolExecutor(max_workers=1)

    def start(self, work: Callable[[], T]) -> Future:
        """The future can be awaited, and its callbacks run on the executor."""
        executor = executor_of(self._node)
        future = Future(executor=executor)

        def run() -> None:
            try:
                future.set_result(work())
            except Exception as error:
                future.set_exception(error)
            executor.wake()

        self._thread.submit(run)
        return future

    async def run(self, work: Callable[[], T]) -> T:
        result: T = await self.start(work)
        return result

    def close(self) -> None:
        self._thread.shutdown(cancel_futures=True)
