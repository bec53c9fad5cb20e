"""What holds on every page: failures, folded options, type, and a narrow window."""

import errno
import os
import re

import pytest
from playwright.sync_api import expect
from web import browsers

from wenmai import Document
from wenmai.core.errors import system_cause
from wenmai.core.messages import worded
from wenmai.runtime.workers import StallError

HTML = {"Accept": "text/html"}
# The width of the first ’ in an element, in ems.
APOSTROPHE = """(element) => {
  const texts = document.createTreeWalker(element, NodeFilter.SHOW_TEXT), range = new Range();
  while (!texts.nextNode().data.includes("’"));
  const text = texts.currentNode, at = text.data.indexOf("’");
  range.setStart(text, at);
  range.setEnd(text, at + 1);
  return range.getBoundingClientRect().width / parseFloat(getComputedStyle(text.parentElement).fontSize);
}"""


def test_a_worker_that_dies_or_stalls_is_the_servers_failure(app, client):
    def stall():
        raise StallError("runtime.stalled", seconds=300)

    app.get("/api/dying")(lambda: app.state.services.workers.run(os._exit, 9))
    app.get("/api/stalling")(stall)
    answer = client.get("/api/dying?lang=zh")
    assert (answer.status_code, answer.json()["code"]) == (500, "runtime.crashed")
    assert answer.json()["detail"].startswith("未能完成：处理它的进程意外退出。请重试")
    assert client.get("/api/stalling").status_code == 504


def test_the_frameworks_refusals_are_in_the_readers_language(client):
    unbounded = {"Content-Type": "multipart/form-data"}
    answers = [client.put("/api/search?lang=zh"), client.post("/api/documents?lang=zh", headers=unbounded)]
    assert [answer.status_code for answer in answers] == [405, 400]
    assert not any(re.search("[a-z]", answer.json()["detail"]) for answer in answers)


@pytest.mark.parametrize(("number", "chinese"), [(errno.ENOSPC, "磁盘空间不足"), (errno.EIO, "系统错误 EIO")])
def test_the_systems_errors_have_chinese(number, chinese):
    cause = system_cause(OSError(number, os.strerror(number)))
    assert (cause, worded(cause, "page", "zh")) == (os.strerror(number), chinese)


def test_an_error_page_leads_back_to_what_was_typed(page):
    page.goto("/document")
    page.get_by_role("textbox").fill("   ")
    page.locator("main button.primary").click()
    page.get_by_role("link", name="Go back").click()
    # Firefox keeps nothing of a page that may not be cached.
    expect(page.get_by_role("textbox")).to_have_value("   " if browsers.NAME == "chromium" else "")


@pytest.mark.parametrize(
    ("path", "referrer", "links"),
    [
        ("/document?id=gone", "http://127.0.0.1/search?q=x", ["http://127.0.0.1/search?q=x", "/document"]),
        ("/api/checks/gone/export", "http://127.0.0.1/check", ["http://127.0.0.1/check", "/"]),
        ("/check/gone", "", ["/check"]),
        ("/check/gone?lang=zh", "http://127.0.0.1/check/gone", ["/check"]),
        ("/nowhere", "http://127.0.0.1.example/", ["/"]),
    ],
)
def test_an_error_page_links_only_to_pages_of_ours(client, path, referrer, links):
    answer = client.get(path, headers=HTML | {"Referer": referrer})
    assert re.findall(r'class="button[^"]*" href="([^"]*)"', answer.text) == links


def test_the_browser_objects_to_a_form_in_the_pages_language(page):
    page.goto("/document?lang=zh")
    text, submit = page.get_by_role("textbox"), page.locator("main button.primary")
    submit.click()
    expect(text).to_have_js_property("validationMessage", "请先填写这一项。")
    text.fill("Herons nest in alders.")
    submit.click()
    expect(page.locator("#text")).to_contain_text("Herons nest")


def test_a_folded_option_is_named_while_it_is_in_force(page):
    page.goto("/")
    summary = page.locator("summary", has_text="Reading options")
    summary.click()
    page.get_by_label("Encoding").fill("big5")
    page.get_by_label("OCR").select_option("off")
    page.get_by_label("Each line").check()
    summary.click()
    expected = ["Encoding: big5", "OCR: Off", "Each line of a text file is a document"]
    expect(summary.locator(".badge")).to_have_text(expected)
    summary.click()
    page.get_by_label("Encoding").fill("")
    summary.click()
    expect(summary.locator(".badge")).to_have_text(expected[1:])


def test_a_checks_folded_option_is_named_in_either_language(page):
    page.goto("/check")
    summary = page.locator("[data-options] summary")
    summary.click()
    page.locator("[data-exclusion]").first.uncheck()
    summary.click()
    expect(summary.locator(".badge")).to_contain_text(": off")
    page.get_by_role("link", name="中文").click()
    expect(summary.locator(".badge")).to_contain_text("：关")


@pytest.mark.parametrize("language", ["en", "zh"])
def test_an_english_apostrophe_is_narrow(page, library, language):
    library.add(Document("The heron’s nest fell.", id="Ann’s notes", title="A heron’s year"))
    library.add(Document("苍鹭在河边筑巢，这是 Ann’s 观察记录里写到的第一件事。", id="苍鹭"))
    for path, selectors in {
        "/?": ["tbody a:has-text('’')", "td.name:has-text('’')"],
        "/search?q=heron&": [".hit h2", ".snippet"],
        "/document?id=Ann’s notes&": ["h1", "#text"],
        "/document?id=苍鹭&": ["#text"],
    }.items():
        page.goto(f"{path}lang={language}")
        page.evaluate("document.fonts.ready.then(() => {})")
        for selector in selectors:
            assert page.locator(selector).first.evaluate(APOSTROPHE) < 0.5, (path, selector)


def test_two_versions_of_a_file_differ_in_a_narrow_window(page, library):
    names = ["survey.docx", "survey (2).docx"]
    for name, end in zip(names, ("May", "June"), strict=True):
        library.add(Document(f"Herons nest in the alders by the river until {end}.", id=name, title="Herons"))
    page.set_viewport_size({"width": 360, "height": 700})
    for path in ("/", "/search?q=herons&copies=true"):
        page.goto(path)
        for name in names:
            expect(page.get_by_text(name, exact=True)).to_be_visible()
