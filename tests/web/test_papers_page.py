"""The list of papers and the Paper page, through the API and in the browser."""

import random

import pytest
from playwright.sync_api import expect

from wenmai import Document
from wenmai.core.document import Context
from wenmai.output.papers import citations_view

TITLES = {
    "ash": "Sediment Accretion behind Breached Sea Walls",
    "birch": "Wading Birds on <i>Restored</i> Tidal Flats",
    "cedar": "Paying Farmers for Flooded Coastal Land",
    "dogwood": "Counting Crabs along Muddy Estuary Banks",
    "elm": "Keeping Bees on the Roofs of Tall Buildings",
}
FINDING = "Sediment accretion reached nine millimetres a year behind the breach."
COMMENT = "Accretion behind a breach can reach nine millimetres a year [1]."


def paper(id, *cited):
    filler = "\n\n".join(f"Plot {n} 🌊 was walked at low tide and mapped with care." for n in range(40))
    said = {
        "ash": "Accretion behind a breach can reach nine millimetres a year"
        if id == "birch"
        else "Walls fail"
    }
    citing = " ".join(f"{said.get(other, 'Counts vary')} [{n}]." for n, other in enumerate(cited, 1))
    entries = "\n".join(
        f"[{n}] {other.title()}, A. {TITLES[other]}. Coastal Notes, 2019, 4(2): 1-9."
        for n, other in enumerate(cited, 1)
    )
    text = (
        f"{TITLES[id]}\n\nAlex {id.title()}\n\nAbstract\n\nWe study the coast for three years.\n\n"
        f"1 Introduction\n\n{filler}\n\n{FINDING if id == 'ash' else 'Storms matter less.'} {citing}\n\n"
    )
    return Document(text + (f"References\n\n{entries}\n" if cited else ""), f"a&b/{id}.txt")


@pytest.fixture
def papers(library):
    note = Document("Buy milk on the way home.", "note")
    library.add(
        [paper("cedar", "ash", "birch", "dogwood"), paper("birch", "ash", "dogwood"), paper("ash"), note]
    )


def test_papers_come_most_cited_first_and_follow_the_library(client, library, papers):
    def listed():
        return [(row["id"][4:-4], row["cited_by"]) for row in client.get("/api/papers").json()["papers"]]

    assert listed() == [("ash", 2), ("birch", 1), ("cedar", 0)]
    (work,) = client.get("/api/papers/missing").json()["works"]
    assert (work["title"], len(work["cited_by"])) == (TITLES["dogwood"], 2)
    assert len(client.get("/api/papers/graph").json()["graph"]["links"]) == 3
    library.remove("a&b/cedar.txt")
    assert listed() == [("ash", 1), ("birch", 0)]


def test_a_paper_agrees_with_the_library(client, library, papers):
    found = client.get("/api/paper", params={"id": "a&b/ash.txt", "n": 1}).json()
    assert found["impact"]["summary"] == next(library.impact("a&b/ash.txt", sentences=1)).summary == FINDING
    assert len(found["paper"]["contexts"]) == 2
    for said in found["paper"]["contexts"]:
        assert library.get(said["citing"]).text[said["start"] : said["end"]] == said["text"]
    assert "not read as a paper" in client.get("/api/paper?id=note").json()["detail"]
    assert client.get("/paper?id=nothing").status_code == 404
    assert "/paper?" not in client.get("/document?id=note").text


def test_a_graph_keeps_connected_papers_together_and_counts_those_left_out(library, papers):
    library.add([paper("elm", "dogwood"), paper("dogwood")])
    library.remove("a&b/cedar.txt", "a&b/birch.txt")
    library.add([paper("cedar", "ash", "birch"), paper("birch", "ash")])
    network = library.network()
    assert [id[4:-4] for id in network.core(9).ids] == ["ash", "birch", "cedar", "dogwood", "elm"]
    assert network.core(2).left_out == 3
    assert network.around("a&b/ash.txt", 1).ids == ("a&b/ash.txt", "a&b/birch.txt")


def test_comments_that_came_with_a_paper_have_no_link(client, library):
    library.add(Document(FINDING, "given", contexts=(Context("elsewhere", COMMENT),)))
    shown = client.get("/paper?id=given").text
    assert COMMENT in shown
    assert "id=elsewhere" not in shown


@pytest.mark.parametrize(
    ("view", "words"), [("held", "还没有论文"), ("missing", "没有未收录"), ("graph", "还没有引用关系")]
)
def test_an_empty_library(client, view, words):
    assert words in client.get(f"/papers?view={view}&lang=zh").text


def test_from_the_list_to_a_comment_in_its_place(page, papers):
    page.goto("/papers")
    page.get_by_role("link", name=TITLES["ash"]).click()
    expect(page.locator("#abstract")).to_contain_text("We study the coast")
    expect(page.locator("#impact")).to_contain_text(FINDING)
    expect(page.locator("#cited-by a")).to_have_text([TITLES["birch"], TITLES["cedar"]])
    expect(page.locator("#graph .resting .head")).to_have_count(3)
    page.locator("#graph .node").first.click()
    expect(page.locator("#graph .lit .head")).to_have_count(2)
    page.locator("#comments .comment", has_text=COMMENT).get_by_role("link").click()
    expect(page.locator(".sought").first).to_be_in_viewport()
    assert "".join(page.locator(".sought").all_text_contents()) == COMMENT
    page.get_by_role("link", name="Citations and impact").click()
    expect(page.locator("h1")).to_have_text(TITLES["birch"])
    page.locator("#references a").click()
    expect(page.locator("h1")).to_have_text(TITLES["ash"])


def test_missing_works_and_an_uncited_paper_in_a_narrow_window(page, papers):
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto("/papers")
    page.get_by_role("link", name="Cited but not held").click()
    expect(page.locator(".works h2")).to_have_text(TITLES["dogwood"])
    page.get_by_role("link", name="Citation graph").click()
    expect(page.locator(".graph .resting .head")).to_have_count(3)
    page.get_by_role("button", name=TITLES["cedar"]).click()
    page.get_by_role("link", name=TITLES["cedar"]).click()
    expect(page.locator("#impact")).to_contain_text("No paper in the library cites this one")
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


# For each arrow, the papers at its tail and at its head, by where it is drawn.
ARROWS = """(layer) => [...document.querySelectorAll(`${layer} g`)].map(({ children: [line, head] }) => {
    const at = ({ x, y }) => [...document.querySelectorAll(".node")].find((node) =>
        Math.abs(x - node.offsetLeft - node.offsetWidth / 2) <= node.offsetWidth / 2 &&
        Math.abs(y - node.offsetTop - node.offsetHeight / 2) <= node.offsetHeight / 2 + 5);
    const box = head.getBBox(), tip = { x: box.x + box.width / 2, y: box.y + box.height / 2 };
    const ends = [line.getPointAtLength(0), tip];
    return ends.map((end) => at(end)?.querySelector(".who span").textContent).join(">");
}).sort()"""


def test_each_arrow_runs_from_the_citing_paper_up_to_the_cited_one(page, library, papers):
    library.correct("a&b/cedar.txt", year=2021)
    page.goto("/papers?view=graph")
    expect(page.locator(".resting .head")).to_have_count(3)
    expect(page.locator(".period > b")).to_have_text(["2019", "2021"])
    expect(page.locator(".estimated .who span")).to_have_text(["Ash", "Birch"])
    wanted = ["Birch>Ash", "Cedar>Ash", "Cedar>Birch"]
    assert page.evaluate(ARROWS, ".resting") == wanted
    page.set_viewport_size({"width": 360, "height": 700})
    page.wait_for_function(f"() => ({ARROWS})('.resting').join() === '{','.join(wanted)}'")


def test_the_graph_by_keyboard(page, papers):
    page.goto("/papers?view=graph")
    expect(page.locator(".resting .head")).to_have_count(3)
    page.get_by_role("link", name="Citation graph").focus()
    page.keyboard.press("Tab")
    expect(page.locator(".about h3")).to_have_text(TITLES["ash"])
    page.keyboard.press("ArrowDown")
    expect(page.locator(".about h3")).to_have_text(TITLES["birch"])
    expect(page.locator(".about h4")).to_have_text(["Cites · 1", "Cited by · 1"])
    assert page.evaluate(ARROWS, ".lit") == ["Birch>Ash", "Cedar>Birch"]
    for key in ("Tab", "Tab", "Tab", "Tab", "Enter"):  # the title, Clear, what it cites, what cites it
        page.keyboard.press(key)
    expect(page.locator(".node", has_text="Cedar")).to_be_focused()
    page.keyboard.press("Escape")
    expect(page.locator(".lit .head")).to_have_count(0)
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_have_text(TITLES["cedar"])


def citing_ash(count):
    """Each says something of its own about ash and the missing dogwood; the last two say the same."""
    words = random.Random(0)

    def made_up(count):
        return " ".join("".join(words.choices("aeioubdgklmnprst", k=7)) for _ in range(count))

    said = [made_up(8).capitalize() for _ in range(count - 1)]
    entries = paper("elm", "ash", "dogwood").text.partition("References")[2]
    for n, comment in enumerate([*said, said[-1]]):
        text = (
            f"{made_up(5).title()}\n\nAlex Elm\n\nAbstract\n\nWe study {made_up(60)}.\n\n1 Introduction\n\n"
        )
        yield Document(f"{text}{comment} [1]. We saw {made_up(8)} [2].\n\nReferences{entries}", f"citing {n}")


def test_a_count_of_comments_leads_to_them_all(page, library):
    library.add([paper("ash"), *citing_ash(12)])
    view = citations_view(None, shown=None, neighbours=False)
    assert any("Near-repeats left out: 1;" in line for line in view.readable(library.citations()))
    page.goto("/papers?view=missing")
    page.get_by_text("12 comments").click()
    expect(page.locator(".comment:visible")).to_have_count(12)
    page.goto("/papers")
    page.locator("a[href$='#all-comments']", has_text="12").click()
    expect(page.locator("#comments .comment:visible")).to_have_count(12)


def test_a_large_graph_draws_the_arrows_of_the_paper_that_is_found(page, library):
    library.add([paper("ash"), *citing_ash(70)])
    page.goto("/papers?view=graph")
    expect(page.locator(".node[tabindex='0']")).to_have_count(1)
    expect(page.locator(".node")).to_have_count(71)
    expect(page.locator(".timeline .head")).to_have_count(0)
    page.get_by_label("Find a title or author").fill("SEDIMENT ash")
    expect(page.locator(".graph [role=status]")).to_have_text("1 paper")
    page.keyboard.press("Enter")
    expect(page.locator(".lit .cited-by")).to_have_count(70)
    page.get_by_label("Arrows").select_option("all")
    expect(page.locator(".resting .head")).to_have_count(70)


def test_papers_are_searched_by_author_and_year(page, library, papers):
    library.correct("a&b/birch.txt", year=2020)
    page.goto("/search?q=作者:Alex&field=year&value=2020&lang=zh")
    expect(page.locator("main a[href^='/document']").first).to_contain_text("birch.txt")
    expect(page.locator("main")).not_to_contain_text("cedar.txt")
    expect(page.locator("select[name=field] option[value=year]")).to_have_text("年份")


def test_copies_are_listed_once_and_each_has_its_page(client, library, papers):
    before = client.get("/api/papers/graph").json()["graph"]
    library.add([Document(paper("ash").text, "a second copy of ash"), paper("birch", "ash", "dogwood")])
    # Only this copy of cedar cites elm, so the sentence is not in the copy that stands for the work.
    library.add([Document(paper("cedar", "elm").text, "cedar's draft")])
    listed = client.get("/api/papers").json()["papers"]
    assert [(row["cited_by"], row["copies"]) for row in listed] == [(2, 2), (1, 1), (0, 2)]
    assert client.get("/api/papers/graph").json()["graph"] == before
    assert "2 copies, counted as one" in client.get("/papers").text
    assert "/document?id=cedar" in client.get("/papers?view=missing").text
    copy = client.get("/api/paper", params={"id": "a second copy of ash"}).json()
    assert [citing for citing, cited in copy["graph"]["links"] if cited == "a second copy of ash"] == copy[
        "paper"
    ]["cited_by"]
    shown = client.get("/paper", params={"id": "a second copy of ash"}).text
    assert COMMENT in shown
    assert "Other copies of this paper" in shown


def test_a_paper_is_corrected_on_its_page_and_the_correction_undone(page, library, papers):
    page.goto("/paper?id=a%26b/ash.txt")
    page.get_by_text("Correct the title").click()
    page.get_by_label("Title", exact=True).fill("Keeping <b>Goats</b> on Steep Hills")
    page.get_by_label("Authors").fill("Gil Goat; Hal Hill")
    page.get_by_role("button", name="Save").click()
    expect(page.locator("h1")).to_have_text("Keeping <b>Goats</b> on Steep Hills")
    expect(page.locator("#cited-by .badge")).to_have_text("0")
    stored = library.correct("a&b/ash.txt")
    assert (stored.authors, stored.corrected) == (("Gil Goat", "Hal Hill"), ("title", "authors"))
    page.get_by_text("Correct the title").click()
    page.get_by_role("button", name="Undo").click()
    expect(page.locator("h1")).to_have_text(TITLES["ash"])
    expect(page.locator("#cited-by .badge")).to_have_text("2")


def test_a_bad_correction_is_refused(client, papers):
    refused = client.post("/api/paper/correction", json={"id": "a&b/ash.txt", "year": 19})
    assert refused.json()["code"] == "library.bad_year"
    assert client.post("/api/paper/correction", json={"id": "elm", "year": 2019}).status_code == 404
