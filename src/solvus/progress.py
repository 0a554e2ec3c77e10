"""Long work says how far it is; an interface decides how to show that."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

Item = TypeVar("Item")
Listener = Callable[[str, int, int], None]

_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)


@contextmanager
def reporting_to(listener: Listener | None) -> Iterator[None]:
    """Call `listener(stage, done, total)` as work advances. An exception that it raises cancels the work."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


def tracked(items: Iterable[Item], stage: str, total: int) -> Iterator[Item]:
    """Pass the items through, reporting each as one finished step."""
    listener = _listener.get() or (lambda stage, done, total: None)
    listener(stage, 0, total)
    for done, item in enumerate(items, 1):
        listener(stage, done, total)
        yield item
