"""Each job gives the same result through Python, the command and, where it has the job, the page."""

import json
import shlex
import shutil
from pathlib import Path

import pytest
from cli.conftest import shell  # noqa: F401
from samples import EXAMPLES

import wenmai
from wenmai.cli import COMMANDS

# Both tables have the id 7, and one has a row without an id, which each face once named in its own way.
TABLES = {
    "a.csv": "id,text,label\n7,The salt marsh came back and the wading birds came with it.,coast\n"
    "8,Rye bread needs a hot oven and a long rest.,food\n,Wading birds feed on the salt marsh.,coast\n",
    "b.csv": "id,text,label\n7,The salt marsh came back and the wading birds came with it.,coast\n"
    "9,A hot oven gives rye bread its crust.,food\n",
    "alike.txt": "marsh, fen\n",
    "pairs.csv": "a,b\nowls hunt mice,an owl hunts\n",
    "marked.jsonl": json.dumps({"text": "Barn owls hunt voles. It rained.", "summary": "Owls hunt voles."}),
}
PAPERS = sorted(path.relative_to(EXAMPLES).as_posix() for path in (EXAMPLES / "papers").iterdir())
REPORT = "en/wetland-restoration.txt"


def both():
    return wenmai.read("a.csv", "b.csv")


def held():
    return wenmai.Library("held")


JOBS = {
    "text a.csv b.csv": both,
    "sentences a.csv b.csv": lambda: wenmai.list_sentences_each(both()),
    "summarize en zh -n 2": lambda: wenmai.summarize_each(wenmai.read("en", "zh"), 2),
    "summarize en --together": lambda: wenmai.summarize_together(Path("en")),
    "keywords held": lambda: wenmai.extract_keywords_each(held()),
    "keywords held --together": lambda: wenmai.extract_keywords_together(held()),
    "keywords a.csv b.csv --by label": lambda: wenmai.extract_keywords_together(both(), by="label"),
    "similar a.csv b.csv": lambda: wenmai.similar(both()),
    "similar a.csv --against b.csv": lambda: wenmai.similar(Path("a.csv"), against=Path("b.csv")),
    "compare --pairs pairs.csv": lambda: wenmai.compare_each(Path("pairs.csv")),
    "group a.csv b.csv --duplicates": lambda: wenmai.group(both(), duplicates=True),
    "group a.csv b.csv --topics 2": lambda: wenmai.group(both(), 2),
    "classify b.csv --examples a.csv": lambda: wenmai.classify(Path("b.csv"), Path("a.csv")),
    "terms a.csv b.csv": lambda: wenmai.list_terms(both()),
    "vectorize a.csv b.csv": lambda: wenmai.vectorize(both()),
    "citations papers": lambda: wenmai.citations(Path("papers")),
    "citations papers --missing": lambda: wenmai.missing_works(Path("papers")),
    "impact papers": lambda: wenmai.impact(Path("papers")),
    "check a.csv --against b.csv": lambda: wenmai.check(Path("a.csv"), Path("b.csv")),
    "evaluate summaries marked.jsonl": lambda: wenmai.evaluate_summaries(Path("marked.jsonl")),
    "search held marsh": lambda: held().search("marsh"),
    "export held": lambda: held().export(),
    "info held": lambda: held().info(),
    "verify held": lambda: held().verify(),
    "index held en": lambda: held().index("en"),
    "remove held 8": lambda: held().remove("8"),
    "correct held 8 --title Rye --author Ash --year 2019": lambda: held().correct(
        "8", title="Rye", authors=["Ash"], year=2019
    ),
    "synonyms held alike.txt": lambda: held().set_synonyms("alike.txt"),
    "compact held": lambda: held().compact(),
    "rebuild held": lambda: held().rebuild(),
}


@pytest.fixture(autouse=True)
def files(shell):  # noqa: F811
    for folder in ("en", "zh", "papers"):
        shutil.copytree(EXAMPLES / folder, folder)
    for name, content in TABLES.items():
        shell.file(name, content)


def test_every_command_is_compared():
    assert {call.split()[0] for call in JOBS} == COMMANDS.keys() - {"serve", "checks", "mcp", "completion"}


@pytest.mark.parametrize("format", ["jsonl", "csv"])
def test_python_writes_a_stored_check_as_the_command_does(format, shell):  # noqa: F811
    stored = held().checks.add(wenmai.check(Path("a.csv"), Path("b.csv")), "Owls")
    stored.mark_reviewed(0, note="Seen.")
    for call, result in {"list held": held().checks, "show held Owls": stored.report}.items():
        assert shell.run("checks", *call.split(), "-o", f"command.{format}").exit_code == 0
        wenmai.write(result, f"python.{format}")
        assert Path(f"python.{format}").read_bytes() == Path(f"command.{format}").read_bytes() != b""


@pytest.mark.parametrize("format", ["jsonl", "csv"])
@pytest.mark.parametrize("call", JOBS)
def test_python_writes_what_the_command_does(call, format, shell):  # noqa: F811
    def fresh_library():
        shutil.rmtree("held", ignore_errors=True)
        # Its own stop list must reach every job that is given the library.
        wenmai.Library("held", analyzer=wenmai.Analyzer(stopwords=["salt"])).index("a.csv", "b.csv")

    fresh_library()
    assert shell.run(*shlex.split(call), "-o", f"command.{format}").exit_code == 0
    fresh_library()
    wenmai.write(JOBS[call](), f"python.{format}")
    assert Path(f"python.{format}").read_bytes() == Path(f"command.{format}").read_bytes() != b""


def uploads(field, *names):
    return [(field, (name, Path(name).read_bytes())) for name in names]


def pick(records, *keys):
    found = [tuple(record[key] for key in keys) for record in records]
    assert found
    return found


def test_the_page_stores_and_finds_what_the_command_does(client, finish, library, shell):  # noqa: F811
    finish(client.post("/api/documents", files=uploads("files", "a.csv", "b.csv", REPORT)))
    shell.records("index", "held", "a.csv", "b.csv", REPORT)
    assert [(d.id, d.text) for d in library] == [(d.id, d.text) for d in held()]
    hits = client.get("/api/search", params={"q": "salt marsh", "copies": True}).json()["hits"]
    keys = "id", "score", "snippet"
    assert pick(hits, *keys) == pick(shell.records("search", "held", "salt marsh"), *keys)
    analysis = client.get("/api/analysis", params={"id": REPORT, "n": 2}).json()
    assert analysis["summary"] == shell.records("summarize", REPORT, "-n", 2)[0]["summary"]
    (found,) = shell.records("keywords", REPORT, "-n", len(analysis["keywords"]))
    assert pick(analysis["keywords"], "text", "score") == pick(found["keywords"], "text", "score")
    lists = client.get("/api/keywords", params={"by": "label", "n": 3}).json()["groups"]
    assert lists == shell.records("keywords", "held", "--by", "label", "-n", 3) != []


def test_the_page_compares_as_the_command_does(client, finish, shell):  # noqa: F811
    api = "/api/similarity"
    corpus = finish(client.post(f"{api}/corpora", files=uploads("files", "a.csv", "b.csv")))["details"]["key"]
    terms = client.get(f"{api}/corpora/{corpus}/kept").json()["rows"]
    assert pick(terms, "word") == pick(shell.records("terms", "a.csv", "b.csv", "--list", "kept"), "word")
    table = finish(client.post(f"{api}/corpora/{corpus}/pairs", json={"classic": False, "n": 10}))
    pairs = client.get(f"{api}/pairs/{table['details']['key']}").json()["rows"]
    assert pick(pairs, "a", "b", "score") == pick(
        shell.records("similar", "a.csv", "b.csv"), "a", "b", "score"
    )


def test_the_page_checks_as_the_command_does(client, finish, shell):  # noqa: F811
    sides = uploads("submissions", "a.csv") + uploads("archive", "b.csv")
    report = client.get(f"/api/checks/{finish(client.post('/api/checks', files=sides))['id']}").json()
    keys = "id", "ratio", "sources"
    assert pick(report["documents"], *keys) == pick(
        shell.records("check", "a.csv", "--against", "b.csv"), *keys
    )


def test_the_page_links_papers_as_the_command_does(client, finish, shell):  # noqa: F811
    finish(client.post("/api/documents", files=uploads("files", *PAPERS)))
    linked = shell.records("citations", *PAPERS)
    listed = client.get("/api/papers").json()["papers"]
    assert sorted(pick(listed, "id", "cited_by")) == [(p["id"], len(p["cited_by"])) for p in linked]
    cited = next(found for found in shell.records("impact", *PAPERS) if found["summary"])
    assert (
        client.get("/api/paper", params={"id": cited["id"]}).json()["impact"]["summary"] == cited["summary"]
    )
