"""`wenmai mcp`, through the `mcp` package's own client."""

import json
import os
import shutil
import signal
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest
from anyio.from_thread import start_blocking_portal
from click.testing import CliRunner
from mcp import Client, StdioServerParameters
from reading.pdf.pdf_writer import Sheet, write_pdf
from samples import MARSH, PARK

import wenmai
from wenmai import Document, Library
from wenmai.cli import main
from wenmai.core import limits
from wenmai.mcp.server import create_server

CITED = "Straw on clay in a hot summer\n\nAbstract\nWe laid straw on clay, and measured its warmth."
CITING = """Cooling the soil

Soil gets hot. Straw keeps it cool [1].

References
[1] Ash, A. (2019). Straw on clay in a hot summer. Soil Letters, 1, 2-3."""
BOOK = "\n\n".join(
    f'Heron {n} stood by "weir {n * n}" 🐦' + f" and watched eel {n}" * 20 + "." for n in range(90)
)


class Assistant:
    def __init__(self, portal, client):
        self.client, self.run = client, portal.call

    def ask(self, tool, **arguments):
        result = self.run(self.client.call_tool, tool, arguments)
        (content,) = result.content
        assert not result.is_error, content.text
        assert len(content.text) <= limits.ANSWER_CHARACTERS
        assert json.loads(content.text) == result.structured_content
        return result.structured_content

    def refusal(self, tool, **arguments):
        result = self.run(self.client.call_tool, tool, arguments)
        assert result.is_error
        assert len(result.content[0].text) < 1000
        return result.content[0].text

    def every(self, tool, key, **arguments):
        answer = self.ask(tool, **arguments)
        found = answer[key]
        while "more" in answer:
            answer = self.ask(tool, **arguments, offset=answer["next_offset"])
            found += answer[key]
        return found


@contextmanager
def connected(server):
    server = create_server(server) if isinstance(server, Library) else server
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(Client(server)) as client:
        yield Assistant(portal, client)


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    folder = tmp_path_factory.mktemp("assistant")
    made = Library(folder / "文库")
    made.add({"marsh": MARSH, "公园": PARK, "cited": CITED, "citing": CITING, "book": BOOK})
    made.add({"copy": MARSH + " Otters followed."})
    pages = [Sheet().lines(72, 100, [line]) for line in ("The kiln was lit.", "Its glaze turned green.")]
    (folder / "kiln.pdf").write_bytes(write_pdf(*pages))
    (folder / "rows.csv").write_text("id,text,city\nrow,The tram was late again.,York\n", encoding="utf-8")
    made.index(folder / "kiln.pdf", folder / "rows.csv")
    return made


@pytest.fixture(scope="module")
def assistant(library):
    with connected(library) as found:
        yield found


def leads_back(library, id, quoted):
    return library.get(id).text[quoted["start"] : quoted["end"]] == quoted["text"]


def test_every_tool_is_described_and_read_only(assistant):
    tools = assistant.run(assistant.client.list_tools).tools
    assert len(tools) == 7
    for tool in tools:
        assert tool.description
        assert tool.annotations.read_only_hint
        assert all(each["description"] for each in tool.input_schema["properties"].values())


def test_a_passage_carries_its_source(assistant, library):
    (passage,) = (each for each in assistant.ask("search", query="glaze")["passages"])
    assert leads_back(library, passage["id"], passage)
    start = library.get(passage["id"]).text.index("Its glaze")
    read = assistant.ask("read", id=passage["id"], start=start)
    assert (read["file"], read["page"], read["text"]) == ("kiln.pdf", 2, "Its glaze turned green.")
    row = assistant.ask("read", id=assistant.ask("search", query="tram city:york")["passages"][0]["id"])
    assert (row["file"], row["fields"]) == ("rows.csv", {"city": "York"})
    assert {each["id"] for each in assistant.ask("search", query="湿地")["passages"]} == {"公园"}
    assert {each["id"] for each in assistant.ask("search", query='marsh id:"copy"')["passages"]} == {"copy"}


def test_a_mended_query_is_said(assistant):
    assert "otters" in assistant.ask("search", query="ottres")["notes"][0].lower()


def test_pages_of_passages_add_up_to_the_search(assistant, library):
    assert len(assistant.ask("search", query="heron", n=100)["passages"]) < 90
    found = assistant.every("search", "passages", query="heron", n=100)
    expected = library.search("heron", 1000, passages=True)
    assert [(each["id"], each["start"]) for each in found] == [(hit.id, hit.start) for hit in expected]


def test_a_long_document_is_read_in_parts(assistant):
    parts = [assistant.ask("read", id="book", end=10**12)]
    while "more" in parts[-1]:
        parts.append(assistant.ask("read", id="book", start=parts[-1]["next_start"], end=10**12))
    assert len(parts) > 2
    assert "".join(part["text"] for part in parts) == BOOK
    assert assistant.ask("read", id="book", start=30, end=45)["text"] == BOOK[30:45]


def test_summaries_keywords_and_neighbours_are_the_apis(assistant, library):
    book = library.get("book")
    sentences = assistant.every("summarize", "sentences", id="book", sentences=60)
    assert [each["text"] for each in sentences] == [
        each.text for each in wenmai.summarize(book, 60).sentences
    ]
    assert all(leads_back(library, "book", each) for each in sentences)
    keywords = assistant.ask("keywords", id="公园", n=3, offset=2)["keywords"]
    expected = wenmai.extract_keywords(library.get("公园"), 5).keywords[2:]
    assert [each["text"] for each in keywords] == [each.text for each in expected]
    nearest = assistant.ask("similar_documents", id="marsh")["documents"][0]
    assert nearest["id"] == "copy"
    assert leads_back(library, "copy", nearest["passages"][0])


def test_citing_sentences_lead_to_the_citing_paper(assistant, library):
    (sentence,) = assistant.ask("citing_sentences", id="cited")["sentences"]
    assert (sentence["id"], sentence["text"]) == ("citing", "Straw keeps it cool [1].")
    assert leads_back(library, "citing", sentence)
    assert "not read as a paper" in assistant.ask("citing_sentences", id="book")["notes"][0]


def test_the_listing_gives_every_document(assistant, library):
    assert [each["id"] for each in assistant.every("list_documents", "documents", n=3)] == library.ids()
    answer = assistant.ask("list_documents", filter="kiln")
    assert (answer["held"], answer["total"], answer["meaning"]) == (8, 1, False)
    assert "city" in answer["fields"]


@pytest.mark.parametrize("tool", ["read", "summarize", "keywords", "similar_documents", "citing_sentences"])
def test_an_id_is_never_taken_for_a_path(assistant, tmp_path, tool):
    (path := tmp_path / "diary.txt").write_text(MARSH, encoding="utf-8")
    assert "no document has the id" in assistant.refusal(tool, id=str(path))


@pytest.mark.parametrize(
    ("tool", "arguments", "said"),
    [
        ("read", {"id": "marsh", "start": 10**6}, "the document's length"),
        ("read", {"id": "marsh", "start": 9, "end": 3}, "may not be before"),
        ("read", {"id": "x" * 50_000}, "no document"),
        ("search", {"query": "owl " * 5000}, "10,000"),
        ("search", {"query": "owl", "n": 101}, "100"),
        ("list_documents", {"offset": -1}, "offset"),
    ],
)
def test_a_wrong_call_is_explained(assistant, tool, arguments, said):
    assert said in assistant.refusal(tool, **arguments)


def test_awkward_documents_give_bounded_answers(tmp_path):
    library, id = Library(tmp_path / "library"), "\udcb9\udcab.txt"  # a name in GBK, on a UTF-8 system
    fields = {f"field {n}" * 40: "x" * 5000 for n in range(50)}
    text = "The owl \udc80 flew" + " on and on" * 3000 + "."
    library.add([Document(text, id, "Owls " * 5000, metadata=fields), Document("An eel.", "e" * 20_000)])
    with connected(library) as assistant:
        shown = assistant.ask("search", query="owl")["passages"][0]["id"]
        assert assistant.ask("read", id=shown, end=14)["text"] == "The owl \ufffd flew"
        (sentence,) = assistant.ask("summarize", id=shown)["sentences"]
        assert (sentence["end"], sentence["continues_to"]) == (2000, len(text))
        assert "12,000" in assistant.refusal("search", query="eel")


def test_meaning_is_used_if_the_model_is_here(tmp_path, tiny_model):
    library, model = Library(tmp_path / "library"), shutil.copytree(tiny_model, tmp_path / "model")
    library.index(
        {"owl": "猫头鹰在夜晚捕猎。", "tea": "Tea and bread.", "ship": "A ship at sea."}, model=model
    )
    with connected(library) as assistant:
        passage = assistant.ask("search", query="owls hunt")["passages"][0]
        assert (passage["id"], passage["meaning_only"]) == ("owl", True)
    shutil.rmtree(model)
    with connected(Library(library.path)) as assistant:
        answer = assistant.ask("search", query="tea")
        assert answer["passages"][0]["id"] == "tea"
        assert "words" in answer["notes"][0]


def test_what_is_indexed_meanwhile_is_found(tmp_path):
    Library(tmp_path / "library").create()
    with connected(Library(tmp_path / "library")) as assistant:
        assert assistant.ask("search", query="owl")["passages"] == []
        Library(tmp_path / "library").add({"owl": "An owl."})
        assert assistant.ask("search", query="owl")["passages"][0]["id"] == "owl"


def test_the_printed_settings_start_a_server_that_changes_nothing(library):
    def contents():
        return {path: path.read_bytes() for path in library.path.rglob("*") if path.is_file()}

    printed = CliRunner().invoke(main, ["mcp", str(library.path), "--config"]).stdout
    settings, before = json.loads(printed)["mcpServers"]["wenmai"], contents()
    environment = {"PYTHONIOENCODING": "cp1252", "PYTHONPATH": str(Path(wenmai.__file__).parents[1])}
    with connected(StdioServerParameters(**settings, env=environment)) as assistant:
        assert "湿地" in assistant.ask("search", query="湿地")["passages"][0]["text"]
        for tool in ("read", "summarize", "keywords", "similar_documents", "citing_sentences"):
            assert assistant.ask(tool, id="公园")["id"] == "公园"
    assert contents() == before


NOISY = """
import os, sys, wenmai
from wenmai.cli import main
def refuse_network(event, args):
    assert event not in ("socket.getaddrinfo", "socket.gethostbyname"), event
sys.addaudithook(refuse_network)
search = wenmai.Library.search
def noisy(*arguments, **options):
    print("noise"), os.write(1, b"noise")
    return search(*arguments, **options)
wenmai.Library.search = noisy
main()
"""


@pytest.mark.parametrize("ending", ["closed", "terminated"])
def test_only_the_protocol_goes_to_standard_output(library, ending):
    client = {
        "protocolVersion": "2025-06-18",
        "capabilities": {},
        "clientInfo": {"name": "t", "version": "1"},
    }
    messages = [
        {"id": 1, "method": "initialize", "params": client},
        {"method": "notifications/initialized"},
        {"id": 2, "method": "tools/call", "params": {"name": "search", "arguments": {"query": "otters"}}},
    ]
    command = [sys.executable, "-c", NOISY, "mcp", library.path]
    buffered = os.environ | {"PYTHONUNBUFFERED": ""}
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(command, env=buffered, **pipes) as process:
        for message in messages:
            process.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
            process.stdin.flush()
            if "id" in message:
                assert not json.loads(process.stdout.readline())["result"].get("isError")
        process.stdin.close() if ending == "closed" else process.terminate()
        assert process.wait(60) in ((0,) if ending == "closed" else (-signal.SIGTERM, 1))
        assert process.stdout.read() == b""
        assert b"noise" in process.stderr.read()


def test_a_folder_that_is_no_library_is_refused_at_once(tmp_path):
    result = CliRunner().invoke(main, ["mcp", str(tmp_path / "absent")])
    assert (result.exit_code != 0, result.stdout) == (True, "")
    assert "absent" in result.stderr
    assert list(tmp_path.iterdir()) == []
