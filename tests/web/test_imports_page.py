"""An import's lasting result, Replace, and a followed folder."""

import os
import shutil
import time

import pytest
from fastapi.testclient import TestClient
from playwright.sync_api import expect

from wenmai import Library
from wenmai.web.app import create_app
from wenmai.web.pages.library import importing
from wenmai.web.routing import opened

TABLE = "text\n" + "".join(f"Row {n} is here.\n" for n in range(30))


def choose(page, **files):
    page.locator("#drop input[type=file]").first.set_input_files(
        [
            {"name": name.replace("_", "."), "mimeType": "a/b", "buffer": text.encode()}
            for name, text in files.items()
        ]
    )


def _index_a_little(uploads, folder, reading, stop):
    """In a worker: commit a table's first rows, and stop."""
    from wenmai.library import batches

    batches.SEGMENT_WEIGHT = 1000
    opened(folder).index(uploads, on_progress=lambda _: len(opened(folder)) and stop())


def dies(*args):
    _index_a_little(*args, lambda: os._exit(1))


def hangs(*args):
    _index_a_little(*args, lambda: time.sleep(600))


def test_a_result_stays_until_dismissed_and_follows_the_language(page, restart):
    page.goto("/")
    choose(page, a_txt="Herons nest.", b_txt="")
    expect(page.locator(".import h2")).to_have_text("One document added · One file could not be read")
    page.reload()
    expect(page.locator(".import")).to_contain_text("the file is empty")
    restart()
    page.goto("/?lang=zh")
    expect(page.locator(".import h2")).to_have_text("已添加 1 篇文档 · 1 个文件无法读取")
    expect(page.locator(".import")).not_to_contain_text("empty")
    page.get_by_role("button", name="不再显示").click()
    expect(page.locator(".import")).to_have_count(0)
    restart()
    assert page.request.get("/api/imports").json() == []


def test_a_worker_that_dies_is_told_with_what_it_added(page, library, monkeypatch):
    page.goto("/")
    with monkeypatch.context() as patch:
        patch.setattr(importing, "_index", dies)
        choose(page, t_csv=TABLE)
        expect(page.locator(".import .notice")).to_contain_text("add the same files again")
    assert 1 < (added := len(library)) < 30
    expect(page.locator(".import h2")).to_have_text(f"Not finished · {added} documents added")
    choose(page, t_csv=TABLE)
    expect(page.locator(".import h2").first).to_have_text(f"{30 - added} documents added")
    expect(page.get_by_role("button", name="Replace")).to_have_count(0)


def test_a_server_that_stops_is_told_with_what_it_added(
    page, app, library, servers, restart, monkeypatch, tmp_path
):
    monkeypatch.setattr(importing, "_index", hangs)
    page.goto("/")
    choose(page, t_csv=TABLE)
    while not (added := len(library)):
        page.request.get("/api/imports")
    killed = Library(shutil.copytree(library.path, tmp_path / "killed"))  # as a kill would leave it
    servers.close()
    expect(page.locator(".import .notice")).to_contain_text("The server has stopped")
    expect(page.locator(".import progress")).to_be_hidden()
    restart()
    expect(page.locator(".import .notice")).to_contain_text("The server stopped before this was finished")
    expect(page.locator(".import h2")).to_have_text(f"Not finished · {added} documents added")

    signed = {"Authorization": f"Bearer {app.state.access.token}"}
    with TestClient(
        create_app(killed, access=app.state.access), "http://127.0.0.1", headers=signed
    ) as client:
        (found,) = client.get("/api/imports").json()
    assert (found["state"], found["files"][0]["added"]) == ("interrupted", added)


def test_replace_is_offered_asked_about_and_outlasts_a_restart(page, library, restart):
    page.goto("/")
    choose(page, a_txt="Herons nest.", b_txt="Eels swim.", t_csv="text\nOwls.\nBats.\nElks.\n")
    expect(page.locator("#held")).to_have_text("5 documents")
    choose(page, a_txt="Herons fish.", b_txt="Eels hide.", t_csv="text\nBats.\nVoles.\n")
    expect(page.get_by_role("button", name="Replace all")).to_be_visible()
    restart()
    page.reload()
    page.locator(".import li", has_text="b (2).txt").get_by_role("button", name="Keep both").click()
    expect(page.locator(".offer")).to_have_count(2)
    page.get_by_role("button", name="Replace all").click()
    expect(page.get_by_role("dialog")).to_contain_text("2 earlier documents are removed, leaving 2")
    assert len(library) == 8
    page.get_by_role("dialog").get_by_role("button", name="Replace").click()
    expect(page.locator(".import h2").first).to_have_text("One document added · 2 files replaced")
    expect(page.locator("#held")).to_have_text("5 documents")
    assert {one.id: one.text for one in library} == {
        "a.txt": "Herons fish.",
        "b.txt": "Eels swim.",
        "b (2).txt": "Eels hide.",
        "t.csv:1": "Bats.",
        "t.csv:2": "Voles.",
    }


class TestFollowing:
    @pytest.fixture
    def app(self, library, tmp_path, monkeypatch):
        monkeypatch.setattr("wenmai.web.following.SECONDS_BETWEEN_LOOKS", 0.1)
        (tmp_path / "inbox").mkdir()
        return create_app(library, follow=[str(tmp_path / "inbox")])

    def test_files_appear_by_themselves(self, page, tmp_path):
        page.goto("/")
        inbox, section = tmp_path / "inbox", page.locator("#following")
        (inbox / "a.txt").write_text("Herons nest.")
        (inbox / "b.txt").write_text("")
        expect(page.locator("tbody")).to_contain_text("Herons nest.")
        expect(section).to_contain_text("the file is empty")
        (inbox / "a.txt").write_text("Otters fish at dusk.")
        expect(page.locator("tbody tr")).to_contain_text(["Otters fish at dusk."])
        (inbox / "a.txt").unlink()
        expect(section).to_contain_text("One file has left the folder")
        shutil.rmtree(inbox)
        expect(section.locator(".badge")).to_have_text("Folder not found")
        expect(page.locator("#held")).to_have_text("One document")
