"""All that the app knows. It lives in the server, so a reload or a second tab shows the same work."""

import os
import re
import tempfile
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from nicegui import ui

from solvus.app.answers import answer
from solvus.app.jobs import Job, Worker, message
from solvus.app.project import Project, Result
from solvus.app.source import Source
from solvus.app.uploads import store
from solvus.errors import SolvusError


class Workspace:
    def __init__(self, root: Path) -> None:
        self.root, self.page, self.problem = root, "Start", ""
        self.project: Project | None = None
        self.source: Source | None = None
        self.result: Result | None = None
        self.job: Job | None = None
        self.memory: dict[str, Any] = {"more": False}  # which parts of the forms are unfolded
        self.version = 0  # rises whenever the page must be drawn again
        self._worker = Worker()
        self._scratch = tempfile.TemporaryDirectory(prefix="solvus-", ignore_cleanup_errors=True)

    def go(self, page: str | None = None) -> None:
        """Draw another page, or this one again."""
        self.page, self.problem = page or self.page, ""
        self.version += 1

    def open(self, project: Project, source: Source | None, result: Result | None) -> None:
        self.project, self.source, self.result = project, source, result
        self.go("Fit" if result else "Data")

    def start(
        self, title: str, work: Callable[[], Any], then: Callable[[Any], None], tidy: Callable[[], None] = lambda: None
    ) -> None:
        """Do `work` in the background. `then` gets its result; if it fails or is cancelled, `tidy` runs instead."""
        self.require_idle()
        if not self._worker.process.is_alive():
            self._worker = Worker()
        self.job, self._then, self._tidy, self.problem = Job(title, work, self._worker), then, tidy, ""

    def ask(self, result: Result, key: str, title: str, question: Callable[..., Any], *arguments: Any) -> None:
        """Keep `question(model, *arguments)` in `result.forms[key]`. The last answer, now stale, goes first."""
        page = self.page

        def keep(given: Any) -> None:
            result.forms[key] = given
            if self.page == page:
                self.go()

        self.start(title, partial(answer, result.folder, question, *arguments), keep)
        result.forms.pop(key, None)
        self.go()

    async def receive(self, files: Sequence[ui.upload.FileUpload]) -> Path:
        """A new folder that holds the files until the app stops."""
        self.require_idle()
        folder = Path(tempfile.mkdtemp(dir=self._scratch.name))
        await store(files, folder)
        return folder

    def close(self) -> None:
        self._worker.stop()
        if self.job:
            self._tidy()
        self._scratch.cleanup()

    def require_idle(self) -> None:
        if self.job:
            raise SolvusError("Other work is still running. Wait for it, or cancel it.")

    def cancel(self) -> None:
        if self.job:
            self._worker.stop()
            self.job, self._worker, self.problem = None, Worker(), ""
            self._tidy()

    def collect(self) -> None:
        """Take in finished work. Only the server's thread calls this, so nothing changes under a page being drawn."""
        if self.job and self.job.is_over:
            job, self.job = self.job, None
            if job.problem:
                self.problem = self.shortened(job.problem)
                self._tidy()
            else:
                self._then(job.result)

    def fail(self, error: Exception) -> None:
        self.problem = self.shortened(message(error))

    def shortened(self, text: str) -> str:
        """Dropped files by the names that the user knows, without the folders that hold their copies."""
        kept, passing, slash = map(re.escape, (str(self.root), self._scratch.name, os.sep))
        return re.sub(f"({kept}{slash}[^{slash}]+{slash}data|{passing}{slash}[^{slash}]+){slash}", "", text)
