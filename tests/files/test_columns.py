import json

import numpy as np
import pandas as pd
import pytest

import solvus
from solvus import SolvusError
from solvus.api.inputs import as_table
from solvus.columns.matching import find_column, matched_columns
from solvus.columns.preparation import prepare
from solvus.metallurgy.compositions import balance_element, parse_composition
from solvus.metallurgy.elements import element_columns
from solvus.tables.fitting import problems
from solvus.tables.options import TableOptions
from solvus.tables.selection import rows_where, select


def selected(table, target="HV", **options):
    return select(as_table(table), TableOptions.checked(target=target, **options))


def quick(table, target="HV", **options):
    return solvus.fit(table, target, models="ridge", **options)


@pytest.mark.parametrize(
    ("header", "given", "name", "wanted"),
    [
        ("Temperature (K)", 473.15, "Temperature (°C)", 200), ("temperature [°F]", 212, "Temperature (℃)", 100),
        ("ΔT (K)", 10, "ΔT (°C)", 10), ("Rate (K/min)", 60, "Rate (°C/s)", 1), ("YS (ksi)", 100, "YS (MPa)", 689.4757),
        ("YS (N/mm²)", 5, "YS (MPa)", 5), ("Speed (m/min)", 6, "Speed (mm/s)", 100), ("n (rpm)", 120, "n (Hz)", 2),
        ("Time_min", 90, "Time (h)", 1.5), ("B (ppm)", 40, "B (wt%)", 0.004), ("c (%wt)", 1, "C (wt.%)", 1),
        ("Hardness (MPa)", 980.7, "Hardness (HV)", 100), ("LIFE (H)", 3, "Life (h)", 3), ("Life", 3, "Life (h)", 3),
        ("Power (mW)", 1e9, "Power (MW)", 1), ("d (um)", 2, "d ($\\mu$m)", 2), ("weld_speed", 2, "Weld speed", 2),
    ],
)  # fmt: skip
def test_a_column_matches_in_the_models_unit(header, given, name, wanted):
    assert matched_columns(pd.DataFrame({header: [given]}), [name])[name][0] == pytest.approx(wanted)


@pytest.mark.parametrize(
    ("header", "name", "cause"),
    [
        ("Time (mm)", "Time (h)", "mm cannot be converted to h"), ("Hardness (HRC)", "Hardness (HV)", "cannot be conv"),
        ("Time (min)", "Time", "without a unit"), ("Al (at%)", "Al (wt%)", "whole composition"), ("Tt", "TT", "lacks"),
        ("Hardness (weld)", "Hardness (base)", "lacks"), ("Angle (%)", "Angle (°)", "cannot be conv"),
        ("a (9**9**9)", "a (m)", "lacks"),
    ],
)  # fmt: skip
def test_what_is_not_the_same_is_refused(header, name, cause):
    with pytest.raises(SolvusError, match=cause):
        matched_columns(pd.DataFrame({header: [1.0]}), [name])


def test_names_that_differ_in_case_stay_distinct():
    found = matched_columns(
        pd.DataFrame({"tag (min)": [60], "Tag (°C)": [0], "Tt": [1], "TT": [2]}), ["Tag (K)", "tag (h)", "TT", "Tt"]
    )
    assert [cells[0] for cells in found.values()] == [273.15, 1, 2, 1]
    assert find_column("hardness", ["Hardness (HV)", "C"]) == "Hardness (HV)"


def test_weight_and_atomic_percent_convert():
    # Ni3Al is 13.29% aluminium by weight.
    found = matched_columns(pd.DataFrame({"Ni (at%)": [75], "Al (at%)": [25]}), ["Al (wt%)"])
    assert found["Al (wt%)"][0] == pytest.approx(13.29, abs=0.01)


def test_a_prediction_is_the_same_in_other_units_and_spellings(alloys, alloy_model, cli, tmp_path):
    rows = alloys.head(6)
    other = pd.DataFrame({
        "QUENCH": rows["Quench"].str.upper(), "temperature [K]": rows["Temperature (°C)"] + 273.15,
        "Si (ppm)": rows["Si (wt%)"] * 1e4, "Mg(wt.%)": rows["Mg (wt%)"],
    })  # fmt: skip
    pd.testing.assert_frame_equal(alloy_model.predict(other), alloy_model.predict(rows))
    other.to_csv(tmp_path / "new.csv", index=False)
    assert 'Converted "temperature [K]"' in cli("predict", alloy_model.save(tmp_path / "m.solvus"), "new.csv").err


def test_elements_and_the_balance():
    assert [share.symbol for share in element_columns(["c", "mn", "si", "Cr (wt.%)", "Power"]).values()] == [
        "C",
        "Mn",
        "Si",
        "Cr",
    ]
    assert not element_columns(["P", "V", "Depth"])
    assert balance_element({"Cr": [18, 20], "Fe": [74, 70], "Ni": [8, 10]}) == "Fe"
    assert balance_element({"Cr": [18, 20], "Ni": [8, 10]}) is None


@pytest.mark.parametrize(
    ("text", "percents", "basis"),
    [
        ("Al0.5CoCrFeNi", {"Al": 100 / 9} | dict.fromkeys(["Co", "Cr", "Fe", "Ni"], 200 / 9), "at"),
        ("Fe0.8 Ni0.2", {"Fe": 80, "Ni": 20}, "at"),
        ("(CoNi)94Al₆", {"Co": 47, "Ni": 47, "Al": 6}, "at"),
        ("Ti–6Al-4V", {"Ti": 90, "Al": 6, "V": 4}, "wt"),
    ],
)
def test_formula_strings(text, percents, basis):
    assert parse_composition(text)[:2] == (pytest.approx(percents), basis)


@pytest.mark.parametrize("text", ["AlSi10Mg", "Ti6Al4V", "SS316", "BCC", "IN718", "Al-Mg", "(CoCr)2Ni", "Fe0", ""])
def test_trade_names_are_no_formulas(text):
    assert parse_composition(text) is None


def test_a_model_learns_from_formulas_and_predicts_from_them(tmp_path):
    x = np.arange(1, 21) / 10
    table = pd.DataFrame({"Formula": [f"Al{share}CoCrFeNi" for share in x], "HV": 100 + 900 * x / (4 + x)})
    model = solvus.load(quick(table).save(tmp_path / "m.solvus"))
    new = model.predict({"formula": ["Ni Fe Cr Co Al1.05", "AlCoCrFeNiMo0.01"]})
    assert new["HV"][0] == pytest.approx(100 + 900 * 1.05 / 5.05, rel=0.02) and new["in_domain"].tolist() == [
        True,
        False,
    ]
    assert selected(table, **{"inputs": quick(table).options["inputs"]}).options.inputs == model.inputs
    with pytest.raises(SolvusError, match='Row 1 of the column "Formula" has "steel"'):
        model.predict({"Formula": "steel"})


@pytest.mark.parametrize(("target", "bound"), [("Life (h)", ">1000"), ("O (ppm)", "<5")])
def test_a_bound_is_never_learned_as_a_value(read, target, bound):
    table = read(f"Stress,{target}\n100,{bound}\n150,{bound}\n200,800\n250,300\n300,90\n350,20\n")
    selection = selected(table, target)
    assert selection.table[target].tolist() == [800, 300, 90, 20]
    assert any("a bound, not a value, in rows 1, 2" in note for note in selection.notes)


def test_a_column_in_a_notation_of_its_own_is_left_out_and_named(alloys):
    selection = selected(alloys.assign(N=["67tot33res"] * 12 + list(range(100, 880, 10))))
    assert "N" not in selection.options.inputs and '"67tot33res" in row 1' in " ".join(selection.notes)


def test_hardness_in_mpa_becomes_hv():
    table = pd.DataFrame({"x": [1, 2, 3], "Hardness (MPa)": [980.7, 1961.4, ">3000"]})
    assert selected(table, "Hardness (HV)").table["Hardness (HV)"].tolist() == [100, 200]
    both = table.assign(**{"Hardness (HV)": [99, None, 310]})
    assert selected(both, "Hardness (HV)").table["Hardness (HV)"].tolist() == [99, 200, 310]


def test_blanks_mean_not_done_only_when_declared():
    table = pd.DataFrame({
        "Ageing temp (K)": ["-", 450, 500, 470, 430, 0], "Ageing time (h)": [None, 2, None, 4, 8, 0],
        "HV": [50, 80, 90, 85, 75, 52],
    })  # fmt: skip
    assert np.isnan(selected(table).table.iloc[0, :2]).all()
    filled = selected(table, not_done="Ageing time").table.to_numpy()[:, :2]
    np.testing.assert_equal(filled[[0, 2, 5]], [[298.15, 0], [500, np.nan], [298.15, 0]])
    new = quick(table, not_done="Ageing time").predict({"Ageing temp (°C)": ["-", 25], "Ageing time (h)": ["-", 0]})
    assert new["HV"][0] == new["HV"][1]


def test_the_solidus_tells_solution_treatment_from_ageing():
    # 92% of 655 °C, in kelvin, is 580.7 °C.
    table = pd.DataFrame({
        "T1 (°C)": [581, 580, None, 300, 640], "t1 (min)": [60, 30, None, 120, 60],
        "T2 (°C)": [300, None, None, 400, 350], "t2 (h)": [5, None, None, 6, 1],
    })  # fmt: skip
    assert prepare(table, solidus=655).to_dict("list") == {
        "Solution temperature (°C)": [581, 25, 25, 25, 640], "Solution time (h)": [1, 0, 0, 0, 1],
        "Ageing temperature (°C)": [300, 580, 25, 300, 350], "Ageing time (h)": [5, 0.5, 0, 2, 1],
        "Ageing 2 temperature (°C)": [25, 25, 25, 400, 25], "Ageing 2 time (h)": [0, 0, 0, 6, 0],
    }  # fmt: skip
    by_column = prepare(table.assign(**{"Solidus (K)": [1000, 900, 900, 900, 900]}), solidus="Solidus")
    assert by_column["Solution temperature (°C)"].tolist()[:2] == [25, 580]
    model = quick(table.assign(HV=[80, 40, 30, 70, 75]), solidus=655)
    pd.testing.assert_frame_equal(model.predict(table), model.predict(prepare(table, solidus=655)))


def test_conditions_ignore_case_and_a_target_is_no_group(alloys):
    assert rows_where(alloys, "Quench = 'Water'").sum() == 45
    with pytest.raises(SolvusError, match="is the target"):
        selected(alloys, group="HV")


def test_inspect_says_what_was_read_and_what_looks_wrong(saved, cli):
    rows = [[n, 18, 8, 74, 300 + n, 600 + n, 150 + n] for n in range(1, 13)]
    rows[1][3], rows[3][4], rows[6][6], rows[8][1], rows[11][1:] = 47, 700, 1570, "18 ± 1", rows[10][1:]
    names = ["No", "Cr", "Ni", "Fe", "Yield strength (MPa)", "UTS (MPa)", "HV"]
    path = saved("Operator;Kim\n\n" + pd.DataFrame(rows, columns=names).to_csv(index=False, sep=";"))
    found = solvus.inspect(path, target="HV")
    assert found.columns["role"].tolist() == ["identifier", "input", "input", "input", "result", "result", "target"]
    assert found.preamble == {"Operator": "Kim"} and "semicolons" in found.notes[0] and "18 ± 1" in found.notes[-1]
    for problem, words in zip(
        found.problems, ["100% in row 2;", '"UTS (MPa)" in row 4', "row 7: 1570", "in row 12"], strict=True
    ):
        assert words in problem
    assert "Fe by weight, the balance" in cli("inspect", path).out
    assert json.loads(cli("inspect", path, "--json").out)["problems"] == found.problems


def test_inspect_finds_nothing_wrong_with_a_clean_table(alloys):
    assert solvus.inspect(alloys).problems == []


@pytest.mark.parametrize("piece", ["Weld no", "Position along the weld (mm)"])
def test_cross_sections_of_one_weld_stay_together(piece):
    table = pd.DataFrame({"Power (W)": np.repeat(np.arange(8) * 100, 3), "HV": np.sin(np.arange(24))})
    if piece == "Weld no":
        table = table.assign(**{piece: np.repeat(np.arange(8), 3), "Gap (mm)": np.tile([0.1, 0.2, 0.3], 8)})
    else:
        table[piece] = np.tile([8, 16, 24], 8)
    assert problems(selected(table))[0].samples.group_count == 8
