"""The similarity workbench, through the API and in the browser."""

import csv
import io
import re

import pytest
from playwright.sync_api import expect
from web.browsers import needs_chromium
from zipping import zipped

import wenmai
from wenmai import Analyzer, Document
from wenmai.core import limits

LINES = [
    "果园/n 的/u 苹果/n 今年/t 丰收/v 了/u ，/w 果农/n 很/d 高兴/a 。/w",
    "今年/t 的/u 苹果/n 价格/n 下降/v 了/u ，/w 果农/n 担心/v 。/w",
    "",
    "球队/n 今年/t 的/u 比赛/n 赢/v 了/u ，/w 球迷/n 很/d 高兴/a 。/w",
    "球迷/n 今年/t 担心/v 球队/n 的/u 比赛/n 门票/n 价格/n 。/w",
    "图书馆/n 今年/t 新/a 买/v 了/u 地图/n 。/w",
]
STOPS = ["的", "了", "很", "，", "。"]
CORPUS, STOP_LIST = "\r\n".join(LINES).encode("gbk"), "\r\n".join(STOPS).encode("gbk")
API = "/api/similarity"


@pytest.fixture
def open_corpus(client, finish):
    def opened(corpus=CORPUS, stop_list=STOP_LIST, **fields):
        files = [("files", ("语料.txt", corpus))]
        files += [("stop_list", ("stop.txt", stop_list))] if stop_list is not None else []
        return finish(client.post(f"{API}/corpora", files=files, data=fields))

    return opened


@pytest.fixture
def key(open_corpus):
    return open_corpus()["details"]["key"]


@pytest.fixture
def score(client, finish):
    def scored(key, **options):
        return finish(client.post(f"{API}/corpora/{key}/pairs", json=options))["details"]["key"]

    return scored


@pytest.fixture
def download(client, finish):
    def fetched(path):
        return client.get(f"{API}/files/{finish(client.post(f'{API}/{path}'))['id']}")

    return fetched


def test_a_zip_opens_as_a_corpus(client, open_corpus):
    key = open_corpus(zipped({"a.txt": "Owls hunt.", "b.txt": "Eels swim."}))["details"]["key"]
    rows = client.get(f"{API}/corpora/{key}/corpus").json()["rows"]
    assert [row["id"] for row in rows] == ["语料.txt/a.txt:1", "语料.txt/b.txt:1"]


def test_each_stage_of_a_tagged_gbk_corpus(client, key, download):
    def rows(listing, **query):
        return client.get(f"{API}/corpora/{key}/{listing}", params=query).json()["rows"]

    figures = client.get(f"{API}/corpora/{key}").json()
    assert (figures["documents"], figures["segmented"], figures["stop_words_removed"]) == (5, True, 18)
    assert [row["id"] for row in rows("corpus")] == ["1", "2", "4", "5", "6"]
    assert rows("corpus")[0]["words"] == ["果园", "苹果", "今年", "丰收", "果农", "高兴"]
    assert [row["word"] for row in rows("once", offset=1, limit=2)] == ["丰收", "下降"]
    assert rows("rest")[0] == {"word": "今年", "documents": 5, "count": 5, "written": "今年"}
    assert rows("selected")[0]["words"] == ["苹果", "果农", "高兴"]
    assert rows("selected", min_df=5, max_df=5)[0]["words"] == ["今年"]
    assert rows("vectors")[0]["weights"] == pytest.approx(dict.fromkeys(["苹果", "果农", "高兴"], 3**-0.5))
    assert [row["document"] for row in rows("index", limit=2)] == ["1", "2"]
    file = download(f"corpora/{key}/selected/file?format=text")
    assert file.text.split("\n")[:3] == ["苹果 果农 高兴", "苹果 价格 果农 担心", ""]
    assert file.headers["content-disposition"] == 'attachment; filename="selected.txt"'
    assert client.get(file.url).status_code == 404


def test_pairs_are_sorted_exported_and_read(client, key, score, download):
    analyzer = Analyzer(stopwords=STOPS, segmented=True)
    expected = list(wenmai.similar(LINES, None, classic=True, analyzer=analyzer))
    table = score(key)
    rows = client.get(f"{API}/pairs/{table}?sort=a&descending=false").json()["rows"]
    assert [wenmai.Pair(row["a"], row["b"], row["score"]) for row in rows] == expected
    exported = download(f"pairs/{table}/file?sort=a&descending=false").content.decode("utf-8-sig")
    assert list(csv.DictReader(io.StringIO(exported))) == [
        {k: str(v) for k, v in row.items()} for row in rows
    ]
    assert download(f"pairs/{table}/file?format=xlsx").content.startswith(b"PK")
    assert "<svg" in download(f"pairs/{table}/file?format=heatmap").text
    pair = client.get(f"{API}/pairs/{table}/{rows[0]['number']}").json()
    assert [pair["b"]["text"][start:end] for start, end in pair["b"]["shared"]] == ["苹果", "果农"]
    assert client.get(f"{API}/pairs/{table}/99").status_code == 404


def test_a_full_table_says_so_and_offers_every_pair(app, client, key, score, download, monkeypatch):
    monkeypatch.setattr(limits, "TABLE_PAIRS", 2)
    monkeypatch.setattr("wenmai.web.jobs.Job.run", lambda job, function, *args, **_: function(*args))
    table = score(key)
    assert "4 pairs were found" in client.get(f"/similarity/pairs/{table}").text
    lines = download(f"pairs/{table}/every?format=pairs").text.splitlines()
    assert [line.split()[0] for line in lines] == ["1:2", "1:4", "2:5", "4:5"]
    monkeypatch.setattr(limits, "DOWNLOADED_PAIRS", 3)
    assert client.post(f"{API}/pairs/{table}/every").status_code == 413


def test_a_stop_list_may_be_a_table(client, finish):
    files = [("files", ("a.txt", CORPUS)), ("stop_list", ("stop.CSV", "word,note\n的,x\n了,y\n".encode()))]
    key = finish(client.post(f"{API}/corpora", files=files))["details"]["key"]
    assert client.get(f"{API}/corpora/{key}").json()["stop_words_removed"] == 16  # half are punctuation


def test_bad_input_is_explained(client, open_corpus, key):
    assert client.post(f"{API}/corpora", data={"source": "files"}).status_code == 400
    assert "only one document" in open_corpus(lines="false")["error"]
    assert open_corpus(b"")["error"].startswith("语料.txt: ")
    assert open_corpus(stop_list=bytes(range(256)) * 4)["error"].startswith("stop.txt: ")
    assert client.post(f"{API}/corpora/{key}/pairs", json={"measure": "embedding"}).status_code == 422
    refused = client.post(f"{API}/corpora/{key}/pairs", json={"min_df": 9})
    assert refused.status_code == 400
    assert "Widen the bounds" in refused.json()["detail"]
    assert client.get("/similarity/corpora/gone").status_code == 404


@pytest.mark.parametrize("lang", ["en", "zh"])
def test_every_view_renders_even_if_selection_leaves_nothing(client, open_corpus, key, score, lang):
    two = open_corpus(b"owls hunt mice\nowls hunt voles", None)["details"]["key"]
    stages = ("corpus", "once", "rest", "selected", "vectors", "pairs")
    paths = [
        f"corpora/{each}?stage={stage}&page={n}" for each in (key, two) for stage in stages for n in (1, 9)
    ]
    for table in (
        score(two, classic=False),
        score(key, measure="bm25", classic=True),
        score(key, measure="edit"),
    ):
        paths += [f"pairs/{table}?view=table", f"pairs/{table}?view=map", f"pairs/{table}/1?"]
    paths.append(f"pairs/{score(key, min_score=5)}?view=map")
    for path in paths:
        assert client.get(f"/similarity/{path}&lang={lang}").status_code == 200, path
    assert "Selection leaves no word" in client.get(f"/similarity/corpora/{two}?stage=vectors&lang=en").text


def test_tagged_and_plain_files_are_each_cut_in_their_own_way(client, finish):
    tagged = ("tagged.txt", "北京大学生/n 喜欢/v 的/u 苹果/n 。/w".encode())
    plain = ("plain.txt", "果农喜欢苹果。".encode())

    def words(*files, **fields):
        job = finish(client.post(f"{API}/corpora", files=[("files", file) for file in files], data=fields))
        rows = client.get(f"{API}/corpora/{job['details']['key']}/corpus").json()["rows"]
        return [row["words"] for row in rows]

    own, cut = ["北京大学生", "喜欢", "苹果"], ["果农", "喜欢", "苹果"]
    assert words(tagged, tagged, plain) == [own, own, cut]
    assert words(tagged, plain, plain) == [own, cut, cut]
    assert words(tagged, plain, segmented="false")[0] == ["北京", "大学生", "喜欢", "苹果"]


ON_ONE_SUBJECT = [
    f"Parsers tag words in a corpus {rest}." for rest in ("of news", "of old news", "of law", "today")
]


def test_bm25_lists_the_pairs_of_texts_on_one_subject(client, finish, library, score):
    library.add([*ON_ONE_SUBJECT, "湿地候鸟。", "湿地保护。"])
    key = finish(client.post(f"{API}/corpora", data={"source": "library"}))["details"]["key"]
    rows = client.get(f"{API}/pairs/{score(key, measure='bm25')}").json()["rows"]
    expected = sorted(wenmai.similar(list(library), None, measure="bm25"), key=lambda pair: -pair.score)
    assert len(rows) == 7
    assert [(row["a"], row["b"], row["score"]) for row in rows] == [(p.a, p.b, p.score) for p in expected]


def test_choosing_bm25_chooses_the_weights_that_suit_it(page, library):
    library.add(ON_ONE_SUBJECT)
    page.goto("/similarity")
    page.get_by_label("The library’s 4 documents").check()
    page.get_by_role("button", name="Open the corpus").click()
    page.get_by_role("link", name="Compare").click()
    page.wait_for_url(re.compile("stage=pairs"))
    for measure, classic in (("bm25", "false"), ("cosine", "true"), ("bm25", "false")):
        page.get_by_label("Measure").select_option(measure)
        expect(page.get_by_label("Words and weights")).to_have_value(classic)
    page.get_by_role("button", name="Score the pairs").click()
    expect(page.locator("#scored-heading")).to_have_text("6 pairs · BM25")


def test_from_files_to_an_export(page):
    page.goto("/similarity")
    page.get_by_role("button", name="Open the corpus").click()
    expect(page.locator("#notices")).to_contain_text("Choose the corpus")
    for zone, name, content in (("corpus", "语料.txt", CORPUS), ("stop-list", "stop.txt", STOP_LIST)):
        file = {"name": name, "mimeType": "text/plain", "buffer": content}
        page.locator(f"#{zone} input").first.set_input_files(file)
    page.get_by_role("button", name="Open the corpus").click()
    expect(page.locator(".page-heading")).to_contain_text("5 documents")
    for stage, shown in {
        "Remove stop words": "果园 苹果 今年 丰收",
        "Words in one document": "果园",
        "The other words": "今年",
        "Select": "苹果 果农 高兴",
        "Weigh": "苹果 0.577",
    }.items():
        page.get_by_role("link", name=stage, exact=True).click()
        expect(page.locator(".stages [aria-current]")).to_contain_text(stage)
        expect(page.locator("tbody tr").first).to_contain_text(shown)
        with page.expect_download() as saved:
            page.get_by_role("button", name="CSV").first.click()
        assert shown.split()[0] in saved.value.path().read_text(encoding="utf-8")
    page.get_by_role("link", name="Compare").click()
    page.get_by_label("Measure").select_option("bm25")
    page.get_by_label("Words and weights").select_option("true")
    page.get_by_role("button", name="Score the pairs").click()
    expect(page.locator("#scored-heading")).to_have_text("8 pairs · BM25")
    page.wait_for_load_state()  # before its script has run, a heading is a plain link
    page.get_by_role("link", name="Document A").press("Enter")
    needs_chromium("keep the focus in this window")
    expect(page.locator("[aria-sort=ascending] a")).to_be_focused()
    with page.expect_download() as saved:
        page.get_by_role("button", name="TXT").click()
    assert saved.value.path().read_text().startswith("1:2 ")
    page.locator("tbody .named").first.click()
    expect(page.locator("dialog mark")).to_have_text(["苹果", "果农"] * 2)
    expect(page.locator("dialog .text").first).to_contain_text("果园 的 苹果")
    page.keyboard.press("Escape")
    expect(page.locator("tbody a").first).to_be_focused()
    page.get_by_role("link", name="Heat map").click()
    page.locator(".heat-map a").last.click()
    expect(page.locator("dialog h2")).to_have_text(["Document A 5", "Document B 4"])


def test_the_librarys_documents_stay_text_in_a_narrow_window(page, library):
    texts = [f"<img src=x onerror=alert(1)> Owls hunt {'mice' if n % 2 else 'voles'} {n}." for n in range(9)]
    library.add([Document(text, f"<b>{n}</b>") for n, text in enumerate(texts)])
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto("/similarity")
    page.get_by_label("The library’s 9 documents").check()
    page.get_by_role("button", name="Open the corpus").click()
    page.get_by_role("link", name="Select", exact=True).click()
    page.get_by_label("In at most").fill("9")
    page.get_by_role("button", name="Apply").click()
    expect(page.locator("tbody tr").first).to_contain_text("owl")
    page.get_by_role("link", name="Compare").click()
    page.get_by_label("Measure").select_option("jaccard")
    page.get_by_role("button", name="Score the pairs").click()
    page.get_by_role("link", name="Next").click()
    expect(page.locator("tbody a")).to_have_text([str(number) for number in range(26, 37)])
    expect(page).to_have_url(re.compile("page=2"))
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    page.get_by_role("link", name="Pair 26").press("Enter")
    expect(page.locator("dialog .text").first).to_contain_text("<img src=x onerror=alert(1)>")
    expect(page.locator("dialog h2").first).to_contain_text("<b>")


def choose(page, name, content, zone="corpus"):
    file = {"name": name, "mimeType": "text/plain", "buffer": content}
    page.locator(f"#{zone} input").first.set_input_files(file)


def open_library(page, stage):
    page.goto("/similarity")
    page.get_by_label("The library’s").check()
    page.get_by_role("button", name="Open the corpus").click()
    visit(page, stage)


def visit(page, stage):
    page.get_by_role("link", name=stage, exact=True).click()
    expect(page.locator(".stages [aria-current]")).to_contain_text(stage)
    page.wait_for_load_state()


def score_on_page(page):
    before = page.url
    page.get_by_role("button", name="Score the pairs").click()
    page.wait_for_url(lambda url: url != before)


@pytest.mark.parametrize(
    "options",
    [
        {"classic": True},
        *({"classic": False, "measure": name} for name in ("cosine", "bm25", "jaccard", "dice", "pivoted")),
    ],
)
def test_a_pairs_shares_are_those_of_compare(client, open_corpus, score, options):
    texts = ["小孩在湿地看候鸟，候鸟很多。", "孩子们在湿地喂候鸟。", "湿地需要保护。", "Rye grows."]
    table = score(open_corpus("\n".join(texts).encode(), None)["details"]["key"], **options)
    rows = client.get(f"{API}/pairs/{table}").json()["rows"]
    number = next(row["number"] for row in rows if (row["a"], row["b"]) == ("1", "2"))
    pair = client.get(f"{API}/pairs/{table}/{number}").json()
    expected = next(wenmai.compare_each([texts[:2], texts[2:]], **options))
    assert pair["words"] == [term.text for term in expected.terms]
    assert pair["shares"] == pytest.approx([term.score / expected.score for term in expected.terms])
    assert sum(pair["shares"]) == pytest.approx(1, abs=1e-4)
    for side in (pair["a"], pair["b"]):
        assert [side["text"][slice(*span)] for span in side["shared"]] == [
            pair["words"][n] for n in side["words"]
        ]
        assert set(side["words"]) == set(range(len(pair["words"])))


def test_a_pairs_words_go_by_their_share_and_the_rest_open(page, library):
    masthead = " ".join(f"street{n}" for n in range(60))
    library.add([f"{masthead} {'owls ' * 30}", f"{masthead} {'owls ' * 20}", "owls sleep", "rye", "oats"])
    open_library(page, "Remove stop words")
    page.get_by_role("link", name="and 40 more").click()
    expect(page.locator("td.words").first).to_contain_text(masthead + " owl" * 30)
    visit(page, "Weigh")
    page.get_by_role("link", name="and 51 more").last.click()
    expect(page.locator("td.words").nth(1).locator("small")).to_have_count(61)
    visit(page, "Compare")
    score_on_page(page)
    page.get_by_role("link", name="Pair 1", exact=True).click()
    words = page.locator("dialog .badge")
    expect(words.first).to_have_text("owls 75.7%")
    marks = page.locator("dialog mark")
    for last, first in ((marks.last, marks.first), (words.first, words.nth(1))):
        expect(last).to_have_class(re.compile("part-4"))
        expect(first).to_have_class(re.compile("part-1"))
    expect(words.last).to_be_hidden()
    page.get_by_text("and 41 more · 16.6%").click()
    expect(words.last).to_be_visible()
    page.keyboard.press("Escape")
    page.get_by_label("Measure").select_option("lcs")
    score_on_page(page)
    page.get_by_role("link", name="Pair 1", exact=True).click()
    expect(page.locator("dialog")).to_contain_text("no sum over words")
    expect(words.first).to_have_text("street0")


def test_a_table_with_two_text_columns_asks_which(page):
    rows = "".join(f"Where do the {n} owls hunt?,They hunt over {n} wet fields.\n" for n in range(3))
    page.goto("/similarity")
    choose(page, "faq.csv", f"asked,it's <b>said</b>\n{rows}".encode())
    page.get_by_role("button", name="Open the corpus").click()
    expect(page.locator("#which-column button")).to_have_text(["asked", "it's <b>said</b>"])
    page.locator("#which-column button").last.click()
    visit(page, "Remove stop words")
    expect(page.locator("td.words").first).to_contain_text("wet field")


@pytest.mark.parametrize("width", [360, 1280])
def test_a_long_path_keeps_its_files_name_in_view(page, library, width):
    folder = "archive/" + "minutes of the board/" * 8
    library.add([Document(text, f"{folder}part-{n}.txt") for n, text in enumerate(ON_ONE_SUBJECT)])
    page.set_viewport_size({"width": width, "height": 900})

    def name_is_whole():
        cell = page.locator(".named").first
        expect(cell.locator("b")).to_have_text("part-0.txt")
        name, around = cell.locator("b").bounding_box(), cell.bounding_box()
        return name["x"] + name["width"] <= around["x"] + around["width"] <= width * 0.7

    open_library(page, "Remove stop words")
    assert name_is_whole()
    visit(page, "Compare")
    score_on_page(page)
    assert name_is_whole()


def test_the_scored_table_survives_other_steps(page, key):
    page.goto(f"/similarity/corpora/{key}?stage=pairs")
    page.get_by_label("Measure").select_option("dice")
    score_on_page(page)
    page.get_by_role("link", name="Document B").click()
    expect(page).to_have_url(re.compile("sort=b"))
    visit(page, "Weigh")
    visit(page, "Compare")
    expect(page.locator("#scored-heading")).to_have_text("4 pairs · Dice")
    expect(page.locator("[aria-sort=ascending]")).to_have_text("Document B")
    expect(page.locator("#stale")).to_have_count(0)
    visit(page, "Select")
    page.get_by_label("In at most").fill("5")
    page.get_by_role("button", name="Apply").click()
    page.wait_for_url(re.compile("max_df=5"))
    visit(page, "Compare")
    expect(page.locator("#stale")).to_be_visible()
    score_on_page(page)
    expect(page.locator("#scored-heading")).to_have_text("10 pairs · Dice")
    expect(page.locator("#stale")).to_have_count(0)


def test_punctuation_is_no_word_with_ones_own_stop_list(page):
    page.goto("/similarity")
    choose(page, "语料.txt", CORPUS)
    choose(page, "stop.txt", "的\n了\n".encode(), "stop-list")
    page.get_by_role("button", name="Open the corpus").click()
    visit(page, "Remove stop words")
    expect(page.locator("td.words").first).to_have_text("果园 苹果 今年 丰收 果农 很 高兴")
