import random

import pytest
from playwright.sync_api import expect

from wenmai import Document

SUBJECTS = {
    "marsh": "heron reed marsh tide otter mudflat saltings estuary plover eel",
    "cell": "lithium cobalt anode cathode nickel voltage furnace smelter graphite charger",
}


@pytest.fixture
def stocked(library):
    chance = random.Random(1)
    documents = [
        Document(
            f"The survey found {' '.join(chance.choices(words.split(), k=40))}.",
            id=f"{subject}-{number}",
            metadata={"year": 2010 + number},
        )
        for subject, words in SUBJECTS.items()
        for number in range(8)
    ]
    library.add([*documents, Document(documents[0].text, id="marsh-copy")])
    return library


def test_the_api_gives_the_librarys_own_hits(client, stocked):
    query = {"q": "heron", "scorer": "bm25", "field": "year", "value": ">=2013", "n": 3, "offset": 1}
    wanted = stocked.search("heron", 3, offset=1, scorer="bm25", filters={"year": ">=2013"})
    hits = client.get("/api/search", params=query).json()["hits"]
    assert [(hit["id"], hit["score"]) for hit in hits] == [(hit.id, hit.score) for hit in wanted] != []


def test_a_wrong_search_is_explained_under_the_form(client, stocked):
    for query in ("q=a&scorer=nonsense", "like=nonsense", "field=nonsense&value=1"):
        response = client.get(f"/search?{query}")
        assert response.status_code == 400
        assert 'role="alert"' in response.text
        assert "nonsense" in client.get(f"/api/search?{query}").json()["detail"]


def test_text_that_has_no_utf8_and_odd_metadata_can_be_shown(client, library):
    metadata = {"raw": b"\xff", "ratio": float("nan"), "tags": ["a", 1], "more": {"a": None}}
    library.add(Document("Herons \ud800 nest here.", id="a", title="\ud800", metadata=metadata))
    for path in ("/", "/search?q=heron", "/document?id=a", "/api/documents", "/api/search?q=heron"):
        assert client.get(path).status_code == 200, path
    assert client.get("/api/document?id=a").json()["text"] == "Herons \ud800 nest here."
    assert client.get("/api/analysis?id=a").status_code == 200


def test_hits_are_marked_by_code_point(page, library):
    library.add(Document("𠮷野家😀附近的湿地有候鸟。", id="a", title="😀𠮷湿地"))
    page.goto("/search")
    expect(page.get_by_text("Ways to search")).to_be_visible()
    page.keyboard.type("湿地")
    page.keyboard.press("Enter")
    expect(page.locator(".hit mark")).to_have_text(["湿地", "湿地"])
    assert page.url.endswith("/search?q=%E6%B9%BF%E5%9C%B0")
    page.locator(".hit h2 a").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("😀𠮷湿地")
    page.goto("/search?q=zeppelin")
    expect(page.get_by_text("Nothing matches")).to_be_visible()


def test_paging_folding_filters_scorers_topics_and_likeness(page, stocked):
    def listed():
        page.wait_for_load_state()
        return page.locator(".hit h2").all_inner_texts()

    def follow(locator):
        with page.expect_navigation():
            locator.click()

    page.goto("/search?q=survey")
    first = listed()
    follow(page.get_by_role("link", name="Next"))
    assert len({*first, *listed()}) == 16
    page.goto("/search?q=survey&like=marsh-1")
    expect(page.get_by_text("One near-duplicate")).to_be_visible()

    page.goto("/search?q=survey")
    follow(page.locator(".topics li a").nth(1))
    assert len({id.split("-")[0] for id in listed()}) == 1
    subject = listed()[0].split("-")[0]
    follow(page.get_by_role("link", name="More like this").first)
    assert listed()[0].startswith(subject)

    page.goto("/search?q=heron")
    page.get_by_text("Ranking and filters").click()
    page.get_by_label("Scorer").select_option("tfidf")
    page.get_by_label("List duplicates separately").check()
    page.get_by_label("Condition").fill("<2013")
    follow(page.get_by_role("button", name="Apply"))
    assert listed() == [hit.id for hit in stocked.search("heron year:<2013", scorer="tfidf")] != []
    follow(page.get_by_role("link", name="Remove the filter"))
    assert listed() == [hit.id for hit in stocked.search("heron", scorer="tfidf")]
    assert "marsh-copy" in listed()


def test_the_api_gives_the_librarys_own_passages(client, stocked):
    hits = client.get("/api/search?q=heron&passage_length=60&copies=true&n=4").json()["hits"]
    wanted = stocked.search("heron", 4, passage_length=60)
    assert [(h["id"], h["start"], h["text"]) for h in hits] == [(h.id, h.start, h.text) for h in wanted] != []
    for wrong in ("passages=true&scorer=bm25", "passages=true&group=true", "passage_length=0"):
        assert client.get(f"/api/search?q=heron&{wrong}").status_code in (400, 422)


def test_passages_are_a_switch_and_lead_to_their_place(page, library, tmp_path):
    path = tmp_path / "notes.md"
    sections = (f"## Week <{n}>\n\nA heron came on day {n}. {'It rained again. ' * 15}" for n in range(12))
    path.write_text("# Notes\n\n" + "\n\n".join(sections), encoding="utf-8")
    library.index(path)
    page.goto("/search?q=heron&scorer=bm25")
    page.get_by_label("Find passages").check()
    expect(page.locator(".hit")).to_have_count(10)
    with page.expect_navigation():
        page.get_by_label("Length of a passage").select_option("150")
    page.get_by_role("link", name="Next").click()
    expect(page.locator(".hit .place")).to_have_text(["Week <10>", "Week <11>"])
    hit = library.search("heron", offset=10, passage_length=150)[0]
    assert (
        page.locator(".hit h2 a")
        .first.get_attribute("href")
        .endswith(f"at={hit.start}&until={hit.end}&q=heron")
    )
    page.get_by_label("Find passages").uncheck()
    expect(page.locator(".hit")).to_have_count(1)


def test_a_mended_query_is_said_in_the_readers_language(client, stocked):
    assert client.get("/api/search?q=lithum").json()["corrected"] == "lithium"
    assert client.get("/api/search?q=lithum&correct=false").json()["total"] == 0
    assert (
        "以下是 lithium 的搜索结果" in client.get("/search?q=lithum", headers={"Accept-Language": "zh"}).text
    )


def test_synonyms_are_kept_by_the_form_and_the_api(client, stocked):
    assert "One group is saved" in client.post("/search/synonyms", data={"lines": "egret, heron"}).text
    assert "egret was also sought as heron" in client.get("/search?q=egret").text
    refused = client.post("/search/synonyms", data={"lines": "eel, <b>elver\r\notter"})
    assert (refused.status_code, "eel, &lt;b&gt;elver" in refused.text) == (400, True)
    assert client.get("/api/synonyms").json() == [{"words": ["egret", "heron"]}]
    assert client.post("/api/synonyms", json={"groups": []}).json() == stocked.synonyms() == []
