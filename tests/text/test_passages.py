"""Cutting a document into passages."""

import random

from wenmai.core.document import Block, Document, Role
from wenmai.text.analyzer import default_analyzer
from wenmai.text.passages import cut_passages


def cut(document: Document, length: int) -> list[str]:
    return [document.text[start:end] for start, end in cut_passages(document, length, default_analyzer())]


def test_sentences_stay_whole_where_they_fit():
    text = "Owls hunt at night. Voles hide. Swifts sleep on the wing."
    assert cut(Document(text), 35) == ["Owls hunt at night. Voles hide.", "Swifts sleep on the wing."]


def test_a_long_sentence_is_cut_after_a_clause_or_else_a_word():
    assert cut(Document("河水涨了，渡船停了，我们在岸边等了三天。"), 12) == [
        "河水涨了，渡船停了，",
        "我们在岸边等了三天。",
    ]
    assert cut(Document("the ferry waited three days"), 18) == ["the ferry waited", "three days"]


def test_a_heading_starts_a_passage():
    blocks = (Block(0, 10), Block(11, 17, Role.HEADING), Block(18, 27))
    assert cut(Document("Owls hunt.\nSwifts\nThey fly.", blocks=blocks), 99) == [
        "Owls hunt.",
        "Swifts\nThey fly.",
    ]


def test_passages_fit_and_hold_all_the_text_once():
    chance = random.Random(19)
    parts = ["owl", "Heron", "渡船", "。", ". ", "，", " ", "   ", "\n", "\n\n", "x" * 30, "3.5", "!"]
    for _ in range(300):
        text, length = "".join(chance.choices(parts, k=chance.randrange(40))), chance.randint(1, 50)
        passages = cut(Document(text), length)
        assert all(0 < len(passage) <= length and passage == passage.strip() for passage in passages)
        assert "".join("".join(passages).split()) == "".join(text.split())
