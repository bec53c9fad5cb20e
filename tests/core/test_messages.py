"""Every error and notice is a code that each face can word, in both languages."""

import ast
import pickle
import re
from itertools import product
from pathlib import Path
from string import Formatter

import pytest

import wenmai
from wenmai.core.messages import LANGUAGES, WORDING, Message, entries, is_code, template, worded

SOURCE = Path(wenmai.__file__).parent
AREAS = sorted(path.stem for path in WORDING.glob("*.toml"))
CODES = [
    f"{area}.{name}" for area in AREAS for name in entries(area) if name != "options" and "@" not in name
]
TREES = {path: ast.parse(path.read_text(encoding="utf-8")) for path in sorted(SOURCE.rglob("*.py"))}


def parameters(code, face="python", language="en"):
    return {name for _, name, _, _ in Formatter().parse(template(code, face, language)) if name}


def error_classes():
    """The names of wenmai's errors, each with the place of the code among its arguments, if it takes one."""
    found = {"Message": 0, "WenmaiError": 0, "ReadError": 1}
    classes = [node for tree in TREES.values() for node in ast.walk(tree) if isinstance(node, ast.ClassDef)]
    for node in classes * 3:  # once for each level of subclasses
        if not any(getattr(part, "name", "") == "__init__" for part in node.body):
            found.update((node.name, found[b.id]) for b in node.bases if getattr(b, "id", "") in dict(found))
    return found


def calls():
    places = error_classes()
    for path, tree in TREES.items():
        for node in ast.walk(tree):
            if isinstance(node, ast.Call) and (place := places.get(getattr(node.func, "id", ""))) is not None:
                yield f"{path.relative_to(SOURCE).as_posix()}:{node.lineno}", node, node.args[place:][:1]


@pytest.mark.parametrize("area", AREAS)
def test_every_entry_has_both_languages(area):
    for name, wordings in entries(area).items():
        if name != "options":
            english, chinese = wordings
            has_words = re.search(r"[a-z]{2}", re.sub(r"\{.*?\}", "", english))
            assert english, name
            assert re.search("[\u4e00-\u9fff]", chinese) or not has_words, name
            assert not re.search(r"(?<!\w)--[a-z]", english) or "@" in name, (
                f"{name} names the command's option"
            )


def test_every_call_gives_a_code_and_its_parameters():
    faults = []
    for where, call, (code,) in (found for found in calls() if found[2]):
        if isinstance(code, ast.JoinedStr) or (isinstance(code, ast.Constant) and not is_code(code.value)):
            faults.append(f"{where} gives a sentence or an unknown code")
        elif isinstance(code, ast.Constant) and all(keyword.arg for keyword in call.keywords):
            ways = product(("python", "command", "page"), LANGUAGES)
            needed = set().union(*(parameters(code.value, *way) for way in ways))
            if lacking := needed - {keyword.arg for keyword in call.keywords}:
                faults.append(f"{where} lacks {lacking}")
    assert faults == []


def test_every_code_is_used_and_every_used_code_exists():
    strings = {
        node.value for tree in TREES.values() for node in ast.walk(tree) if isinstance(node, ast.Constant)
    }
    assert [code for code in CODES if code not in strings] == []
    # The page has messages of its own, under its pages' names.
    trees = (tree for path, tree in TREES.items() if "web" not in path.relative_to(SOURCE).parts)
    used = {node.value for tree in trees for node in ast.walk(tree) if isinstance(node, ast.Constant)}
    pattern = re.compile(rf"(?:{'|'.join(AREAS)})\.(?!(?:toml|html|css|js|py)$)\w+")
    assert [s for s in used if isinstance(s, str) and pattern.fullmatch(s) and not is_code(s)] == []


def test_each_face_names_an_option_in_its_own_way():
    error = wenmai.UsageError("core.count_too_small", name="n", value=0)
    assert (error.code, error.params["value"]) == ("core.count_too_small", 0)
    assert str(error) == "n= must be 1 or more, not 0"
    assert worded(error, "command") == "-n must be 1 or more, not 0"
    notice = Message("core.unknown_choice", name="encoding", value="x", choices=["a", "b"])
    assert worded(notice, "page", "zh") == "“编码”不能是 'x'；可选：a、b"


def test_an_error_crosses_processes_with_its_code():
    error = pickle.loads(pickle.dumps(wenmai.ReadError("notes", "inputs.empty_library")))
    assert (error.source, error.code) == ("notes", "inputs.empty_library")
    assert (str(error), worded(error, "page", "zh")) == ("notes: the library is empty", "notes：文库是空的")


def test_a_program_may_raise_an_error_in_its_own_words():
    assert worded(wenmai.ReadError("a.txt", "it is {odd}"), "page", "zh") == "a.txt：it is {odd}"
