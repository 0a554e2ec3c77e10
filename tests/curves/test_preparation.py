import numpy as np
import pytest

from solvus.curves.preparation import UnusableError, prepare

KIND = "stress-strain"


def test_a_clean_curve_is_left_alone(tension):
    strain, stress = tension()
    prepared = prepare(strain, stress, KIND)
    assert prepared.changes == {}
    assert np.allclose(prepared.x, strain)
    assert np.array_equal(prepared.y, stress)


def test_an_untrimmed_compression_record_is_cut_to_its_loading(tension):
    strain, stress = tension()
    noise = np.random.default_rng(0).normal
    x = np.concatenate(
        [noise(0, 1e-5, 900), strain, strain[-1] - np.linspace(0, 0.004, 200), np.full(500, strain[-1] - 0.004)]
    )
    y = np.concatenate([noise(1, 0.2, 900), stress, np.linspace(stress[-1], 0, 200), noise(0, 0.2, 500)])
    prepared = prepare(-x, -y, KIND)
    assert prepared.was_held
    assert "fracture" not in prepared.changes
    assert prepared.was_negative
    assert prepared.x[-1] == pytest.approx(strain[-1], rel=0.01)
    assert np.interp(strain[10:-3], prepared.x, prepared.y) == pytest.approx(stress[10:-3], rel=0.001)


def test_the_fall_after_fracture_goes_unless_the_step_is_skipped(tension):
    strain, stress = tension()
    x, y = np.append(strain, strain[-1] + np.arange(1, 30) * 1e-4), np.append(stress, [150, *np.zeros(28)])
    assert prepare(x, y, KIND).x[-1] == pytest.approx(strain[-1])
    assert not prepare(x, y, KIND).was_held
    assert prepare(x, y, KIND, skip=["fracture", "loading"]).y[-1] == 0


def test_a_fall_that_a_fast_logger_spreads_over_many_readings_goes_too(tension):
    strain, stress = tension(points=20_000)
    x, y = np.append(strain, strain[-1] + np.arange(1, 41) * 1e-6), np.append(stress, np.linspace(stress[-1], 0, 40))
    assert prepare(x, y, KIND).y[-1] == pytest.approx(stress[-1], rel=0.011)


def test_compression_can_stay_negative(tension):
    strain, stress = tension()
    assert np.array_equal(prepare(-strain, -stress, KIND, skip=["sign"]).y, -stress[::-1])


def test_a_yield_drop_and_serrations_stay():
    strain = np.linspace(0, 0.25, 2500)
    stress = np.where(
        strain < 0.002, 200e3 * strain, 300 + 500 * np.maximum(strain - 0.02, 0) - 25 * (strain * 200 % 1)
    )
    prepared = prepare(strain, stress, KIND)
    assert np.array_equal(prepared.y, stress)


def test_drop_outs_go_but_a_sharp_peak_and_its_cooling_stay():
    time = np.linspace(0, 20, 600)
    clean = 20 + np.where(time < 0.5, 360 * time, 180 * np.exp(-(time - 0.5) / 3))
    seen = clean.copy()
    seen[[60, 130, 131]] = 0
    prepared = prepare(time, seen, "temperature")
    assert prepared.changes == {"drop-outs": 3}
    assert np.array_equal(prepared.y, np.delete(clean, [60, 130, 131]))


def test_an_unloading_loop_is_bridged(tension):
    strain, stress = tension()
    down = np.concatenate([np.linspace(0, 200, 20), np.linspace(200, 0, 20)])[1:-1]
    x, y = np.insert(strain, 200, strain[199] - down / 70e3), np.insert(stress, 200, stress[199] - down)
    prepared = prepare(x, y, KIND)
    assert (np.diff(prepared.x) > 0).all()
    assert prepared.y == pytest.approx(np.interp(prepared.x, strain, stress), abs=15)


def test_rows_in_any_order_give_the_same_curve(tension):
    strain, stress = tension()
    for order in (np.random.default_rng(0).permutation(len(strain)), np.arange(len(strain))[::-1]):
        assert np.array_equal(prepare(strain[order], stress[order], KIND).y, stress)


@pytest.mark.parametrize(("x", "y", "reason"), [([0, 1], [0, 1], "2 points"), (range(9), [3] * 9, "never changes")])
def test_a_record_that_is_no_curve_says_why(x, y, reason):
    with pytest.raises(UnusableError, match=reason):
        prepare(np.array(x, dtype=float), np.array(y, dtype=float), "other")


def test_heating_under_a_growing_preload_is_cut(tension):
    strain, stress = (values[4:] for values in tension())
    x = np.concatenate([np.linspace(0, -0.01, 1000), np.full(500, strain[0]), strain])
    y = np.concatenate([np.linspace(10, stress[0], 1000), np.full(500, stress[0]), stress])
    assert 1499 <= prepare(x, y, KIND).rows[0] <= 1501


def test_a_soft_metal_that_is_pulled_slowly_through_its_yield_keeps_it():
    strain = np.append(np.linspace(0, 0.01, 2000), np.linspace(0.012, 0.4, 300))
    stress = np.minimum(110e3 * strain, 30 + 450 * strain)
    assert prepare(strain, stress, KIND).rows[0] == 0
