import zipfile

import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import solvus
from solvus.report.wording import amount

HARDNESS, HEAT, QUENCH = "경도 (HV)", "시효 온도 (°C)", "냉각"
INPUTS = ["Mg (wt%)", "Si (wt%)", HEAT, QUENCH]
PREDICTED = [HARDNESS, f"{HARDNESS} lower", f"{HARDNESS} upper", "in_domain"]


@pytest.fixture
def korean(alloys, tmp_path):
    table = alloys.rename(columns={"HV": HARDNESS, "Temperature (°C)": HEAT, "Quench": QUENCH})
    table[QUENCH] = table[QUENCH].map({"air": "공랭", "water": "수랭"})
    table.insert(0, "시편 번호", [f"시편-{number}" for number in range(1, 91)])
    table.to_csv(path := tmp_path / "시효 경도.csv", index=False, encoding="cp949")
    return path


def test_a_korean_table_from_upload_to_download(user, korean, cli, tmp_path):
    model, table = solvus.fit(korean, HARDNESS), solvus.read_table(korean)
    user.start_with(korean)
    user.sees("90 rows in 15 groups")
    assert user.field("Inputs").locator(".q-chip__content").all_inner_texts() == INPUTS
    user.click("Fit")
    user.sees(model.verdict()[0])
    user.reload()
    user.sees(model.verdict()[0])
    assert_frame_equal(user.sheet("Leaderboard")[["model", "mae"]], model.leaderboard[["model", "mae"]])

    plot = user.card("Measured against predicted")
    plot.scroll_into_view_if_needed()
    plot.locator(".scatterlayer .point").first.click(force=True)
    row = int(user.page.locator(".row-card .card-title").inner_text().removeprefix("Row "))
    user.page.locator(".row-card").get_by_text(f"시편-{row}", exact=True).wait_for()
    user.page.keyboard.press("Escape")
    assert HARDNESS in user.download("SVG", "Residuals").read_text("utf-8")
    assert user.download("PNG", "Residuals").read_bytes().startswith(b"\x89PNG")

    user.go("What if")
    setting = dict(zip(INPUTS, [0.5125, 0.4, 170, "수랭"], strict=True))
    user.pick(QUENCH, "수랭")
    for name in INPUTS[:3]:
        user.type(name, setting[name])
    user.sees(amount(model.predict(setting)[HARDNESS][0], HARDNESS))
    user.type(HEAT, 260)
    user.sees(f"Outside the data: {HEAT} is outside the measured range 150 to 200")
    curve = user.sheet(f"Response of {HARDNESS}").query("input == 'Mg (wt%)'").reset_index()
    along = pd.DataFrame(setting | {HEAT: 260, "Mg (wt%)": curve["value"].astype(float)})
    assert_frame_equal(curve[PREDICTED], model.predict(along)[PREDICTED])
    user.page.locator(".setting", has_text=HEAT).locator(".q-slider").click()  # its middle
    user.sees("Inside the data")

    user.go("Predict")
    table[INPUTS].assign(**{HEAT: table[HEAT] + 5}).to_excel(new := tmp_path / "새 합금.xlsx", index=False)
    user.drop(new)
    user.sees(f"{(~model.predict(new)['in_domain']).sum()} of 90 rows lie outside the data")
    assert_frame_equal(user.sheet("Predictions")[PREDICTED], model.predict(new)[PREDICTED])

    assert_frame_equal(solvus.load(user.download("Model")).predict(new), model.predict(new))
    assert HARDNESS in user.download("Report").read_text("utf-8")
    zipfile.ZipFile(user.download("Study")).extractall(tmp_path / "elsewhere")
    assert cli("run", tmp_path / "elsewhere" / "study.toml", "--out", "again").status == 0
    assert_frame_equal(solvus.load("again").predict(new), model.predict(new))


def test_a_saved_model_designs_as_the_library_does(user, alloy_model, tmp_path):
    user.start_with(alloy_model.save(tmp_path / "hv.solvus"))
    user.sees(alloy_model.verdict()[0])
    user.go("Design")
    user.type("Mg (wt%): high", 0.7)
    user.type("Temperature (°C): step", 5)
    user.type("Constraints, one per line", "Zn < 1")
    user.click("Find candidates")
    user.is_told('"Zn"')
    user.type("Constraints, one per line", "Mg + Si <= 1.2")
    user.click("Find candidates")
    asked = {
        "maximize": "HV", "steps": {"Temperature (°C)": 5}, "where": ["Mg + Si <= 1.2"],
        "bounds": {"Mg (wt%)": (alloy_model.responses["HV"].training[:, 0].min(), 0.7)},
    }  # fmt: skip
    wanted, columns = solvus.design(alloy_model, **asked), [*alloy_model.inputs, "HV", "HV lower"]
    assert_frame_equal(user.sheet("Recipes")[columns], wanted[columns], check_dtype=False)

    user.click("Next experiments")
    user.sees("The next 4 experiments")
    sheet = user.sheet("Run sheet")
    assert sheet.pop("HV").isna().all()
    assert_frame_equal(sheet, solvus.suggest(alloy_model, **asked), check_dtype=False)

    user.click("Add a goal")
    user.page.locator(".goal").nth(1).wait_for()
    user.pick("Quantity", "Mg (wt%)")
    user.pick("Goal", "Minimise")
    user.click("Find candidates")
    user.sees("recipes along the front")
    user.card("Pareto front").wait_for()

    user.go("Explain")
    user.click("Explain")
    user.sees(solvus.explain(alloy_model).verdict()[0])


def test_cancel_ends_a_fit_and_the_next_one_runs(user, alloys, tmp_path):
    alloys.to_csv(path := tmp_path / "slow.csv", index=False)
    user.start_with(path)
    user.sees("90 rows")
    user.page.get_by_text("More options").click()
    user.click("Edit every option as text")
    user.type("The study's options (TOML)", 'target = "HV"\nmodels = "random-forest(trees=20000)"')
    user.click("Apply")
    user.click("Fit")
    user.page.locator(".working", has_text=" of ").wait_for()
    user.go("Data")
    user.click("Fit")
    user.is_told("Other work is still running")
    user.click("Cancel")
    user.page.locator(".working").wait_for(state="hidden")
    assert [path.name for path in (user.app.folder / "slow").iterdir()] == ["data"]

    user.go("Fit")
    user.page.locator(".q-chip__icon--remove").click()
    user.pick("Models (none chosen: the default blend)", "linear")
    user.click("Fit")
    user.sees(solvus.fit(path, "HV", models="linear").verdict()[0])


def test_a_bad_file_or_choice_gets_the_message_in_place(user, alloys, tmp_path):
    (broken := tmp_path / "broken.solvus").write_bytes(b"not a model")
    user.start_with(broken)
    user.is_told('"broken.solvus"')
    assert not (user.app.folder / "broken").exists()

    markup = "<img src=x onerror=alert(1)>"
    alloys.assign(**{markup: 3.5}).to_csv(path := tmp_path / "flat.csv", index=False)
    user.start_with(path)
    user.sees("90 rows")
    user.pick("Targets", markup)
    user.is_told(f'The target "{markup}" is 3.5 in every row')
    assert user.page.locator("img").count() == 0
