import csv
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from playwright.sync_api import expect
from samples import EXAMPLES
from web.browsers import needs_chromium

import wenmai
from wenmai.summaries.summarizer import METHODS
from wenmai.web.pages.document.analysis import KEYWORDS, Subject, analyze, find_similar
from wenmai.web.pages.document.finding import Link
from wenmai.web.pages.document.layout import PART_CHARACTERS, lay_out

TEXT = (EXAMPLES / "zh/湿地与候鸟.txt").read_text(encoding="utf-8").replace("河口", "𠮷😀河口")


@pytest.mark.parametrize("method", METHODS)
def test_the_analysis_is_the_librarys_own(library, method):
    for document in wenmai.read(EXAMPLES / "en", EXAMPLES / "zh"):
        for n in (None, 1, 4):
            analysis = analyze(Subject(library.path, text=document.text), n, method)
            assert analysis.sentences == wenmai.summarize(document.text, n, method=method).sentences
            assert analysis.keywords == wenmai.extract_keywords(document.text, KEYWORDS).keywords


def test_the_pieces_give_back_the_text_the_summary_and_the_keywords(library):
    words = ["湿地", "候鸟", "保护区", "😀", "salt marsh ", "heron ", "。", ". ", "\n", "\n\n", "<b>"]

    @settings(max_examples=60)
    @given(st.lists(st.sampled_from(words), min_size=1, max_size=60).map("".join).filter(str.strip))
    def check(text):
        sheet = lay_out(Subject(library.path, text=text), 2, "default", None, Link())
        runs = [run for paragraph in sheet.paragraphs for run in paragraph.runs]
        pieces = [piece for run in runs for piece in run.pieces]
        assert "".join("".join(piece.text for piece in pieces).split()) == "".join(text.split())
        marked = ["".join(piece.text for piece in run.pieces) for run in runs if run.sentence is not None]
        assert marked == [sentence.text for sentence in sheet.analysis.sentences]
        for place, keyword in enumerate(sheet.analysis.keywords):
            assert sum(place in piece.begins for piece in pieces) == len(keyword.spans)
            lit = "".join(piece.text for piece in pieces if place in piece.keywords)
            assert lit == "".join(text[start:end] for start, end in keyword.spans)

    check()


def test_links_count_the_sentences_that_hold_both_keywords(library):
    analysis = analyze(Subject(library.path, text=TEXT), None, "default")
    sentences = wenmai.summarize(TEXT, all_sentences=True).sentences
    holding = [
        {one.index for one in sentences for span in keyword.spans if one.start <= span.start < one.end}
        for keyword in analysis.keywords
    ]
    shared = {(a, b): len(holding[a] & holding[b]) for b in range(len(holding)) for a in range(b)}
    assert (
        {(link.a, link.b): link.sentences for link in analysis.links}
        == {pair: count for pair, count in shared.items() if count}
        != {}
    )


def test_the_api_analyses_stored_and_given_text_alike(client, library):
    library.add(wenmai.Document(TEXT, id="a"))
    stored = client.get("/api/analysis?id=a&n=2").json()
    assert client.post("/api/analysis?n=2", json={"text": TEXT}).json() == stored | {"id": ""}
    assert [TEXT[one["start"] : one["end"]] for one in stored["sentences"]] == [
        one.text for one in wenmai.summarize(TEXT, 2).sentences
    ]
    assert client.post("/api/search", json={"text": TEXT}).json()["hits"][0]["id"] == "a"
    assert client.post("/api/analysis", json={"text": " "}).status_code == 400
    assert client.get("/api/analysis?id=a&method=nonsense").status_code == 400
    assert client.post("/document", data={"text": "。"}).status_code == 200
    for path in ("/document?id=b", "/document?pasted=b"):
        assert client.get(path).status_code == 404


def test_the_slider_the_method_the_keywords_and_the_graph(page, library):
    library.add(wenmai.Document(TEXT, id="a"))
    library.index(EXAMPLES / "zh/城市湿地公园.txt")

    def shows(n, method):
        wanted = [one.text for one in wenmai.summarize(TEXT, n, method=method).sentences]
        expect(page.locator("#text mark")).to_have_text(wanted)
        expect(page.locator("#summary li")).to_have_text(wanted)

    page.goto("/document?id=a")
    shows(3, "default")
    page.get_by_role("button", name="候鸟").click()
    page.get_by_role("slider").press("ArrowRight")
    shows(4, "default")
    page.get_by_label("Method").select_option("lead")
    shows(4, "lead")
    expect(page.locator("#text .lit")).to_have_text(["候鸟"] * TEXT.count("候鸟"))
    page.reload()
    shows(4, "lead")

    page.locator("#graph g", has_text="滩涂").click()
    expect(page.locator("#text .lit")).to_have_text(["滩涂"] * TEXT.count("滩涂"))
    page.keyboard.press("Escape")
    expect(page.locator(".lit")).to_have_count(0)
    page.locator("#similar a").first.click()
    expect(page.get_by_role("heading", level=1)).to_have_text("城市湿地公园的三本账")


def test_pasted_text_gets_the_same_and_is_not_stored(page, library):
    library.index(EXAMPLES / "zh/城市湿地公园.txt")
    page.goto("/document")
    page.get_by_label("Text").fill(TEXT)
    page.get_by_role("button", name="Summarise").click()
    expect(page.locator("#text mark")).to_have_text([one.text for one in wenmai.summarize(TEXT).sentences])
    page.get_by_role("slider").press("Home")
    expect(page.locator("#text mark")).to_have_count(1)
    expect(page.locator("#similar a")).to_have_count(1)
    assert len(library) == 1


def test_a_book_is_shown_in_parts_that_search_and_keywords_lead_to(page, library):
    filler = "The lighthouse keeper counted the ships. " * 50
    chapters = [filler] * (PART_CHARACTERS // len(filler) + 2)
    library.add(
        wenmai.Document("\n\n".join([*chapters, "A zeppelin passed the lighthouse keeper."]), id="book")
    )
    page.goto("/search?q=zeppelin")
    page.get_by_role("link", name="book").click()
    expect(page.get_by_text("Part 2 of 2")).to_be_visible()
    assert "".join(page.locator(".sought").all_text_contents()) == "A zeppelin passed the lighthouse keeper."
    expect(page.locator("#text .current")).to_be_in_viewport()
    page.get_by_role("button", name="lighthouse keeper").click()
    page.get_by_role("button", name="Previous").click()
    expect(page.get_by_text("Part 1 of 2")).to_be_visible()
    expect(page.locator("#text .current")).to_be_in_viewport()


def test_another_length_does_not_analyse_the_text_again(library, monkeypatch):
    subject = Subject(library.path, text=TEXT + "滑块")
    analyze(subject, 2, "default")
    monkeypatch.setattr("wenmai.text.outline.Batch", lambda *_: pytest.fail("analysed again"))
    assert len(analyze(subject, 4, "default").sentences) == 4


def test_a_pasted_text_may_be_the_name_of_a_file(library):
    subject = Subject(library.path, text=str(EXAMPLES))
    assert analyze(subject, 1, "default").summary in subject.text
    assert find_similar(subject).query


@pytest.fixture
def reader(page, library):
    """The page of one document, whose clipboard is `window.copied`."""
    library.add(wenmai.Document(TEXT, id="a"))
    page.add_init_script(
        "if (isSecureContext) navigator.clipboard.writeText = async (text) => { window.copied = text; }"
    )
    page.goto("/document?id=a")
    return page


def copied(page):
    expect(page.locator("#notices")).to_contain_text("copied")
    return page.evaluate("window.copied")


def test_copy_and_download_wait_for_an_update(reader):
    held = []
    reader.route("**/document?*n=4*", lambda route: held.append(route))
    with reader.expect_request("**/document?*n=4*"):
        reader.get_by_role("slider").press("ArrowRight")
    reader.get_by_label("Copy the summary").click()
    reader.get_by_label("Download the summary").click()
    assert reader.evaluate("window.copied") is None
    with reader.expect_download() as download:
        held[0].continue_()
    assert copied(reader) == wenmai.summarize(TEXT, 4).summary
    assert download.value.path().read_text(encoding="utf-8") == copied(reader) + "\n"
    assert download.value.suggested_filename == "a - Summary.txt"


def test_a_failed_update_puts_the_controls_back(reader):
    reader.route("**/document?*n=4*", lambda route: route.fulfill(status=503, json={"detail": "Busy."}))
    reader.get_by_role("slider").press("ArrowRight")
    expect(reader.locator("#notices")).to_have_text("Busy.")
    expect(reader.locator("output")).to_have_text("3 sentences")
    expect(reader.get_by_role("slider")).to_have_value("3")
    reader.get_by_label("Copy the summary").click()
    assert copied(reader) == wenmai.summarize(TEXT, 3).summary


def test_keywords_are_copied_and_downloaded(reader):
    wanted = [keyword.text for keyword in wenmai.extract_keywords(TEXT, KEYWORDS).keywords]
    reader.get_by_label("Copy the keywords").click()
    assert copied(reader).split("\n") == wanted
    with reader.expect_download() as download:
        reader.get_by_label("Download the keywords").click()
    rows = csv.DictReader(download.value.path().read_text(encoding="utf-8-sig").splitlines())
    assert [row["keyword"] for row in rows] == wanted


def test_a_long_summary_is_whole_on_screen_and_clear_of_the_keywords_in_print(reader):
    reader.goto("/document?id=a&n=20")
    assert reader.locator("#summary").evaluate("box => box.scrollHeight <= box.clientHeight + 1")
    needs_chromium("emulate print")
    reader.emulate_media(media="print")
    for width in (700, 1280):
        reader.set_viewport_size({"width": width, "height": 900})
        boxes = [reader.locator(part).bounding_box() for part in ("#summary", "#keywords", "#text")]
        assert all(above["y"] + above["height"] <= below["y"] for above, below in pairwise(boxes))


def test_remove_asks_first_and_leads_to_the_library(reader, library):
    library.add({"b": "Herons nest in the reeds."})
    reader.get_by_role("button", name="Remove").click()
    reader.get_by_role("button", name="Cancel").click()
    expect(reader.get_by_role("dialog")).to_have_count(0)
    assert "a" in library
    reader.get_by_role("button", name="Remove").click()
    reader.get_by_role("dialog").get_by_role("button", name="Remove").click()
    reader.wait_for_url("/")
    assert library.ids() == ["b"]
