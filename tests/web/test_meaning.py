"""Meaning on the pages, with the tiny model. The hub is switched off for all tests."""

import re
import shutil
from threading import Event

import pytest
from copying.test_meaning import CHINESE, ENGLISH, OWN, PARAPHRASE
from playwright.sync_api import expect
from web.test_check_page import choose, open_student

import wenmai
from wenmai import Document, Library
from wenmai.vectors.embeddings import DEFAULT_MODEL
from wenmai.web.app import create_app

TEXTS = {
    "owls.txt": "Owls hunt mice at night.",
    "猫头鹰.txt": "猫头鹰在夜间捕食老鼠。",
    "bank.txt": "The bank sells tea and coffee.",
}


@pytest.fixture
def model(tiny_model):
    return tiny_model


@pytest.fixture
def app(library, model):
    library.add([Document(text, id=id) for id, text in TEXTS.items()])
    return create_app(library, model=model)


default_model = pytest.mark.parametrize("model", [None])


def press(within, name):
    within.get_by_role("button", name=name, exact=True).click()


def test_meaning_is_switched_on_through_a_reload_and_off_again(page, app, library, tiny_model):
    free = Event()
    app.state.services.jobs.start(lambda _: free.wait(120), lane="library")
    page.goto("/")
    press(page, "Switch on")
    dialog = page.get_by_role("dialog")
    expect(dialog).to_contain_text("nothing will be downloaded")
    expect(dialog).to_contain_text("under a minute")
    press(dialog, "Switch on")
    expect(page.locator("#embedding progress")).to_be_visible()
    page.reload()
    expect(page.locator("#embedding progress")).to_be_visible()
    free.set()
    expect(page.locator("#meaning .badge")).to_have_text("On")
    assert (library.model, library.info().unembedded) == (str(tiny_model.resolve()), 0)

    press(page, "Switch off")
    press(dialog, "Switch off")
    expect(page.locator("#meaning .badge")).to_have_text("Off")
    assert library.model is None


def test_the_page_says_how_to_go_on_after_a_stop(page, library, tiny_model):
    def stop(progress):
        if progress.stage.code == "library.embedding":
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        library.set_meaning(model=tiny_model, on_progress=stop)
    page.goto("/search?q=owl")
    expect(page.locator(".notice")).to_contain_text("“Search by meaning” on the Library page")
    page.goto("/")
    expect(page.locator("#meaning")).to_contain_text("3 of 3 documents can be found only by their words")
    press(page, "Go on")
    press(page.get_by_role("dialog"), "Go on")
    expect(page.locator("#meaning .badge")).to_have_text("On")


@default_model
def test_a_download_is_asked_for_first_and_its_failure_is_explained(page, app, library):
    page.goto("/?lang=zh")
    press(page, "开启")
    dialog = page.get_by_role("dialog")
    expect(dialog).to_contain_text(DEFAULT_MODEL)
    expect(dialog).to_contain_text("480 MB")
    press(dialog, "取消")
    expect(page.locator("[aria-busy]")).to_have_count(0)
    assert not app.state.services.jobs.in_lane("library")

    press(page, "开启")
    press(dialog, "下载并开始")
    expect(page.get_by_role("alert")).to_contain_text("下载失败")
    page.reload()
    expect(page.get_by_role("alert")).to_contain_text("wenmai serve")
    assert library.model is None


@default_model
def test_a_missing_extra_is_said_before_anything_starts(page, tmp_path, monkeypatch):
    (tmp_path / "huggingface_hub.py").write_text("raise ImportError('No module named huggingface_hub')")
    monkeypatch.syspath_prepend(tmp_path)  # which workers inherit
    page.goto("/")
    press(page, "Switch on")
    expect(page.get_by_role("alert")).to_contain_text("needs the semantic extra")


def test_search_marks_hits_by_meaning_and_can_leave_them_out(page, library, tiny_model):
    page.goto("/search?q=owls")
    expect(page.get_by_label("Match by meaning too")).to_have_count(0)
    library.set_meaning(model=tiny_model)
    for passages in ("", "&passages=true"):
        page.goto(f"/search?q=owls hunt{passages}")
        expect(page.locator("#found")).to_contain_text("by words and meaning")
        expect(page.locator(".hit")).to_have_count(2)
        expect(page.locator(".hit", has_text="Found by meaning")).to_contain_text("猫头鹰在夜间")
        page.get_by_label("Match by meaning too").click()
        expect(page.locator("#found")).to_contain_text("by words alone")
        expect(page.locator(".hit")).to_have_count(1)
        assert "meaning=false" in page.url
    page.goto("/search?q=owls&scorer=bm25")
    expect(page.locator("#found")).to_contain_text("by words alone")


def score_by_meaning(page):
    page.goto("/similarity")
    page.get_by_label("The library’s").check()
    press(page, "Open the corpus")
    page.get_by_role("link", name="Compare", exact=True).click()
    page.wait_for_load_state()
    page.locator("[name=measure]").select_option("meaning")
    press(page, "Score the pairs")


def test_the_workbench_pairs_a_translation(page, library, tiny_model):
    score_by_meaning(page)
    best = next(iter(wenmai.similar(wenmai.read(library.path), None, model=tiny_model)))
    assert {best.a, best.b} == {"owls.txt", "猫头鹰.txt"}
    expect(page.locator("tbody tr").first).to_contain_text(f"{best.score:#.6g}")
    page.locator("tbody a").first.click()
    expect(page.get_by_role("dialog")).to_contain_text("The score comes from their meaning")


def test_the_workbench_gives_meaning_its_share_of_a_score(page, library):
    library.add(wenmai.Document("Owls hunt mice at night.", "copy.txt"))
    score_by_meaning(page)
    page.locator("tbody tr", has_text="copy.txt").filter(has_text="owls.txt").click()
    expect(page.get_by_role("dialog")).to_contain_text(re.compile(r"The other \d\d\.\d% comes from meaning"))


@default_model
def test_the_workbench_asks_before_a_download(page):
    score_by_meaning(page)
    press(page.get_by_role("dialog"), "Download and start")
    expect(page.locator("#progress")).to_contain_text("could not be downloaded")


def check_by_meaning(page):
    page.goto("/check")
    choose(page, "submissions", {"essay.txt": OWN + "".join(CHINESE)})
    choose(page, "archive", {"source.txt": " ".join(ENGLISH)})
    page.get_by_label("Find translated and paraphrased passages too").check()
    press(page, "Start the check")


def test_the_copy_check_finds_a_translation_and_a_late_paraphrase(page):
    check_by_meaning(page)
    page.get_by_role("link", name="Add late submissions").click()
    choose(page, "submissions", {"late.txt": " ".join(PARAPHRASE)})
    press(page, "Run the check again")
    open_student(page, "late.txt")
    expect(page.locator(".finding").first).to_contain_text(re.compile("Paraphrased|Translated"))
    page.go_back()
    open_student(page, "essay.txt")
    expect(page.locator(".finding").first).to_contain_text("Translated")


@default_model
def test_the_copy_check_starts_nothing_if_the_download_is_declined(page, app):
    check_by_meaning(page)
    press(page.get_by_role("dialog"), "Cancel")
    expect(page.locator("#go")).to_be_enabled()
    assert not app.state.services.jobs.in_lane("check")


def test_the_librarys_model_comes_first_and_no_request_names_one(client, finish, library, model, tmp_path):
    own = shutil.copytree(model, tmp_path / "own")
    assert finish(client.post("/api/library/meaning", json={"meaning": True, "model": str(own)}))
    assert client.get("/api/model").json() == {"name": model.name, "downloaded": True, "megabytes": None}
    library.set_meaning(model=own)
    assert finish(client.post("/api/library/meaning", json={"meaning": True}))["state"] == "done"
    assert client.get("/api/model").json()["name"] == "own"
    shutil.rmtree(own)
    assert client.get("/api/model").json()["code"] == "library.model_gone"
    assert finish(client.post("/api/library/meaning", json={"meaning": False}))["state"] == "done"


def test_a_mistyped_model_is_refused_before_the_library_is_made(tmp_path):
    with pytest.raises(wenmai.UsageError, match="not a file or folder"):
        create_app(Library(tmp_path / "new"), model=tmp_path / "absent")
    assert not (tmp_path / "new").exists()


def test_the_estimate_follows_the_text_that_lacks_vectors(library, tiny_model):
    library.add([Document(f"Owl {number} hunts mice. " * 650, id=str(number)) for number in range(10)])
    assert 3 < library.embedding_seconds() < 7
    assert library.embedding_seconds(2) == pytest.approx(library.embedding_seconds() / 2)
    library.set_meaning(model=tiny_model)
    assert library.embedding_seconds() == 0
