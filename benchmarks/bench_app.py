"""From a move of a slider to the painted plot, in Chromium, on the default model of cu-alloys-ageing."""

import re
import shutil
import subprocess
import sys

import numpy as np
from measured_tables import read
from playwright.sync_api import sync_playwright

import solvus

MOVES = 40
# The clock starts with the press of the mouse, and stops in the frame after Plotly has drawn the answer.
WATCH = """() => {
    const plot = document.querySelector(".js-plotly-plot");
    window.waited = new Promise(done => document.addEventListener("mousedown", press => {
        plot.once("plotly_react", () => requestAnimationFrame(() => setTimeout(
            () => done(performance.now() - press.timeStamp))));
    }, {once: true, capture: true}));
}"""


def measure(setup):
    table, task = read(setup.data / "tables" / "cu-alloys-ageing")
    model = solvus.fit(table, task["target"], task["inputs"], "group").save(setup.scratch / "copper.solvus")
    command = [sys.executable, "-m", "solvus", "app", "--port", "0", "--no-browser", "--folder", setup.scratch / "app"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as app, sync_playwright() as playwright:
        try:
            address = re.search(r"http://127\.0\.0\.1:\d+", app.stderr.readline())[0]
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
            waits = slider_waits(browser.new_page(viewport={"width": 1366, "height": 768}), address, model)
        finally:
            app.terminate()
    median, slow, slowest = np.quantile(waits, [0.5, 0.9, 1])
    yield {"moves": len(waits), "median (ms)": median, "90th percentile (ms)": slow, "slowest (ms)": slowest}


def slider_waits(page, address, model):
    page.set_default_timeout(120_000)
    page.goto(address)
    page.wait_for_function("window.did_handshake")
    page.locator("input[type=file]").set_input_files(model)
    page.get_by_role("tab", name="What if").click()
    page.locator(".readings + .figure .trace").first.wait_for(state="attached")
    sliders, rng, waits = page.get_by_role("slider").all(), np.random.default_rng(0), []
    for move in range(MOVES):
        slider = sliders[move % len(sliders)]
        slider.scroll_into_view_if_needed()
        page.wait_for_timeout(400)
        page.evaluate(WATCH)
        track = slider.bounding_box()
        page.mouse.click(track["x"] + track["width"] * rng.uniform(0.05, 0.95), track["y"] + track["height"] / 2)
        waits.append(page.evaluate("window.waited"))
    return waits
