"""The report as a file, in a browser."""

import pytest
from copying.texts import BRIDGE, STRAW
from playwright.sync_api import expect

from wenmai import check
from wenmai.output.report import ReportParts, layout


@pytest.mark.parametrize("most_unpacked", [0, 10**6])
def test_every_source_opens_side_by_side(browser, monkeypatch, most_unpacked):
    monkeypatch.setattr(layout, "_MOST_UNPACKED", most_unpacked)
    words = ["明显", "明显", "大幅", "略微", "逐步", "逐步", "<b>"]
    sources = {f"source{n}": (STRAW + BRIDGE).replace("明显", word) for n, word in enumerate(words)}
    report = check({"essay": STRAW + BRIDGE}, sources)
    with browser.new_context() as context:
        page = context.new_page()
        page.set_content(ReportParts(report, "en").page())
        page.locator(".others > .rest > summary").click()
        for number, word in list(enumerate(words))[1:]:
            other = page.locator(".other", has=page.get_by_text(f"source{number}", exact=True))
            other.get_by_text("Show side by side").click()
            expect(other.locator(".text > p + p").first).to_contain_text(word)
