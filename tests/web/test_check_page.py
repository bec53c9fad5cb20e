import re
from dataclasses import replace
from threading import Event

import pytest
from copying.texts import BRIDGE, FERRY, PHARMACY, STRAW, size
from playwright.sync_api import expect

from wenmai import CheckedDocument, Document, check
from wenmai.copying.results import Status
from wenmai.output.checks import percent
from wenmai.output.report import ReportParts

ESSAY = f"{STRAW}\n{PHARMACY}\n{BRIDGE}"


def choose(page, side, files):
    given = [
        {"name": name, "mimeType": "text/plain", "buffer": text.encode()} for name, text in files.items()
    ]
    page.locator(f"#{side} input").first.set_input_files(given)
    expect(page.locator(f"#{side} .chosen")).not_to_be_empty()


def run(page, **sides):
    page.goto("/check")
    for side, files in sides.items():
        choose(page, side, files)
    page.get_by_role("button", name="Start the check").click()


def expect_shared(page, *texts):
    expect(page.locator("#standing strong")).to_have_text(percent(size(*texts) / size(ESSAY)))


@pytest.fixture
def held_up(app):
    """Keeps checks waiting until it is set."""
    free = Event()
    app.state.services.jobs.start(
        lambda _: not free.wait(120), lane="check", details={"name": "", "count": 1}
    )
    yield free
    free.set()


def test_a_teacher_checks_dismisses_undoes_and_downloads(page, library):
    library.add(Document(BRIDGE, id="held.txt"))
    submissions = {"essay.txt": f"{FERRY}\n{ESSAY}", "scan.pdf": "junk"}
    run(page, submissions=submissions, archive={"x.txt": STRAW, "y.txt": STRAW}, template={"form.txt": FERRY})
    expect(page.get_by_role("row", name="scan.pdf")).to_contain_text("Could not be read")
    page.get_by_role("link", name="essay.txt").click()
    expect_shared(page, STRAW, BRIDGE)

    page.get_by_role("button", name="Dismiss", exact=True).first.press("Enter")
    expect(page.locator(".finding .dismiss")).to_have_count(2)  # the other source still has that text
    expect_shared(page, STRAW, BRIDGE)
    page.get_by_role("button", name="Dismiss", exact=True).first.press("Enter")
    expect_shared(page, BRIDGE)
    expect(page.locator(".finding .dismiss")).to_be_focused()
    page.get_by_role("row", name="held.txt").get_by_role("button", name="Dismiss source").click()
    expect_shared(page)
    page.get_by_role("button", name="Undo").click()
    expect_shared(page, BRIDGE)

    page.get_by_role("link", name="Back to the table").click()
    expect(page.get_by_role("row", name="essay.txt")).to_contain_text(percent(size(BRIDGE) / size(ESSAY)))
    with page.expect_download() as download:
        page.get_by_role("link", name="Download the report").click()
    assert download.value.suggested_filename == "Copy check report.html"
    assert "A reviewer dismissed 2 passages" in download.value.path().read_text(encoding="utf-8")

    page.get_by_role("link", name="essay.txt").click()
    page.get_by_role("button", name="Restore", exact=True).first.click()
    expect(page.get_by_role("button", name="Restore", exact=True)).to_have_count(1)
    page.get_by_role("button", name="Restore", exact=True).click()
    expect_shared(page, STRAW, BRIDGE)
    expect(page.locator("#dismissed")).to_have_count(0)

    page.get_by_role("link", name="Back to the table").click()
    page.get_by_role("button", name="Discard this report").click()
    page.get_by_role("dialog").get_by_role("button", name="Discard this report").click()
    expect(page.get_by_text("Your reports will be listed here.")).to_be_visible()


def test_a_check_can_be_cancelled_restarted_and_left(page, held_up):
    run(page, submissions={"a.txt": STRAW, "b.txt": STRAW})
    expect(page.locator("#checking")).to_contain_text("Waiting")
    page.get_by_role("button", name="Cancel").click()
    expect(page.locator("#checking")).to_contain_text("Cancelled")
    page.get_by_role("button", name="Start the check").click()
    expect(page.locator("#checking")).to_contain_text("Waiting")
    page.goto("/check")
    page.get_by_role("link", name="a.txt").click()
    expect(page.get_by_text("the check goes on")).to_be_visible()
    held_up.set()
    expect(page.locator(".class-table").get_by_role("row", name="b.txt")).to_contain_text("100%")


def test_choices_add_up_and_can_be_removed(page):
    run(page)
    expect(page.get_by_text("Choose the documents to check first.")).to_be_visible()
    listed = page.locator("[data-files=submissions] li bdi")
    choose(page, "submissions", {"a.txt": STRAW, "~$a.docx": "lock"})
    expect(page.get_by_text("Passed over 1 temporary file")).to_be_visible()
    choose(page, "submissions", {"b.txt": BRIDGE, "c.txt": FERRY})
    expect(listed).to_have_text(["a.txt", "b.txt", "c.txt"])
    page.get_by_role("button", name="Remove b.txt").click()
    expect(listed).to_have_text(["a.txt", "c.txt"])
    expect(page.get_by_role("button", name="Remove c.txt")).to_be_focused()
    page.get_by_role("button", name="Clear").click()
    expect(listed).to_have_count(0)
    expect(page.locator("#submissions .chosen")).to_be_empty()


def test_the_same_file_twice_is_two_students_and_choices_outlast_the_language(page):
    page.goto("/check")
    for _ in range(2):
        choose(page, "submissions", {"essay.txt": STRAW})
        choose(page, "archive", {"old.txt": BRIDGE})
    expect(page.get_by_text("counts as another student’s")).to_have_count(1)
    page.get_by_text("Exclusions and authors").click()
    page.locator("[data-exclusion=references]").uncheck()
    page.get_by_role("link", name="中文").click()
    expect(page.get_by_text("按另一名学生的作业检测")).to_have_count(1)
    expect(page.locator(".listed bdi")).to_have_text(["essay.txt", "essay.txt", "old.txt"])
    expect(page.locator("[data-exclusion=references]")).to_be_visible()
    expect(page.locator("[data-exclusion=references]")).not_to_be_checked()
    page.get_by_role("button", name="开始检测").click()
    for name in ("essay.txt", "essay (2).txt"):
        expect(page.locator(".class-table tbody th", has_text=name).locator("..")).to_contain_text("100%")


def test_names_stay_text_and_fit_a_narrow_window(page):
    name = f"<img src=x>'{'x' * 120}.txt"
    page.set_viewport_size({"width": 360, "height": 700})
    run(page, submissions={name: ESSAY, "b.txt": f"{STRAW}<img src=x>{BRIDGE}", "c.txt": STRAW})
    expect(page.locator(".class-table")).to_contain_text(name)
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    page.locator(".class-table").get_by_role("link", name="b.txt").click()
    page.get_by_role("row", name=name).get_by_role("button").click()
    expect(page.locator("#dismissed")).to_contain_text(name)
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    expect(page.locator("main img")).to_have_count(0)


def test_the_saved_report_sorts_filters_exports_and_prints(browser, tmp_path):
    texts = {"b.txt": STRAW, "a.txt": ESSAY, "c.txt": FERRY}
    found = check(texts)
    report = replace(found, documents=(CheckedDocument("d.pdf", Status.UNREADABLE, error="damaged"), *found))
    (file := tmp_path / "report.html").write_text(ReportParts(report, "en").page(), encoding="utf-8")
    page = browser.new_page(offline=True)
    page.goto(file.as_uri())
    names = page.locator(".class-table tbody tr:visible .name")
    expect(names).to_have_text(["b.txt", "a.txt", "c.txt", "d.pdf"])
    page.get_by_role("button", name="Shared text").click()
    expect(names).to_have_text(["c.txt", "a.txt", "b.txt", "d.pdf"])  # no figure is not a low figure
    page.get_by_role("button", name=re.compile("^Document")).click()
    expect(names).to_have_text(["a.txt", "b.txt", "c.txt", "d.pdf"])
    page.get_by_role("searchbox").fill("B.")
    expect(names).to_have_text(["b.txt"])
    page.get_by_role("searchbox").fill("z")
    expect(page.get_by_text("No document fits the filter.")).to_be_visible()
    with page.expect_download() as download:
        page.get_by_role("link", name="Export CSV").click()
    assert len(download.value.path().read_bytes().splitlines()) == 5

    page.evaluate("() => { window.print = () => {}; }")
    page.locator("#d3").get_by_role("button", name="Print this document").click()
    page.emulate_media(media="print")
    expect(page.locator("h2:visible")).to_have_text(["a.txt"])
    page.evaluate("dispatchEvent(new Event('afterprint'))")
    expect(page.locator("article:visible")).to_have_count(4)
    page.close()
