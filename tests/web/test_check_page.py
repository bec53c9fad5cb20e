import re
import zipfile
from dataclasses import replace
from threading import Event

import pytest
from copying.texts import BRIDGE, FERRY, PHARMACY, STRAW, size
from playwright.sync_api import expect
from web.browsers import needs_chromium

from wenmai import CheckedDocument, Document, check
from wenmai.copying.results import Status
from wenmai.output.checks import percent
from wenmai.output.report import ReportParts

ESSAY = f"{STRAW}\n{PHARMACY}\n{BRIDGE}"


def choose(page, side, files):
    page.wait_for_load_state()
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
    open_student(page, "essay.txt")
    expect_shared(page, STRAW, BRIDGE)

    page.get_by_role("button", name="Dismiss", exact=True).first.press("Enter")
    expect(page.locator("#standing")).to_contain_text("Unchanged")  # its other source still has it
    expect(page.locator(".finding .dismiss").first).to_be_focused()
    page.keyboard.press("Enter")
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
    assert download.value.suggested_filename == "essay.txt, scan.pdf - Copy check report.html"
    assert "A reviewer dismissed 2 passages" in download.value.path().read_text(encoding="utf-8")

    open_student(page, "essay.txt")
    page.get_by_role("button", name="Restore", exact=True).first.click()
    expect_shared(page, STRAW, BRIDGE)
    page.get_by_role("button", name="Restore all").click()
    expect(page.locator("#dismissed")).to_have_count(0)

    page.get_by_role("link", name="Back to the table").click()
    page.wait_for_url("**#class")
    page.get_by_role("button", name="Delete this check").click()
    page.get_by_role("dialog").get_by_role("button", name="Delete this check").click()
    expect(page.get_by_text("Your reports will be listed here.")).to_be_visible()
    assert len(library.checks) == 0


def open_student(page, name):
    page.locator(".class-table").get_by_role("link", name=name).click()
    page.locator("#review").wait_for()
    page.wait_for_load_state()  # its buttons need its script


def row_of(page, name):
    return page.locator(".class-table").get_by_role("row", name=name)


def downloaded(page, link):
    with page.expect_download() as download:
        page.get_by_role("link", name=link).click()
    return download.value


def test_the_archives_source_comes_first_and_each_source_opens(page):
    students = {f"{name}.txt": f"{STRAW}\n{PHARMACY}" for name in ("ann", "bo", "cy")}
    run(page, submissions=students, archive={"source.txt": STRAW})
    open_student(page, "ann.txt")
    expect(page.locator(".shares th .name")).to_have_text(["source.txt", "bo.txt", "cy.txt"])
    expect(page.locator(".finding > .sides").first).to_contain_text("source.txt")
    expect(page.locator(".sharers")).to_contain_text(re.compile("3.*source.txt.*bo.txt.*cy.txt", re.DOTALL))
    other = page.locator(".other", has_text="cy.txt")
    other.locator("summary").first.click()
    expect(other.locator(".text p").nth(1)).to_be_visible()
    expect(other.locator(".text p").nth(1)).to_contain_text(STRAW[:10])


def test_a_stored_copy_is_pointed_out_and_settled_with_one_click(page, library):
    library.add(Document(ESSAY, id="thesis (1).txt"))
    run(page, submissions={"thesis.txt": ESSAY}, archive={"x.txt": STRAW})
    question = page.locator(".summary .notice", has_text="thesis (1).txt")
    question.wait_for()
    page.wait_for_load_state()
    question.get_by_role("button", name="It is the same work").click()
    expect(row_of(page, "thesis.txt").locator("td").first).to_have_text(percent(size(STRAW) / size(ESSAY)))
    expect(question).to_have_count(0)

    open_student(page, "thesis.txt")
    expect(page.get_by_role("button", name="It is the same work", pressed=True)).to_be_visible()
    page.get_by_role("button", name="It is someone else’s").click()
    expect_shared(page, ESSAY)
    page.get_by_role("button", name="Undo").click()
    expect_shared(page, STRAW)
    page.get_by_role("button", name="Restore all").click()
    expect(page.locator(".same-as.notice")).to_be_visible()
    page.get_by_role("button", name="It is the same work").click()
    expect_shared(page, STRAW)
    page.get_by_role("button", name="Undo").click()
    expect(page.locator(".same-as.notice")).to_contain_text("thesis (1).txt")


def test_a_review_outlasts_a_restart_and_late_submissions(page, library, restart):
    page.goto("/check")
    choose(page, "submissions", {"ann.txt": ESSAY, "bo.txt": FERRY})
    choose(page, "archive", {"x.txt": STRAW, "y.txt": BRIDGE})
    page.get_by_label("Name").fill("Essay <1>")
    page.get_by_role("button", name="Start the check").click()
    open_student(page, "bo.txt")
    page.get_by_label("Reviewed").check()
    expect(page.locator("p.state")).to_contain_text("Reviewed")
    page.get_by_role("link", name="Previous").click()
    page.wait_for_url("**/1")
    page.get_by_label("Your note").fill("Quoted with\nleave. <b>")
    page.get_by_role("row", name="x.txt").get_by_role("button").click()
    expect_shared(page, BRIDGE)
    expect(page.get_by_text("Saved")).to_be_visible()
    page.get_by_label("Reviewed").check()
    expect(page.locator("p.state")).to_contain_text("Reviewed")

    restart()
    page.goto("/check")
    (listed,) = library.checks
    expect(page.locator(".recent")).to_contain_text(re.compile(f"{listed.date:%Y-%m-%d}.*2 of 2 reviewed"))
    page.get_by_role("link", name="Essay <1>").click()
    page.wait_for_url(f"**/{listed.id}")
    page.get_by_label("Name", exact=True).fill("Essay 2")
    page.get_by_role("button", name="Rename").click()
    expect(page.get_by_role("heading", name="Essay 2")).to_be_visible()
    page.get_by_role("link", name="Add late submissions").click()
    page.wait_for_url("**/late")
    choose(page, "submissions", {"cy.txt": FERRY})
    page.get_by_role("button", name="Run the check again").click()
    expect(row_of(page, "cy.txt")).to_contain_text("100%")
    expect(row_of(page, "bo.txt")).not_to_contain_text("Reviewed")  # it now shares its text with cy.txt
    open_student(page, "ann.txt")
    expect_shared(page, BRIDGE)
    expect(page.get_by_label("Reviewed")).to_be_checked()
    expect(page.get_by_label("Your note")).to_have_value("Quoted with\nleave. <b>")

    library.checks.get(listed.id).run_again()  # as from another tab, or the command
    page.get_by_role("row", name="y.txt").get_by_role("button").press("Enter")
    expect(page.locator("#notices")).to_contain_text("run again meanwhile")
    assert library.checks.get(listed.id).decisions("ann.txt").sources == ("x.txt",)


def test_dismissing_a_long_match_leaves_other_sources_inside_it(page):
    run(page, submissions={"essay.txt": ESSAY}, archive={"long.txt": f"{STRAW}\n{PHARMACY}", "x.txt": STRAW})
    open_student(page, "essay.txt")
    expect_shared(page, STRAW, PHARMACY)
    page.locator(".finding", has_text="long.txt").get_by_role("button", name="Dismiss").first.click()
    expect_shared(page, STRAW)
    expect(page.locator("p.state")).not_to_contain_text("Reviewed")


def test_each_students_report_downloads_and_names_no_classmate(page):
    run(page, submissions={"Annika.txt": ESSAY, "Bogdan.txt": PHARMACY}, archive={"x.txt": STRAW})
    with zipfile.ZipFile(downloaded(page, "Each student’s report").path()) as packed:
        reports = {name: packed.read(name).decode() for name in packed.namelist()}
    assert list(reports) == ["Annika.html", "Bogdan.html"]
    open_student(page, "Annika.txt")
    one = downloaded(page, "Download this student’s report")
    text = one.path().read_bytes().decode()
    assert (one.suggested_filename, text) == ("Annika.html", reports["Annika.html"])
    assert ("x.txt" in text, PHARMACY[:10] in text, "Bogdan" in text) == (True, True, False)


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
    open_student(page, "b.txt")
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
    needs_chromium("emulate print")
    page.emulate_media(media="print")
    expect(page.locator("h2:visible")).to_have_text(["a.txt"])
    page.evaluate("dispatchEvent(new Event('afterprint'))")
    expect(page.locator("article:visible")).to_have_count(4)
    page.close()


def test_one_button_dismisses_a_place_for_the_sources_that_lie_within_it(page):
    submissions = {"essay.txt": ESSAY, "a.txt": STRAW, "b.txt": STRAW}
    run(page, submissions=submissions, archive={"x.txt": STRAW, "y.txt": BRIDGE})
    open_student(page, "essay.txt")
    page.get_by_role("button", name="Dismiss this place for all 3 sources").click()
    expect_shared(page, BRIDGE)
    expect(page.locator(".finding h4")).to_have_text(["Passage 4"])
    page.get_by_role("button", name="Undo").click()
    expect_shared(page, STRAW, BRIDGE)


def test_a_note_that_was_not_saved_says_so_and_is_sent_again(page):
    run(page, submissions={"essay.txt": ESSAY, "a.txt": STRAW})
    open_student(page, "essay.txt")
    may_leave = "dispatchEvent(new Event('beforeunload', { cancelable: true }))"
    page.route("**/review", lambda route: route.abort())
    page.get_by_label("Your note").fill("Ask about the straw.")
    expect(page.locator("#mark output")).to_contain_text("Not saved")
    assert not page.evaluate(may_leave)
    page.unroute("**/review")
    expect(page.locator("#mark output")).to_have_text("Saved", timeout=15_000)
    assert page.evaluate(may_leave)
    page.reload()
    expect(page.get_by_label("Your note")).to_have_value("Ask about the straw.")


def test_the_class_table_fits_a_middling_window_in_chinese(page):
    files = {"essay.txt": ESSAY, "bob_tran_20231187.txt": STRAW}
    table = {"authors.csv": "file,author\nessay.txt,Ann"}
    page.goto("/check")
    page.get_by_text("Exclusions and authors").click()
    for side, chosen in {"submissions": files, "archive": {"x.txt": ESSAY}, "authors": table}.items():
        choose(page, side, chosen)
    page.get_by_role("button", name="Start the check").click()
    expect(page.locator(".class-table")).to_be_visible()
    page.goto(f"{page.url}?lang=zh")
    for width in (700, 900, 1100, 1230):
        page.set_viewport_size({"width": width, "height": 700})
        assert page.locator(".scroll").evaluate("box => box.scrollWidth <= box.clientWidth"), width
