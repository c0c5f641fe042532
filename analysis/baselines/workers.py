"""Work that runs side by side, as far as the GPU's memory allows."""

import multiprocessing
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from multiprocessing.connection import Connection
from typing import Any

from .cases import BenchmarkError

Measure = Callable[[], dict[str, Any]]
Prepare = Callable[[], Measure]

# Of an 80 GB card. The rest is for each process's CUDA context and libraries.
SHARED_BYTES = 56e9


def _admits(running: Sequence[float], size: float, jobs: int) -> bool:
    """What is too large to share the GPU has it alone."""
    return not running or (len(running) < jobs and sum(running) + size <= SHARED_BYTES)


def side_by_side(
    tasks: Sequence[Measure], sizes: Sequence[float], jobs: int
) -> Iterator[tuple[int, Measure]]:
    """Starts the tasks in order, on threads. Yields each one's index and outcome as it ends."""
    waiting = list(range(len(tasks)))
    running: dict[Future, int] = {}
    with ThreadPoolExecutor(jobs) as pool:
        while waiting or running:
            while waiting and _admits(
                [sizes[i] for i in running.values()], sizes[waiting[0]], jobs
            ):
                index = waiting.pop(0)
                running[pool.submit(tasks[index])] = index
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                yield running.pop(future), future.result


def _work(parent: Connection) -> None:
    """An exception ends the process, since CUDA does not recover from its errors."""
    while True:
        measure = parent.recv()()
        parent.send("prepared")
        parent.recv()
        parent.send(measure())


class _Worker:
    """Serves case after case, since most of a first compilation goes into loading the compiler."""

    def __init__(self) -> None:
        context = multiprocessing.get_context("spawn")  # CUDA does not survive a fork.
        self._child, theirs = context.Pipe()
        self._process = context.Process(target=_work, args=(theirs,))
        self._process.start()
        theirs.close()

    @property
    def alive(self) -> bool:
        return self._process.is_alive()

    def prepare(self, prepare: Prepare) -> None:
        self._child.send(prepare)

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

    def stop(self) -> None:
        self._process.kill()
        self._process.join()
        self._child.close()


def _groups(sizes: Sequence[float], jobs: int) -> list[list[int]]:
    groups: list[list[int]] = []
    for index, size in enumerate(sizes):
        for group in groups:
            if _admits([sizes[member] for member in group], size, jobs):
                group.append(index)
                break
        else:
            groups.append([index])
    return groups


def prepared(
    preparations: Sequence[Prepare], sizes: Sequence[float], jobs: int
) -> Iterator[tuple[int, Measure]]:
    """Prepares a group in processes of its own, then yields each one's index and measurement.

    Call that before asking for the next: it has the GPU to itself.
    """
    workers: list[_Worker] = []
    try:
        for group in _groups(sizes, jobs):
            workers = [worker for worker in workers if worker.alive]
            workers += [_Worker() for _ in range(len(group) - len(workers))]
            busy = list(zip(group, workers, strict=False))
            for index, worker in busy:
                worker.prepare(preparations[index])
            for _, worker in busy:
                worker.wait_until_prepared()
            for index, worker in busy:
                yield index, worker.measure
    finally:
        for worker in workers:
            worker.stop()
