"""The app as a process of its own on a free port, and a user in front of it."""

import re
import subprocess
import sys
from types import SimpleNamespace

import pandas as pd
import pytest

PATIENCE = 120_000  # ms; a fit on a busy machine


class User:
    def __init__(self, page, app):
        self.page, self.app, self.faults = page, app, []
        self.told = "no error yet"
        page.set_default_timeout(PATIENCE)
        page.on("pageerror", lambda error: self.faults.append(str(error)))
        page.on("console", lambda line: line.type == "error" and self.faults.append(line.text))
        page.on("request", self._check_request)
        self.reload()

    def _check_request(self, request):
        if not request.url.startswith((self.app.address, "blob:", "data:")):
            self.faults.append(f"asked for {request.url}")

    def reload(self):
        self.page.goto(self.app.address)
        self.page.wait_for_function("window.did_handshake")

    def go(self, name):
        self.page.locator(".bar").get_by_role("tab", name=name, exact=True).click()
        self.page.locator(f".page[data-name='{name}']").wait_for()

    def drop(self, *files):
        self.page.locator("input[type=file]").set_input_files(files)

    def start_with(self, *files):
        self.go("Start")
        self.drop(*files)

    def click(self, name):
        self.page.get_by_role("button", name=name, exact=True).click()

    def type(self, label, text):
        self.page.get_by_label(label, exact=True).and_(self.page.locator("input, textarea")).fill(str(text))

    def field(self, label):
        return self.page.locator(".q-field").filter(has=self.page.locator(f".q-field__label:text-is('{label}')"))

    def pick(self, label, option):
        self.field(label).last.locator(".q-select__dropdown-icon").click()
        self.page.get_by_role("option", name=option, exact=True).click()
        self.page.keyboard.press("Escape")

    def sees(self, text):
        """Wait for the text. A new error in its place fails the test at once."""
        errors = self.page.locator(".top .remark.error").filter(has_not_text=self.told)
        assert (
            text
            in self.page.get_by_text(re.compile(re.escape(text))).filter(visible=True).or_(errors).first.inner_text()
        )

    def is_told(self, text):
        self.sees(text)
        self.told = text
        self.page.get_by_role("alert").filter(has_text=text).first.wait_for()

    def card(self, title):
        return self.page.locator(".card").filter(has=self.page.locator(f".card-title:text-is('{title}')")).first

    def download(self, button, title=None):
        with self.page.expect_download() as started:
            (self.card(title) if title else self.page).get_by_role("button", name=button, exact=True).click()
        started.value.save_as(path := self.app.downloads / started.value.suggested_filename)
        return path

    def sheet(self, title):
        self.sees(title)
        return pd.read_excel(self.download("Excel", title), engine="openpyxl")


@pytest.fixture(scope="session")
def app(tmp_path_factory):
    folder = tmp_path_factory.mktemp("app")
    command = [sys.executable, "-m", "solvus", "app", "--port", "0", "--no-browser", "--folder", folder / "work"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, encoding="utf-8", cwd=folder) as process:
        try:
            first = process.stderr.readline()
            address = re.search(r"http://127\.0\.0\.1:(\d+)", first)
            assert address, first
            yield SimpleNamespace(
                address=address[0], port=int(address[1]), folder=folder / "work", downloads=folder, process=process
            )
        finally:
            process.terminate()
        log = process.stderr.read()
        assert "Traceback" not in log, log


@pytest.fixture
def user(app, browser):
    """Whatever the user does, the page has no script error and contacts nothing but the app."""
    page = browser.new_page(viewport={"width": 1366, "height": 768})
    user = User(page, app)
    yield user
    page.close()
    # NiceGUI's Plotly element may still resize a plot that has just left the page.
    assert [fault for fault in user.faults if not fault.startswith("Resize must be passed a displayed")] == []
