"""An import's lasting result, Replace, and a followed folder."""

import shutil

import misbehaving
import pytest
from fastapi.testclient import TestClient
from playwright.sync_api import expect

from wenmai import Library
from wenmai.web.app import create_app
from wenmai.web.pages.library import importing

TABLE = "text\n" + "".join(f"Row {n} is here.\n" for n in range(30))


def choose(page, **files):
    page.locator("#drop input[type=file]").first.set_input_files(
        [
            {"name": name.replace("_", "."), "mimeType": "a/b", "buffer": text.encode()}
            for name, text in files.items()
        ]
    )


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
        patch.setattr(importing, "_index", misbehaving.index_and_crash)
        choose(page, t_csv=TABLE)
        expect(page.locator(".import .notice")).to_contain_text("add the same files again")
    added = len(library)
    assert 1 < added < 30
    expect(page.locator(".import h2")).to_have_text(f"Not finished · {added} documents added")
    choose(page, t_csv=TABLE)
    expect(page.locator(".import h2").first).to_have_text(f"{30 - added} documents added")
    expect(page.get_by_role("button", name="Replace")).to_have_count(0)


def test_a_server_that_stops_is_told_with_what_it_added(
    page, app, library, servers, restart, monkeypatch, tmp_path
):
    monkeypatch.setattr(importing, "_index", misbehaving.index_and_hang)
    page.goto("/")
    choose(page, t_csv=TABLE)
    expect(page.locator(".import progress")).to_have_js_property("value", misbehaving.HANGS_AT)
    added = len(library)
    assert 1 < added < 30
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
