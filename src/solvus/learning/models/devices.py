"""JAX devices that each use one core, so that folds and trials train side by side.

JAX's own CPU device runs one call at a time, and splits it over threads that cost a small network more than they give.
"""

import os
import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import jax
import joblib
from jaxlib.xla_client import make_cpu_client

_THREADS = "PJRT_NPROC"  # XLA has no other way to size a client's pool of threads

_lock = threading.Lock()
_clients: dict[int, Any] = {}
_users = Counter[int]()


@contextmanager
def one_core(affinity: int | None = None) -> Iterator[None]:
    """Run JAX on the least busy device. Each device compiles for itself, so short work keeps to one by its affinity."""
    with _lock:
        cores = joblib.cpu_count()
        number = min(range(cores), key=_users.__getitem__) if affinity is None else affinity % cores
        if number not in _clients:
            _clients[number] = _single_threaded_client()
        _users[number] += 1
    try:
        with jax.default_device(_clients[number].devices()[0]):
            yield
    finally:
        with _lock:
            _users[number] -= 1


def _single_threaded_client() -> Any:
    if _THREADS in os.environ:
        return make_cpu_client(asynchronous=False)
    os.environ[_THREADS] = "1"
    try:
        return make_cpu_client(asynchronous=False)
    finally:
        del os.environ[_THREADS]
