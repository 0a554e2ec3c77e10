"""Long work, in a process of its own: the page stays fluent, and cancelling stops even one long step at once."""

import contextlib
import importlib
import logging
import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Callable
from typing import Any

from solvus.errors import SolvusError
from solvus.progress import reporting_to

log = logging.getLogger("solvus.app")


def message(error: BaseException) -> str:
    """What the page says of a failure. A traceback goes to the terminal alone."""
    if isinstance(error, SolvusError):
        return str(error)
    log.error("Unexpected failure", exc_info=error)
    return f"Solvus failed unexpectedly ({type(error).__name__}: {error}). The terminal has the details."


class Worker:
    """A process that waits for work, with the library already imported."""

    def __init__(self) -> None:
        context = multiprocessing.get_context("spawn")
        self.connection, theirs = context.Pipe()
        self.process = context.Process(target=_serve, args=[theirs], daemon=True)
        self.process.start()
        theirs.close()

    def stop(self) -> None:
        self.process.kill()
        self.process.join()


class Job:
    """Sends `work`, which must be picklable, to the worker. When it `is_over`, it has a `result` or a `problem`."""

    def __init__(self, title: str, work: Callable[[], Any], worker: Worker) -> None:
        self.title, self.stage, self.share = title, "", 0.0
        self.result: Any = None
        self.problem = ""
        self._started = time.monotonic()
        self._thread = threading.Thread(target=self._follow, args=[work, worker.connection], daemon=True)
        self._thread.start()

    @property
    def is_over(self) -> bool:
        return not self._thread.is_alive()

    @property
    def seconds(self) -> float:
        return time.monotonic() - self._started

    def _follow(self, work: Callable[[], Any], connection: Any) -> None:
        try:
            connection.send(work)
            while (news := connection.recv())[0] == "progress":
                _, stage, done, total = news
                self.stage, self.share = f"{stage}: {done} of {total}", done / max(total, 1)
            _, self.result, self.problem = news
        except (EOFError, OSError):
            self.problem = "The work stopped without a result. The computer may have run out of memory."
        except Exception as error:
            self.problem = message(error)


def _serve(connection: Any) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is for the server, and the worker follows it
    threading.Thread(target=_end_with_server, daemon=True).start()
    logging.getLogger("solvus").addHandler(logging.NullHandler())  # the pages show a model's notes
    log.addHandler(logging.StreamHandler())
    for module in ("project", "answers"):
        importlib.import_module(f"solvus.app.{module}")
    sending = threading.Lock()

    def advance(*progress: Any) -> None:
        with sending:
            connection.send(("progress", *progress))

    with contextlib.suppress(EOFError, OSError), reporting_to(advance):  # until the server has gone
        while True:
            work = connection.recv()
            try:
                connection.send(("over", work(), ""))
            except Exception as error:
                connection.send(("over", None, message(error)))


def _end_with_server() -> None:
    if server := multiprocessing.parent_process():
        server.join()
        os._exit(0)
