import io
import json
import zipfile

import numpy as np
import pandas as pd
import pytest

import solvus
from solvus import SolvusError


@pytest.fixture
def saved(alloy_model, tmp_path):
    return alloy_model.save(tmp_path / "경도 모델.solvus")


def rewrite(path, change):
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    change(members)
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)


def test_a_loaded_model_is_the_same_model(saved, alloy_model, alloys):
    loaded = solvus.load(saved)
    pd.testing.assert_frame_equal(loaded.predict(alloys), alloy_model.predict(alloys), check_exact=True)
    pd.testing.assert_frame_equal(loaded.leaderboard, alloy_model.leaderboard)
    assert loaded.verdict() == alloy_model.verdict()


def test_it_holds_only_json_and_arrays_and_nothing_of_unused_columns(alloys, tmp_path):
    table = alloys.assign(**{"Customer comment": [f"secret {row}" for row in range(90)]})
    with zipfile.ZipFile(solvus.fit(table, "HV", effort="quick").save(tmp_path / "m.solvus")) as archive:
        assert all(name.endswith((".json", ".npy")) for name in archive.namelist())
        content = b"".join(map(archive.read, archive.namelist()))
    assert b"secret" not in content and b"Customer" not in content


def test_a_newer_format_asks_for_an_upgrade(saved):
    rewrite(saved, lambda members: members.update({"model.json": json.dumps({"format": 99})}))
    with pytest.raises(SolvusError, match="newer Solvus"):
        solvus.load(saved)


def pickled_array(members):
    np.save(content := io.BytesIO(), np.array([print], dtype=object))
    members["arrays/0.npy"] = content.getvalue()


def foreign_kind(members):
    members["model.json"] = members["model.json"].replace(b'"linear"', b'"os.system"')


def swapped_arrays(members):
    members.update(dict.fromkeys([name for name in members if name.endswith("7.npy")], members["arrays/0.npy"]))


@pytest.mark.parametrize("change", [pickled_array, foreign_kind, swapped_arrays, lambda members: members.popitem()])
def test_a_tampered_file_is_refused(saved, change):
    rewrite(saved, change)
    with pytest.raises(SolvusError, match="damaged"):
        solvus.load(saved)


@pytest.mark.parametrize("kept", [0, 0.5, 0.999])
def test_a_truncated_file_is_refused(saved, kept):
    saved.write_bytes(saved.read_bytes()[: int(kept * saved.stat().st_size)])
    with pytest.raises(SolvusError, match="damaged"):
        solvus.load(saved)
