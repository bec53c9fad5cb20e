"""The short cuts in telling code and references, against the rules that they spare."""

import random

from wenmai.text.structure import code
from wenmai.text.structure.back_matter import entry_evidence


def random_lines(words, most):
    chance = random.Random(0)
    return [
        "".join(chance.choice(words) + chance.choice([" ", " ", ""]) for _ in range(chance.randint(1, most)))
        for _ in range(5000)
    ]


def test_every_statement_passes_the_quick_look():
    words = [
        "def",
        "class",
        "import",
        "from",
        "return",
        "package",
        "var",
        "let",
        "function",
        "if",
        "for",
        "in",
        "else",
        "try",
        "public",
        "int",
        "new",
        "river",
        "a.b",
        "a_bed",
        "x",
        "(",
        ")",
        "()",
        "[",
        "]",
        "{",
        "}",
        ";",
        ":",
        ",",
        "=",
        "+",
        '""',
        "1",
        "@",
        "::",
        "->",
    ]
    statements = [line for line in map(str.strip, random_lines(words, 4)) if code._STATEMENT.match(line)]
    assert len(statements) > 200
    assert all(map(code._may_be_a_statement, statements))


def test_counting_evidence_stops_only_when_there_is_enough():
    words = ["[1]", "Ash, A.", "2016", "Journal", "pp. 3-9", "[J]", "is", "we", "that", "rivers", "3."]
    for line in random_lines(words, 9)[:1000]:
        for enough in (2, 4):
            assert (entry_evidence(line, enough) >= enough) == (entry_evidence(line) >= enough)
