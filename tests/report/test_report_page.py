"""The report in a real browser."""

import numpy as np
import pandas as pd

import solvus

MARKUP = "</script><img src=x onerror=window.ran=1><b>경도</b>"


def opened(browser, path):
    page, faults = browser.new_context(offline=True).new_page(), []
    page.on("pageerror", faults.append)
    page.on("request", lambda request: request.url.startswith("http") and faults.append(request.url))
    page.goto(path.as_uri())
    page.wait_for_selector("body[data-drawn]", timeout=120_000)
    assert faults == []
    return page


def test_it_draws_offline_and_every_figure_has_its_numbers(browser, alloy_model, tmp_path):
    page = opened(browser, alloy_model.report(tmp_path / "보고서.html"))
    assert page.locator(".verdict p").first.inner_text() == alloy_model.verdict()[0]
    assert page.locator(".plot .plot-container").count() == page.locator(".plot").count() >= 5
    assert page.locator("figure a[download]").count() == page.locator("figure").count()
    with page.expect_download() as download:
        page.locator("a[download='measured-against-predicted.csv']").click()
    numbers = pd.read_csv(download.value.path())
    assert np.allclose(numbers["predicted"], alloy_model.held_out["predicted"], rtol=1e-12)


def test_users_text_stays_text(browser, alloys, tmp_path):
    table = alloys.rename(columns={"HV": MARKUP}).assign(cracks=np.where(alloys["Si (wt%)"] > 0.5, "<i>yes", "=no"))
    page = opened(browser, solvus.fit(table, [MARKUP, "cracks"], effort="quick").report(tmp_path / "report.html"))
    assert MARKUP in page.locator("h1").inner_text()
    assert f"Predicted {MARKUP}" in page.locator(".xtitle").all_text_contents()
    assert "<i>yes" in page.locator(".xtick").all_text_contents()
    assert page.evaluate("window.ran") is None
