"""The manual's examples run, its links lead somewhere, and its reference is current."""

import json
import re
import runpy
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner
from reading.pdf.pdf_writer import Sheet, wrap, write_pdf
from reading.word_files import docx
from samples import EXAMPLES, MARSH, PARK, ROOT

from wenmai.cli import main

PAGES = sorted([*ROOT.glob("*.md"), *(ROOT / "docs").glob("*.md"), ROOT / "benchmarks" / "README.md"])
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())
# These run until they are stopped, download a model, or need other machines. Their own tests cover them.
NOT_RUN = re.compile(r"^wenmai serve|\$MODEL|download=True|--cluster (?!local)|tls://")
QUESTIONS = "如何重置密码\n请问怎么重置密码\n电池在哪里更换\n电池不耐用\n"


def json_lines(*rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


# Stand-ins for the reader's own files, by the names that the manual gives them.
STAND_INS = {
    "report.pdf": write_pdf(Sheet().lines(72, 100, wrap(" ".join(MARSH.split()), 80))),
    "final.pdf": write_pdf(Sheet().lines(72, 100, ["The salt marsh came back within two winters."])),
    "draft.docx": docx("<w:p><w:r><w:t>The salt marsh came back.</w:t></w:r></w:p>"),
    "papers/a.txt": MARSH,
    "reviews.csv": "text\nThe soup was cold.\nThe soup was cold!\nCold soup again.\nFresh bread.\n",
    "news.jsonl": json_lines(
        {"text": MARSH, "summary": "A marsh came back."}, {"text": PARK, "summary": "湿地蓄洪。"}
    ),
    "abstracts.csv": "text,keywords\nBarn owls hunt voles at night.,barn owl; vole\n",
    "theirs.txt": "owls; voles\n",
    "questions.txt": QUESTIONS,
    "new.txt": "密码忘了\n",
    "answered.txt": QUESTIONS,
    "questions.csv": "a,b\n如何重置密码,怎么重置密码\n",
    "corpus.txt": "苹果/n 香蕉/n\n苹果/n 的/u 葡萄/n\n葡萄/n 汽车/n\n",
    "stop.txt": "的\n",
    "vectors.txt": "3 2\nmarsh 1 0\nhunt 1 1\n候鸟 0 1\n",
    "queries.jsonl": json_lines({"id": "q", "text": "salt marsh"}),
    "qrels.tsv": "query-id\tcorpus-id\tscore\nq\texamples/en/flood-defence.md\t1\n",
    "with-contexts.jsonl": json_lines(
        {"text": MARSH, "contexts": [{"citing": "b", "text": "Birds return [4]."}]}
    ),
}


def blocks(page, language):
    return re.findall(
        rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.MULTILINE | re.DOTALL
    )


def commands(page):
    lines = "".join(blocks(page, "sh")).replace("\\\n", "").splitlines()
    return [line for line in lines if line.startswith("wenmai ") and not NOT_RUN.search(line)]


def script(page):
    return "\n".join(block for block in blocks(page, "python") if not NOT_RUN.search(block))


@pytest.fixture
def readers_folder(tmp_path, monkeypatch):
    shutil.copytree(EXAMPLES, tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    for name, content in STAND_INS.items():
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_bytes(content.encode() if isinstance(content, str) else content)


@pytest.mark.usefixtures("readers_folder")
@pytest.mark.parametrize("page", list(filter(commands, PAGES)), ids=lambda page: page.name)
def test_commands_run(page):
    for line in commands(page):
        result = CliRunner().invoke(main, shlex.split(line, comments=True)[1:], catch_exceptions=False)
        assert result.exit_code == 0, f"{line}\n{result.stderr}"


@pytest.mark.usefixtures("readers_folder")
@pytest.mark.parametrize("page", list(filter(script, PAGES)), ids=lambda page: page.name)
def test_python_examples_run(page):
    # In a process of their own, as some register scorers and codecs.
    Path("example.py").write_text(script(page), encoding="utf-8")
    result = subprocess.run(
        [sys.executable, "-X", "utf8", "example.py"], capture_output=True, encoding="utf-8"
    )
    assert result.returncode == 0, result.stderr


@each_page
def test_links_lead_to_files(page):
    outside_code = re.sub(r"`[^`\n]*`", "", page.read_text(encoding="utf-8"))
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", outside_code)
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_readme_links_every_page():
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    assert [page.name for page in (ROOT / "docs").glob("*.md") if f"(docs/{page.name})" not in readme] == []


def test_the_architecture_names_every_part():
    page, package = (ROOT / "ARCHITECTURE.md").read_text(encoding="utf-8"), ROOT / "src" / "wenmai"
    parts = [f"{path.parent.name}/" for path in package.glob("*/__init__.py")]
    parts += [path.name for path in package.glob("[!_]*.py")]
    assert [part for part in parts if f"`{part}`" not in page] == []


@pytest.mark.parametrize("script", ["write_commands.py", "write_python.py"])
def test_the_references_are_current(script):
    writer = runpy.run_path(str(ROOT / "docs" / script))
    assert writer["PAGE"].read_text(encoding="utf-8") == writer["page"](), f"run python docs/{script}"


@pytest.mark.parametrize(
    ("words", "offered"),
    [
        ("wenmai summ", "plain,summarize"),
        ("wenmai summarize --method lex", "plain,lexrank"),
        ("wenmai text a", "file,a"),
    ],
)
def test_shell_completion(words, offered):
    typed = {"_WENMAI_COMPLETE": "bash_complete", "COMP_WORDS": words, "COMP_CWORD": str(words.count(" "))}
    assert CliRunner().invoke(main, prog_name="wenmai", env=typed).stdout.split() == [offered]


def test_the_two_readmes_link_the_same_pages():
    def links(name):
        return set(re.findall(r"\]\((?!README)([^)]+)\)", (ROOT / name).read_text(encoding="utf-8")))

    assert links("README.zh.md") == links("README.md")
