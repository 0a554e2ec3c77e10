"""One piece of work on disk: the user's files in `data`, and a folder of results per fit beside it."""

import shutil
import zipfile
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from pathlib import Path, PureWindowsPath
from typing import Any, TypeAlias

from solvus.api.loading import load
from solvus.api.resume import journal_for, resumable
from solvus.app.guessing import guess_source
from solvus.app.source import Source
from solvus.app.uploads import files_in, safe_name, unpacked
from solvus.errors import SolvusError, listed
from solvus.formats.writing import free_name, write_bytes, writing_folder
from solvus.progress import tracked
from solvus.report.page import Page, Section
from solvus.studies.demos import run_demo
from solvus.studies.results import FILES, write_results
from solvus.studies.study import Study, read_study


@dataclass(frozen=True)
class Result:
    """It travels between processes without its model, which each reads from the file that the user downloads."""

    page: Page
    folder: Path  # holds the model file and the report
    study: Study | None = None  # a model that was opened alone has none
    forms: dict[str, Any] = field(default_factory=dict)  # what the pages that use the model remember

    @cached_property
    def model(self) -> Any:
        return load(self.folder)


Opened: TypeAlias = tuple[Source | None, Result | None]


@dataclass(frozen=True)
class Project:
    folder: Path

    @classmethod
    def new(cls, root: Path, name: str) -> "Project":
        project = cls(free_name(root / safe_name(name[:40])))
        try:
            project.data.mkdir(parents=True)
        except OSError as error:
            raise SolvusError(
                f'The app cannot keep files in "{root}": {error.strerror}. Start it with --folder and another place.'
            ) from None
        return project

    @property
    def data(self) -> Path:
        return self.folder / "data"

    @property
    def files(self) -> list[Path]:
        return files_in(self.data)

    def remove(self) -> None:
        """For a project that never opened: it holds only copies of what was just dropped."""
        shutil.rmtree(self.folder, ignore_errors=True)

    def remove_drafts(self) -> None:
        for draft in self.folder.glob(".solvus-*"):
            shutil.rmtree(draft, ignore_errors=True)

    def open_files(self) -> Opened:
        files = unpacked(self.data)
        models, studies = ([file for file in files if file.suffix.lower() == end] for end in (".solvus", ".toml"))
        if len(models) > 1 or len(studies) > 1:
            raise SolvusError(f"Open one at a time: {listed(file.name for file in max(models, studies, key=len))}.")
        if models:
            return None, self._open_model(models[0])
        return Source.of(self._open_study(studies[0])) if studies else guess_source(files), None

    def fit(self, study: Study) -> Result:
        folder = free_name(self.folder / "results")
        with resumable(journal_for(folder)), writing_folder(folder) as draft:
            model = _paged_once(study.run())
            for _ in tracked([model], "Writing the report", 1):
                write_results(model, study, draft, folder)
        return _result(model, folder, study.model_copy(update={"fit": model.options}))

    def run_demo(self, name: str) -> Opened:
        outcome, folder = run_demo(name, self.data), self.folder / "results"
        study = read_study(self.data)
        folder.mkdir()
        for file in FILES:
            (self.data / file).replace(folder / file)
        write_bytes(folder / "study.toml", study.as_toml(folder).encode())
        return Source.of(study), _result(outcome.model, folder, study, outcome.sections)

    def _open_model(self, path: Path) -> Result:
        model, folder = _paged_once(load(path)), self.folder / "results"
        with writing_folder(folder) as draft:
            model.save(draft / "model.solvus")
            model.report(draft / "report.html")
        return _result(model, folder)

    def _open_study(self, path: Path) -> Study:
        """Its data is looked for among the dropped files alone. A browser drops files without their folders."""
        study = read_study(path)
        name = PureWindowsPath(study.data).name
        found = [study.data.resolve(), *(place for place in self.data.rglob("*") if place.name == name)]
        if study.kind == "curves" and not study.data.suffix and len(self.files) > 2:
            found.append(path.parent)
        for place in found:
            if place.is_relative_to(self.data) and place.exists():
                return study.model_copy(update={"data": place})
        raise SolvusError(f'The study needs its data, "{name}". Drop both together.')

    def pack(self, study: Study, archive: Path) -> Path:
        """The study file with the files that it reads, for `solvus run` on any computer."""
        with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as packed:
            packed.writestr("study.toml", study.as_toml(self.folder))
            for file in [study.data] if study.kind == "table" else self.files:
                if file.suffix != ".toml":
                    packed.write(file, file.relative_to(self.folder))
        return archive


def earlier_results(root: Path) -> list[Path]:
    """The latest first."""
    models = sorted(root.glob("*/results*/model.solvus"), key=lambda path: path.stat().st_mtime, reverse=True)
    return [model.parent for model in models]


def reopen(folder: Path) -> Opened:
    study = read_study(folder) if (folder / "study.toml").exists() else None
    return Source.of(study) if study and study.data.exists() else None, _result(load(folder), folder, study)


def _paged_once(model: Any) -> Any:
    """The report and the Fit page show the same content, whose explanation and diagnostics take seconds."""
    model.page = cache(model.page)
    return model


def _result(model: Any, folder: Path, study: Study | None = None, more: Sequence[Section] = ()) -> Result:
    page = model.page()
    study = study and study.model_copy(update={"data": study.data.resolve()})
    return Result(replace(page, sections=[*page.sections, *more], notes=model.notes), folder, study)
