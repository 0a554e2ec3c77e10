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


def run_all(tasks: Sequence[Callable[[], Result]], stage: str) -> list[Result]:
    """Run the tasks and return their results in order. Work started by one of several tasks stays on its thread."""
    if _inside_task.get():
        return [task() for task in tasks]
    with one_blas_thread():
        if len(tasks) == 1:  # it runs here, so that its own work can be spread
            return list(tracked((task() for task in tasks), stage, 1))
        results = (_runner.get() or _on_threads)([partial(_as_task, task) for task in tasks])
        return list(tracked(results, stage, len(tasks)))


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


def _on_threads(tasks: Sequence[Callable[[], Result]]) -> Iterator[Result]:
    import joblib

    pool = joblib.Parallel(n_jobs=-1, backend="threading", return_as="generator")
    return pool(joblib.delayed(task)() for task in tasks)


def _as_task(task: Callable[[], Result]) -> Result:
    token = _inside_task.set(True)
    try:
        return task()
    finally:
        _inside_task.reset(token)


@cache
def _thread_pools() -> Any:
    import scipy.linalg  # noqa: F401  (loads SciPy's own BLAS, so that the controller finds it)
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()
