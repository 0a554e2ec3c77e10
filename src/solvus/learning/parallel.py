"""The one place where work is spread: over this machine's cores, or over a cluster."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache, partial
from typing import Any, TypeVar

from solvus.progress import tracked

Result = TypeVar("Result")
Runner = Callable[[Sequence[Callable[[], Any]]], Iterator[Any]]  # tasks in, their results out in order

_inside_task: ContextVar[bool] = ContextVar("inside_task", default=False)
_runner: ContextVar[Runner | None] = ContextVar("runner", default=None)


class _HandedBack(BaseException):
    """Not an `Exception`, which validation would take for a candidate's failure."""


def run_all(
    tasks: Sequence[Callable[[], Result]], stage: str, finished: Callable[[int, Result], None] | None = None
) -> list[Result]:
    """Run the tasks and return their results in order. Work started by one of several tasks stays on its thread.

    `finished(place, result)` is called here as each result comes in.
    """
    if _inside_task.get():
        return [task() for task in tasks]
    results = {}
    with one_blas_thread():
        for place, result in tracked(_results(tasks), stage, len(tasks)):
            results[place] = result
            if finished:
                finished(place, result)
    return [results[place] for place in range(len(tasks))]


def leave_worker() -> None:
    """Called first by work that is itself many tasks, as a search is, however deep in a candidate it lies.

    The task that holds it starts again in the caller of `run_all`: there its tasks can be spread, shown and recorded.
    """
    if _inside_task.get():
        raise _HandedBack


@contextmanager
def running_on(runner: Runner) -> Iterator[None]:
    token = _runner.set(runner)
    try:
        yield
    finally:
        _runner.reset(token)


def one_blas_thread() -> Any:
    """In force at once, and undone on leaving it as a context. Sums are then the same on any number of cores."""
    return _thread_pools().limit(limits=1, user_api="blas")


def _results(tasks: Sequence[Callable[[], Result]]) -> Iterator[tuple[int, Result]]:
    here = [0] if len(tasks) == 1 else []  # a lone task runs here, so that its own work can be spread
    if len(tasks) > 1:
        for place, result in enumerate((_runner.get() or _on_threads)([partial(_as_task, task) for task in tasks])):
            if result is _HandedBack:
                here.append(place)
            else:
                yield place, result
    yield from ((place, tasks[place]()) for place in here)


def _on_threads(tasks: Sequence[Callable[[], Result]]) -> Iterator[Result]:
    import joblib

    pool = joblib.Parallel(n_jobs=-1, backend="threading", return_as="generator")
    return pool(joblib.delayed(task)() for task in tasks)


def _as_task(task: Callable[[], Any]) -> Any:
    token = _inside_task.set(True)
    try:
        return task()
    except _HandedBack:
        return _HandedBack
    finally:
        _inside_task.reset(token)


@cache
def _thread_pools() -> Any:
    import scipy.linalg  # noqa: F401  (loads SciPy's own BLAS, so that the controller finds it)
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()
