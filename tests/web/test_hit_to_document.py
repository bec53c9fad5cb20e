"""Opening a hit lands at its passage, in the text and on the original's page."""

import pytest
from playwright.sync_api import expect
from reading.pdf.pdf_writer import Sheet, write_pdf

import wenmai
from wenmai.web.pages.document.layout import PART_CHARACTERS

FILLER = "The keeper counted the ships and wrote them down. "


def open_hit(page, search):
    page.goto(f"/search?{search}")
    page.locator(".hit h2 a").first.click()
    page.wait_for_url("**/document?*")


def lands_at(page, words, status):
    expect(page.locator("#finder [role=status]")).to_contain_text(status)
    expect(page.locator("#text .current").first).to_be_in_viewport()
    assert "".join(page.locator("#text .current").all_text_contents()) == words


def test_a_text_without_breaks_is_stepped_through_by_button_and_key(page, library):
    parts = ["One heron stood. ", "😀 A grey heron fished at dusk. ", "Two herons left. "]
    library.add({"a": "".join(FILLER * 120 + part for part in parts)})
    for search in ("q=grey+heron", "q=grey+heron&passages=true", "q=gery+herron"):
        open_hit(page, search)
        lands_at(page, "grey heron", "2 of 3")
    page.locator("#finder").get_by_role("button", name="Next").click()
    lands_at(page, "herons", "3 of 3")
    page.keyboard.press("n")
    lands_at(page, "heron", "1 of 3")
    page.keyboard.press("p")
    lands_at(page, "herons", "3 of 3")
    colours = [
        page.locator(kind).first.evaluate("one => getComputedStyle(one).backgroundColor")
        for kind in ("#text mark", "#text .lit:not(.current)", "#text .current", "#text .sought")
    ]
    assert len(set(colours)) == 4
    page.keyboard.press("Escape")
    expect(page.locator(".lit")).to_have_count(0)
    page.locator("#query").click()
    lands_at(page, "heron", "1 of 3")


def test_a_phrase_is_lit_only_where_it_is_whole_in_any_part_of_a_book(page, library):
    chapters = [FILLER * 50] * (PART_CHARACTERS // len(FILLER * 50) + 2)
    text = "\n\n".join(
        ["Salt lay on the marsh.", "A salt marsh.", *chapters, "The salt marsh flooded in May."]
    )
    library.add({"book": text})
    open_hit(page, 'q="salt+marsh"+flooded')
    lands_at(page, "salt marsh flooded", "2 of 2")
    page.keyboard.press("n")
    expect(page.get_by_text("Part 1 of 2")).to_be_visible()
    lands_at(page, "salt marsh", "1 of 2")


def test_a_row_is_lit_from_its_first_word_and_in_its_title(page, library, tmp_path):
    (table := tmp_path / "rows.csv").write_text(
        "title,text\n濕地日記,湿地里有白鹭。\n面包,面团要醒发。\n", "utf-8"
    )
    library.index(table)
    open_hit(page, "q=湿地")
    expect(page.locator("h1 mark")).to_have_text("濕地")
    expect(page.locator("#text .lit").last).to_have_text("湿地")
    expect(page.locator("#text .current")).to_be_in_viewport()


def test_a_passage_without_the_words_is_shown_and_the_next_match_follows_it(page, library):
    """As for a hit that was found by meaning."""
    passage = "A long-legged bird waded by."
    text = f"A heron. {FILLER * 120}{passage} {FILLER * 120}Two herons."
    library.add({"a": text})
    page.goto(f"/document?id=a&q=heron&at={text.index(passage)}&until={text.index(passage) + len(passage)}")
    expect(page.locator(".sought").first).to_be_in_viewport()
    expect(page.locator("#finder")).to_contain_text("2 matches elsewhere")
    page.keyboard.press("n")
    lands_at(page, "herons", "2 of 2")


def test_a_hit_found_by_meaning_lands_at_its_passage(page, library, tiny_model):
    passage = "猫头鹰在夜间捕食老鼠。"
    library.add({"a": "\n\n".join([*["The bank sells tea and coffee. " * 20] * 12, passage * 20])})
    library.set_meaning(model=tiny_model)
    open_hit(page, "q=owls+hunt+mice")
    expect(page.locator(".sought").first).to_be_in_viewport()
    assert passage in "".join(page.locator(".sought").all_text_contents())


def test_a_similar_document_has_the_shared_words_lit(page, library):
    library.add(
        {"a": "Barn owls hunt voles.", "b": FILLER * 120 + "Few voles are left.", "c": "Bread rises."}
    )
    open_hit(page, "like=a")
    lands_at(page, "voles", "Shared words")


@pytest.fixture
def pdf(library, tmp_path):
    first = Sheet().lines(
        60, 100, ["The ferry leaves the harbour at dawn and", "passes one heron on its way."]
    )
    second = Sheet().lines(
        60, 700, ["A grey heron fishes beside the old pier when", "the evening tide comes in."]
    )
    (path := tmp_path / "ferry.pdf").write_bytes(write_pdf(first, second))
    library.index(path)
    return path


@pytest.mark.parametrize("width", [1280, 390])
def test_a_pdf_shows_its_page_with_the_match_marked(page, pdf, width):
    page.set_viewport_size({"width": width, "height": 700})
    with page.expect_response("**/api/document/page?*") as picture:
        open_hit(page, "q=grey+heron")
    assert picture.value.body().startswith(b"\x89PNG")
    expect(page.locator("#original")).to_contain_text("Page 2 of 2")
    if width < 500:
        lands_at(page, "grey heron", "2 of 2")
        page.locator("#flip").click()
    expect(page.locator("#original .current")).to_be_in_viewport()
    expect(page.locator("#original .passage")).to_have_count(2)
    page.keyboard.press("p")
    expect(page.locator("#original")).to_contain_text("Page 1 of 2")
    expect(page.locator("#original .current")).to_be_in_viewport()
    page.locator("#original").get_by_role("button", name="Next").click()
    expect(page.locator("#original")).to_contain_text("Page 2 of 2")


def test_only_the_unchanged_file_of_a_held_document_is_drawn(client, library, pdf):
    def status(id, page=1):
        return client.get("/api/document/page", params={"id": id, "page": page}).status_code

    (id,) = library.ids()
    (other := pdf.with_name("other.pdf")).write_bytes(pdf.read_bytes())
    library.add(wenmai.Document("A note.", id="note"))
    assert [status(id), status(id, 3), status(str(other)), status("note")] == [200, 400, 404, 400]
    pdf.write_bytes(pdf.read_bytes() + b"\n")
    assert status(id) == 400
    assert "has changed since" in client.get("/document", params={"id": id, "q": "heron"}).text


def test_an_upload_says_why_it_has_no_page(client, library, finish):
    finish(client.post("/api/documents", files={"files": ("a.pdf", write_pdf(Sheet().put(60, 99, FILLER)))}))
    assert "the file was uploaded" in client.get("/document?id=a.pdf&q=keeper").text


def test_a_link_that_is_out_of_date_still_opens(client, library):
    library.add({"a": "Herons nest in the reeds."})
    for rest in (
        "at=900&until=950",
        "at=3",
        "at=9&until=2",
        "like=gone",
        "q=owl",
        "q=heron&part=7",
        "q=-heron",
    ):
        assert client.get(f"/document?id=a&{rest}").status_code == 200, rest
