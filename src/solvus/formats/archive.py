"""A tree of plain values and arrays as a zip of one JSON file and .npy files. Nothing in it can run."""

import io
import json
import math
import zipfile
from pathlib import Path
from typing import Any

import numpy as np

from solvus.errors import SolvusError
from solvus.formats.limits import within
from solvus.formats.writing import PathLike, write_bytes

FORMAT = 1
MAX_UNPACKED = 2 * 2**30
MAX_MANIFEST = 2**27
MAX_NODES = 5_000_000  # lists and mappings, each of which takes far more memory than its few bytes of text
_MANIFEST = "model.json"


def write_archive(path: PathLike, kind: str, tree: Any) -> Path:
    arrays: dict[int, tuple[str, np.ndarray]] = {}

    def reference(array: np.ndarray) -> dict[str, str]:
        return {"array": arrays.setdefault(id(array), (f"arrays/{len(arrays)}.npy", array))[0]}

    manifest = {"format": FORMAT, "kind": kind, "content": _with_named_floats(tree)}
    members = {_MANIFEST: json.dumps(manifest, default=reference, ensure_ascii=False, allow_nan=False).encode()}
    for name, array in arrays.values():
        np.save(content := io.BytesIO(), array, allow_pickle=False)
        members[name] = content.getvalue()
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for name, member in members.items():
            archive.writestr(zipfile.ZipInfo(name), member, zipfile.ZIP_DEFLATED, compresslevel=1)
    return write_bytes(path, packed.getvalue())


def read_archive(path: PathLike) -> tuple[str, Any]:
    """The kind of model, and its tree."""
    try:
        with zipfile.ZipFile(path) as archive:
            within(sum(member.file_size for member in archive.infolist()), MAX_UNPACKED, f'"{path}"', "bytes unpacked")
            within(archive.getinfo(_MANIFEST).file_size, MAX_MANIFEST, f'"{path}"', f"bytes in {_MANIFEST}")
            text = _unpacked(archive, _MANIFEST)
            within(text.count(b"[") + text.count(b"{"), MAX_NODES, f'"{path}"', "parts")
            if (version := json.loads(text)["format"]) > FORMAT:
                raise SolvusError(
                    f'"{path}" was saved by a newer Solvus (format {version}; this one reads up to {FORMAT}). '
                    "Upgrade Solvus to open it."
                )
            arrays = {name: _array(_unpacked(archive, name)) for name in archive.namelist() if name.endswith(".npy")}
        manifest = json.loads(text, object_hook=lambda node: _resolved(node, arrays))
        return manifest["kind"], manifest["content"]
    except SolvusError:
        raise
    except (FileNotFoundError, IsADirectoryError, PermissionError) as error:
        raise SolvusError(f'"{path}" cannot be opened: {error.strerror}.') from None
    except Exception as error:  # damage shows as any of a dozen errors of zipfile, zlib, json and numpy
        raise damaged(path, error) from None


def damaged(path: PathLike, error: Exception) -> SolvusError:
    return SolvusError(f'"{path}" is damaged, or is not a Solvus model ({type(error).__name__}: {str(error)[:200]}).')


def _unpacked(archive: zipfile.ZipFile, name: str) -> bytes:
    """No more than the stated size, which may be false. Other kinds of compression cannot be stopped there."""
    member = archive.getinfo(name)
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ValueError("unknown compression")
    with archive.open(member) as content:
        return content.read(member.file_size)


def _array(content: bytes) -> np.ndarray:
    array = np.lib.format.read_array(io.BytesIO(content), allow_pickle=False)
    if array.dtype.kind not in "biuf":
        raise ValueError("an array holds something other than numbers")
    return array


def _with_named_floats(tree: Any) -> Any:
    """JSON has no infinity and no NaN."""
    if isinstance(tree, dict):
        return {key: _with_named_floats(item) for key, item in tree.items()}
    if isinstance(tree, list):
        return [_with_named_floats(item) for item in tree]
    return {"float": str(tree)} if isinstance(tree, float) and not math.isfinite(tree) else tree


def _resolved(node: dict[str, Any], arrays: dict[str, np.ndarray]) -> Any:
    if node.keys() == {"array"}:
        return arrays[node["array"]]
    return float(node["float"]) if node.keys() == {"float"} else node
