"""The one place where work is spread over cores."""

from collections.abc import Callable, Sequence
from contextvars import ContextVar
from functools import cache
from typing import Any, TypeVar

from solvus.progress import tracked

Result = TypeVar("Result")

_inside_task: ContextVar[bool] = ContextVar("inside_task", default=False)


def run_all(tasks: Sequence[Callable[[], Result]], stage: str) -> list[Result]:
    """Run the tasks on threads and return their results in order. Work started by a task stays on its thread."""
    if _inside_task.get():
        return [task() for task in tasks]
    import joblib

    # One BLAS thread per task: the sums, and so the results, are then the same on any number of cores.
    with _thread_pools().limit(limits=1, user_api="blas"):
        pool = joblib.Parallel(n_jobs=-1, prefer="threads", return_as="generator")
        return list(tracked(pool(joblib.delayed(_run)(task) for task in tasks), stage, len(tasks)))


def _run(task: Callable[[], Result]) -> Result:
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
