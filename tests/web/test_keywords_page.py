"""The Keywords page, through the API and in the browser."""

import pytest
from playwright.sync_api import expect

from wenmai import Document

REVIEWS = [
    ("The waiter brought cold soup.", "bad"),
    ("We had cold soup from the waiter.", "bad"),
    ("The waiter brought fresh bread.", "<i>good</i>"),
    ("We had fresh bread from the waiter.", "<i>good</i>"),
]


@pytest.fixture
def reviews(library):
    rows = [Document(text, f"r{n}", metadata={"verdict": said}) for n, (text, said) in enumerate(REVIEWS)]
    library.add([*rows, Document("The waiter is new.", "note")])


def test_an_empty_library_says_so(client):
    assert "The library is empty" in client.get("/keywords").text
    assert client.get("/api/keywords").json() == {"groups": [], "notices": []}


def test_an_unknown_field_is_refused_with_the_known_ones(client, reviews):
    refused = client.get("/api/keywords", params={"by": "stars"})
    assert refused.status_code == 400
    assert "the fields are verdict, id" in refused.json()["detail"]


def test_lists_are_found_again_only_when_the_library_changes(app, client, library, reviews, monkeypatch):
    workers, calls = type(app.state.services.workers), []
    run = workers.run
    monkeypatch.setattr(workers, "run", lambda *given: calls.append(given) or run(*given))

    def documents():
        return client.get("/api/keywords").json()["groups"][0]["documents"]

    assert (documents(), documents(), len(calls)) == (5, 5, 1)
    library.remove("note")
    assert documents() == 4


def test_choosing_a_field_lists_its_groups_and_a_keyword_leads_to_its_documents(page, reviews):
    page.goto("/")
    page.get_by_role("link", name="Keywords").click()
    expect(page.locator(".lists h2")).to_have_text(["All documents"])
    expect(page.locator(".lists a").first).to_have_text("waiter")
    page.get_by_label("Group by").select_option("verdict")
    page.get_by_role("button", name="Show keywords").click()
    expect(page.locator(".lists h2")).to_have_text(["verdict: <i>good</i>", "verdict: bad"])
    expect(page.locator(".lists tbody tr:first-child a")).to_have_text(["fresh bread", "cold soup"])
    page.locator("a.language").click()
    expect(page.locator("main .notice")).to_have_text("有 1 篇文档的 'verdict' 字段没有值，未计入")
    page.get_by_role("link", name="fresh bread").click()
    expect(page.locator("main")).to_contain_text("The waiter brought fresh bread.")
