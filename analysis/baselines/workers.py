"""Processes that prepare side by side, and then measure one at a time on an idle GPU."""

import multiprocessing
from collections.abc import Callable, Iterator, Sequence
from multiprocessing.connection import Connection
from typing import Any

from .cases import BenchmarkError

Measure = Callable[[], dict[str, Any]]
Prepare = Callable[[], Measure]


def _work(prepare: Prepare, parent: Connection) -> None:
    measure = prepare()
    parent.send("prepared")
    parent.recv()
    parent.send(measure())


class _Worker:
    def __init__(self, prepare: Prepare) -> None:
        context = multiprocessing.get_context("spawn")  # CUDA does not survive a fork.
        self._child, theirs = context.Pipe()
        self._process = context.Process(target=_work, args=(prepare, theirs))
        self._process.start()
        theirs.close()

    def wait_until_prepared(self) -> None:
        """Or until it has ended, which `measure` then reports."""
        self._child.poll(None)

    def measure(self) -> dict[str, Any]:
        try:
            self._child.recv()
            self._child.send("measure")
            return self._child.recv()
        except (EOFError, ConnectionError):
            self._process.join()
            raise BenchmarkError(f"its process ended with {self._process.exitcode}") from None
        finally:
            self.stop()

    def stop(self) -> None:
        """Frees its share of the GPU's memory."""
        self._process.kill()
        self._process.join()
        self._child.close()


def prepared(preparations: Sequence[Prepare], jobs: int) -> Iterator[Measure]:
    """Yields a measurement for each preparation. Call it before asking for the next."""
    for first in range(0, len(preparations), jobs):
        workers = [_Worker(prepare) for prepare in preparations[first : first + jobs]]
        try:
            for worker in workers:
                worker.wait_until_prepared()
            for worker in workers:
                yield worker.measure
        finally:
            for worker in workers:
                worker.stop()
