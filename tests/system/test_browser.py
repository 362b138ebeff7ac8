import shutil

import pytest
from playwright.sync_api import sync_playwright

pytestmark = pytest.mark.system

HOSTILE = "<img src=x onerror=alert(1)>"
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]


def test_the_report_is_offline_leads_with_its_finding_and_fits_a_phone(project):
    project.experiment.update(
        about=HOSTILE, claims=[{"text": HOSTILE, "method": "tcpa", "beats": "lap"}]
    )
    project.run()
    address, requests, problems = (project.folder / "results/e/report.html").as_uri(), [], []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)
        page = browser.new_page(viewport={"width": 400, "height": 800}, offline=True)
        page.on("request", lambda request: requests.append(request.url))
        for event in ("pageerror", "dialog", "requestfailed"):
            page.on(event, lambda problem: problems.append(problem))
        page.goto(address)
        assert page.locator("h2").all_inner_texts() == [
            "Finding",
            "Scores",
            "Figures",
            "Paired tests",
            "Verdicts",
            "Failures and unreached points",
            "Time",
            "Provenance",
        ]
        assert page.evaluate("document.images.length == 1 && document.images[0].naturalWidth > 0")
        assert page.evaluate("document.documentElement.scrollWidth") <= 400
        verdict = page.locator("details", has_text=HOSTILE).first
        verdict.locator("summary").click()
        assert verdict.locator("table").is_visible()
    assert not problems and [url for url in requests if not url.startswith("data:")] == [address]
