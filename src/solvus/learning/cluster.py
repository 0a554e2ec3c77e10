"""Send the tasks of `run_all` to an existing Dask cluster."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

from solvus import __version__
from solvus.errors import SolvusError
from solvus.learning.parallel import one_blas_thread, running_on


@contextmanager
def cluster(address: str, timeout: float = 10) -> Iterator[None]:
    """Within this context, folds, search trials and recordings go to the Dask scheduler at `address`.

    Results equal local ones. `timeout` is how many seconds to wait for the scheduler, and for a first worker.
    """
    try:
        from distributed import Client
    except ImportError:
        raise SolvusError('A cluster needs Dask. Install Solvus with its "cluster" extra.') from None
    if not address.strip():  # Dask would start a cluster of its own
        raise SolvusError("The cluster's address is empty. It looks like tcp://host:8786.")
    try:
        client = Client(address, timeout=timeout, set_as_default=False)
    except (OSError, ValueError, RuntimeError) as error:
        raise SolvusError(f'The cluster at "{address}" cannot be reached: {error}') from None
    with client:
        _await_worker(client, timeout)
        found = client.run(_installed_version, on_error="return")
        if others := [worker for worker, version in found.items() if version != __version__]:
            raise SolvusError(f"The worker {others[0]} needs Solvus {__version__}; it answered: {found[others[0]]}")
        with running_on(partial(_on_cluster, client, timeout)):
            yield


def _on_cluster(client: Any, timeout: float, tasks: Sequence[Callable[[], Any]]) -> Iterator[Any]:
    from concurrent.futures import CancelledError

    from distributed import KilledWorker

    futures = [client.submit(_Remote(task), pure=False) for task in tasks]
    try:
        for future in futures:
            yield _result(future, client, timeout)
    except (KilledWorker, CancelledError) as error:
        raise SolvusError(f"The cluster could not finish the work: {error}") from None
    finally:
        for future in futures:
            future.release()


def _result(future: Any, client: Any, timeout: float) -> Any:
    """Dask hands a lost worker's tasks to another, and would wait for ever if none is left."""
    while True:
        try:
            return future.result(timeout=timeout)
        except TimeoutError:
            if future.done():
                return future.result()
            _await_worker(client, timeout)


def _await_worker(client: Any, timeout: float) -> None:
    try:
        client.wait_for_workers(1, timeout=timeout)
    except (TimeoutError, OSError):
        raise SolvusError("The cluster has no workers. Start one with: dask worker ADDRESS") from None


class _Remote:
    """A task that Dask passes on whole; it would look inside a `partial`."""

    def __init__(self, task: Callable[[], Any]) -> None:
        self.task = task

    def __call__(self) -> Any:
        one_blas_thread()
        return self.task()


def _installed_version() -> str:
    return __version__
