"""A crash, a full disk, a locked file or a second run never costs a result."""

import errno
import os
from pathlib import Path

import pytest

from solvus import SolvusError
from solvus.formats.writing import write_bytes, writing_folder


def contents(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def write_two(folder, content, **options):
    with writing_folder(folder, **options) as draft:
        write_bytes(draft / "a.csv", content)
        write_bytes(draft / "b.csv", content)


def test_a_full_disk_keeps_the_old_file(tmp_path, monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    write_bytes(tmp_path / "a.csv", b"old")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(SolvusError, match="No space left"):
        write_bytes(tmp_path / "a.csv", b"new")
    assert contents(tmp_path) == {"a.csv": b"old"}


def test_an_interruption_leaves_nothing(tmp_path):
    with pytest.raises(KeyboardInterrupt), writing_folder(tmp_path / "out") as draft:
        write_bytes(draft / "a.csv", b"half")
        raise KeyboardInterrupt
    assert list(tmp_path.iterdir()) == []


def test_overwriting_replaces_results_and_keeps_the_users_own_files(tmp_path):
    write_two(tmp_path, b"old")
    write_bytes(tmp_path / "mine.txt", b"mine")
    write_two(tmp_path, b"new", overwrite=True)
    assert contents(tmp_path) == {"a.csv": b"new", "b.csv": b"new", "mine.txt": b"mine"}


@pytest.mark.parametrize(("overwrite", "message"), [(True, "b.csv.*open in Excel"), (False, "would replace")])
def test_results_that_cannot_move_in_are_kept_beside_the_old(tmp_path, monkeypatch, overwrite, message):
    write_two(tmp_path, b"old")
    replace = Path.replace

    def as_on_windows(source, destination):
        if tmp_path / "b.csv" in (source, destination):
            raise PermissionError(errno.EACCES, "The file is in use")
        return replace(source, destination)

    monkeypatch.setattr(Path, "replace", as_on_windows)
    with pytest.raises(SolvusError, match=f"{message}.*new-results"):
        write_two(tmp_path, b"new", overwrite=overwrite)
    old = {"a.csv": b"old", "b.csv": b"old"}
    assert contents(tmp_path) == old | {f"new-results/{name}": b"new" for name in old}
