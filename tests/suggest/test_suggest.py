import json

import numpy as np
import pandas as pd
import pytest

import solvus
from solvus.learning.samples import Layout
from solvus.learning.surrogate import fit_surrogate

POWER, SPEED, STRENGTH = "Power (W)", "Speed (mm/s)", "Strength (MPa)"
RANGES = {POWER: (500, 2500), SPEED: (10, 110)}


def measure(runs):
    """A simulated process with a low, wide hill and a high, narrow one."""
    u, v = (runs[POWER] - 500) / 2000, (runs[SPEED] - 10) / 100
    hills = 60 * np.exp(-((u - 0.2) ** 2 + (v - 0.3) ** 2) / 0.1) + 100 * np.exp(
        -((u - 0.8) ** 2 + (v - 0.8) ** 2) / 0.04
    )
    return runs.assign(**{STRENGTH: 200 + hills})


def welds(count, seed=0, top=1.0):
    unit = np.random.default_rng(seed).uniform(0, top, (count, 2))
    return measure(pd.DataFrame({POWER: 500 + 2000 * unit[:, 0], SPEED: 10 + 100 * unit[:, 1]}).round(1))


@pytest.fixture
def grid():
    rows = [(power, speed) for power in range(500, 2501, 200) for speed in range(10, 111, 10)]
    return pd.DataFrame(rows, columns=[POWER, SPEED], index=[f"c{number}" for number in range(len(rows))])


@pytest.mark.parametrize("seed", range(3))
def test_a_campaign_leaves_the_hill_it_starts_on(seed):
    data = welds(8, seed, top=0.45)
    for _ in range(8):
        data = pd.concat([data, measure(solvus.suggest(data, maximize=STRENGTH, bounds=RANGES))])
    assert data[STRENGTH].max() > 285  # the low hill ends at 260


def test_runs_are_rows_of_the_candidates(grid):
    runs = solvus.suggest(welds(12), maximize=STRENGTH, candidates=grid, n=6)
    assert runs.index.is_unique
    pd.testing.assert_frame_equal(runs, grid.loc[runs.index])
    pd.testing.assert_frame_equal(runs, solvus.suggest(welds(12), maximize=STRENGTH, candidates=grid, n=6))


def test_stated_limits_apply_to_candidates(grid):
    runs = solvus.suggest(
        welds(12), maximize=STRENGTH, candidates=grid, bounds={"Power": (900, 1700)}, where="Power / Speed >= 30"
    )
    assert runs[POWER].between(900, 1700).all()
    assert (runs[POWER] / runs[SPEED] >= 30).all()


def test_an_input_that_was_constant_so_far_is_explored(grid):
    data, both = welds(40).assign(Gas="Ar"), pd.concat([grid.assign(Gas="Ar"), grid.assign(Gas="He")])
    assert "He" in set(solvus.suggest(data, maximize=STRENGTH, candidates=both)["Gas"])
    assert "He" in set(solvus.suggest(data, maximize=STRENGTH, choices={"Gas": ["Ar", "He"]})["Gas"])


def test_planned_runs_are_not_suggested_again(grid):
    first = solvus.suggest(welds(12), maximize=STRENGTH, candidates=grid)
    second = solvus.suggest(welds(12), maximize=STRENGTH, candidates=grid, planned=first)
    assert first.index.intersection(second.index).empty


def test_a_planned_run_removes_doubt_and_moves_no_value():
    data, far = welds(10, top=0.4), np.array([[2400.0, 100.0]])
    before = fit_surrogate(data[[POWER, SPEED]].to_numpy(), data[STRENGTH].to_numpy(), Layout((0, 0)), far, 0)
    old, new = (own.values(far, np.array([0, 1]))[:, 0] for own in (before, before.after(far)))
    assert new[0] == pytest.approx(old[0])
    assert new[1] - new[0] < 0.5 * (old[1] - old[0])


def test_without_exploring_the_first_run_is_the_best_guess():
    best = solvus.suggest(welds(80), maximize=STRENGTH, explore=0, n=1)
    assert measure(best)[STRENGTH].item() > 295
    worst = solvus.suggest(welds(80), minimize=STRENGTH, explore=0, n=1)
    assert measure(worst)[STRENGTH].item() < 205


def test_a_value_is_matched_by_distinct_runs():
    runs = solvus.suggest(welds(80), match={STRENGTH: 240})
    assert measure(runs)[STRENGTH].between(225, 255).all()
    assert len(runs.drop_duplicates()) == 4


def test_a_constraint_on_another_result_steers_the_runs():
    data = welds(60).assign(**{"Porosity (%)": lambda table: table[POWER] / 500})
    runs = solvus.suggest(data, maximize=STRENGTH, where="[Porosity (%)] <= 3", expected=True)
    assert (runs[POWER] <= 1550).all()
    assert (runs["chance"] >= 0.5).all()
    assert "Porosity (%)" not in runs


def test_the_probability_of_a_class_can_be_a_constraint():
    data = welds(60).assign(Cracked=lambda table: np.where(table[POWER] > 1600, "yes", "no"))
    assert (solvus.suggest(data, maximize=STRENGTH, where="[P(Cracked = yes)] < 0.2")[POWER] < 1650).all()


def test_two_goals_give_runs_along_the_trade_off():
    runs = solvus.suggest(welds(60), maximize=STRENGTH, minimize=POWER, n=6, explore=0.5)
    assert runs[POWER].min() < 1000 < 1700 < runs[POWER].max()


def test_a_start_without_data_fills_the_ranges():
    runs = solvus.suggest(bounds=RANGES, choices={"Gas": ["Ar", "He"]}, steps={POWER: 50}, n=12)
    quadrants = runs.groupby([runs[POWER] > 1500, runs[SPEED] > 60]).size()
    assert len(quadrants) == 4
    assert quadrants.min() >= 2
    assert runs["Gas"].value_counts().min() >= 5
    assert (runs[POWER] % 50 == 0).all()


def test_a_model_gives_its_own_intervals(alloy_model):
    target = alloy_model.targets[0]
    runs = solvus.suggest(alloy_model, maximize=target, expected=True)
    predicted = alloy_model.predict(runs)
    np.testing.assert_allclose(runs[f"expected {target}"], predicted[target])
    np.testing.assert_allclose(runs[f"{target} upper"], predicted[f"{target} upper"])


def test_the_run_sheet_is_filled_in_and_fitted_again(cli, tmp_path):
    sheet, bounds = tmp_path / "runs.csv", ["--bounds", f"{POWER}=500:2500", "--bounds", f"{SPEED}=10:110"]
    assert cli("suggest", "--maximize", STRENGTH, *bounds, "-n", 10, "-o", sheet).status == 0
    blank = solvus.read_table(sheet)
    assert list(blank) == [POWER, SPEED, STRENGTH]
    assert blank[STRENGTH].isna().all()
    measure(blank).to_csv(sheet, index=False)
    assert solvus.fit(sheet, STRENGTH, effort="quick").inputs == [POWER, SPEED]
    answer = json.loads(cli("suggest", sheet, "--maximize", STRENGTH, "--json").out)
    assert len(answer["runs"]) == len(answer["expected"]) == 4


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "Say which"),
        ({"maximize": "Strenght"}, "Strength"),
        ({"maximize": STRENGTH, "n": 200}, "only 121"),
        ({"maximize": STRENGTH, "where": "Power > 9000"}, "only 0"),
    ],
)
def test_mistakes_are_named(grid, options, message):
    with pytest.raises(solvus.SolvusError, match=message):
        solvus.suggest(welds(12), candidates=grid, **options)


def test_candidates_may_be_formulas_with_ids():
    shares = np.arange(1, 21) / 10
    alloys = pd.DataFrame({"Specimen ID": range(20), "Formula": [f"Al{share:g}CoCrFeNi" for share in shares]})
    data = alloys.assign(HV=120 + 200 * shares).iloc[:8]
    runs = solvus.suggest(data, maximize="HV", candidates=alloys.iloc[8:], n=1)
    assert runs["Specimen ID"].item() >= 15


@pytest.mark.parametrize("measured", [0, 12])
def test_rows_without_a_result_are_under_way(measured):
    data = welds(measured)
    first = solvus.suggest(data, maximize=STRENGTH, bounds=RANGES)
    second = solvus.suggest(pd.concat([data, first]), maximize=STRENGTH, bounds=RANGES)
    assert not pd.concat([first, second]).duplicated().any()


def test_rows_without_a_result_may_be_the_candidates(grid):
    table = pd.concat([welds(12), grid[::2]])
    expected = solvus.suggest(welds(12), maximize=STRENGTH, candidates=grid[::2])
    runs = solvus.suggest(table, maximize=STRENGTH, candidates=table[table[STRENGTH].isna()])
    assert list(runs.index) == list(expected.index)


def test_a_measured_candidate_is_not_repeated_while_others_are_open(grid):
    data = measure(grid[::2])
    runs = solvus.suggest(data, match={STRENGTH: data[STRENGTH].max()}, candidates=grid, explore=0)
    assert runs.index.intersection(data.index).empty


def test_a_blank_keeps_no_bounds(grid):
    gaps = grid.assign(**{POWER: grid[POWER].mask(np.arange(len(grid)) % 2 == 0)})
    runs = solvus.suggest(welds(12), maximize=STRENGTH, candidates=gaps, bounds={POWER: (900, 1700)}, n=8)
    assert runs[POWER].between(900, 1700).all()


def test_an_empty_row_is_no_candidate(grid):
    with pytest.raises(solvus.SolvusError, match="only 2 of the 3"):
        solvus.suggest(welds(12), maximize=STRENGTH, candidates=grid.reindex(["c0", "none", "c50"]), n=3)


def test_a_constraint_on_a_result_that_never_varied_waits(grid, caplog):
    runs = solvus.suggest(welds(12).assign(Cracked="no"), STRENGTH, candidates=grid, where="[P(Cracked=yes)] < 0.1")
    assert list(runs.index) == list(solvus.suggest(welds(12), STRENGTH, candidates=grid).index)
    assert "is not applied" in caplog.text


def test_a_short_list_keeps_a_category_that_differs_in_each_row():
    gases = {"Ar": 0, "He": 0, "N2": 500, "CO2": 0}
    data = welds(40).assign(Gas=list(gases) * 10)
    data[STRENGTH] += data["Gas"].map(gases)
    listed = pd.DataFrame({POWER: 1500, SPEED: 60, "Gas": list(gases)})
    assert solvus.suggest(data, STRENGTH, candidates=listed, n=1, explore=0)["Gas"].item() == "N2"


@pytest.mark.parametrize("order", [1, -1])
def test_a_grid_that_counts_is_not_taken_for_row_numbers(order):
    data = pd.DataFrame({"x": range(10), "y": np.arange(10.0)})
    listed = pd.DataFrame({"x": range(10, 20)[::order]})
    assert solvus.suggest(data, "y", candidates=listed, n=1)["x"].item() == 19


def test_a_setting_that_the_candidates_lack_is_named(grid, caplog):
    solvus.suggest(welds(12), STRENGTH, candidates=grid[[POWER]])
    assert f'no account of "{SPEED}"' in caplog.text


def test_a_first_run_sheet_has_a_column_for_each_result_that_the_goals_read(cli):
    goals = ["--maximize", "P(Cracked = no)", "--maximize", "Depth / Power", "--minimize", "Power"]
    printed = cli("suggest", *goals, "--bounds", f"{POWER}=500:2500").out
    assert printed.splitlines()[0] == f"{POWER},Cracked,Depth"


def test_the_command_takes_the_options_for_reading(cli, tmp_path):
    welds(12).to_csv(tmp_path / "bare.csv", index=False, header=False)
    printed = cli("suggest", tmp_path / "bare.csv", "--names", "a,b,c", "--maximize", "c").out
    assert printed.splitlines()[0] == "a,b,c"
