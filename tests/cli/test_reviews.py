import re
import shutil

import pytest
from copying.texts import BRIDGE, FERRY, STRAW, TIDES
from lxml import html


@pytest.fixture(autouse=True)
def stored(shell):
    shell.file("class/ann.txt", f"{STRAW}\n{TIDES}\n{BRIDGE}")
    shell.file("class/bo.txt", FERRY)
    shell.file("old/straw.txt", STRAW), shell.file("old/bridge.txt", BRIDGE)
    result = shell.run("check", "class", "--against", "old", "--store", "school", "--name", "Essay")
    assert (result.exit_code, "stored in school" in result.stderr) == (0, True)


def test_a_review_from_start_to_end(shell):
    review = ("checks", "review", "school", "Essay", "ann.txt")
    shown = shell.run(*review, "--dismiss", 2, "--reviewed", "--note", "Quoted in class.").stdout
    assert "2  verbatim: old/bridge.txt  (dismissed)" in shown
    assert shell.run(*review).stdout == shown
    shutil.rmtree("class")
    ann, _, late = shell.records("checks", "add", "school", "Essay", shell.file("cy.txt", TIDES))
    assert (ann["dismissed"], late["ratio"]) == ([3], 1)
    assert (ann["reviewed"], ann["look_again"], ann["note"]) == (False, True, "Quoted in class.")
    for call in (review, ("checks", "show", "school", "Essay")):
        assert "needs another look" in shell.run(*call).stdout
    (listed,) = shell.records("checks", "rename", "school", "Essay", "论文")
    assert (listed["documents"], listed["reviewed"], listed["look_again"]) == (3, 0, 1)
    assert (
        shell.run("checks", "show", "school", listed["id"], "-o", "report.html", "--language", "zh").exit_code
        == 0
    )
    assert all(words in (shell.folder / "report.html").read_text("utf-8") for words in ("论文", "需再次复核"))
    assert "1 stored check" in shell.run("verify", "school").stdout
    assert "Deleted" in shell.run("checks", "delete", "school", "论文").stdout
    assert shell.records("checks", "list", "school") == []


@pytest.mark.parametrize(
    ("call", "status", "said"),
    [
        ("checks list absent", 1, "does not exist"),
        ("checks show school Quiz", 1, "no check 'Quiz'"),
        ("checks review school Essay ann.txt --restore 1 --reviewed --dismiss 7", 2, "no passage 7"),
        ("checks show school Essay -o class/ann.txt", 2, "ann.txt"),
        ("checks show school Essay -o school/out.txt", 2, "inside the library"),
        ("check class --name Quiz", 2, "--store"),
        ("check class --store old", 2, "not a library"),
    ],
)
def test_a_mistake_is_explained_and_changes_nothing(shell, call, status, said):
    before = shell.records("checks", "show", "school", "Essay")
    result = shell.run(*call.split())
    assert (result.exit_code, said in result.stderr) == (status, True), result.stderr
    assert shell.records("checks", "show", "school", "Essay") == before


def test_the_report_and_the_command_number_passages_alike(shell):
    shell.run("checks", "add", "school", "Essay", shell.file("cy.txt", f"{STRAW}\n{TIDES}"))
    listed = re.findall(
        r"(\d+)  verbatim: \S*?(\w+\.txt)", shell.run(*["checks", "review", "school", "Essay", "ann"]).stdout
    )
    assert [source for _, source in listed] == ["straw.txt", "bridge.txt", "cy.txt"]
    for number, source in listed:
        shell.run("checks", "show", "school", "Essay", "-o", f"{number}.html", "--language", "en")
        page = html.parse(shell.folder / f"{number}.html")
        first, *_ = page.xpath("//section[starts-with(@id, 'd1-')]")
        assert (first.findtext(".//h4"), first.find_class("sides")[0].find_class("name")[0].text) == (
            f"Passage {number}",
            source,
        )
        shell.run("checks", "review", "school", "Essay", "ann", "--dismiss", number)
