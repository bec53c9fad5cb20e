import pickle
import random
from collections import OrderedDict

import pytest

from wenmai.core.document import Origin, Span
from wenmai.runtime.columnar import Columnar

TEXTS = [
    "",
    "苹果发布",
    "\ufeff苹果",
    "𠮷野家的饭",
    "plain",
    "\udc00苹果发布",
    "苹果发布\ud800",
    "苹果\0发布\n",
]


def maker(chance, depth):
    """Of values that mostly have one shape."""
    parts = [maker(chance, depth - 1) for _ in range(2 if depth else 0)]
    texts = chance.sample(TEXTS, 2)
    shapes = [lambda: chance.choice(texts) + chance.choice(texts), chance.random, lambda: None, tuple, dict]
    if depth:
        shapes = [
            lambda: Span(parts[0](), parts[1]()),
            lambda: Origin(shared := parts[0](), shared if chance.random() < 0.99 else parts[1]()),
            lambda: tuple(part() for part in parts[: 1 + (chance.random() < 0.99)]),
            lambda: {key: parts[0]() for key in ("ab" if chance.random() < 0.99 else "ba")},
            lambda: {chance.choice([1, True, 1.0]): parts[0]()},
            lambda: OrderedDict(a=parts[0]()),
        ]
    usual, odd = chance.choice(shapes), chance.choice([0, 0, 0.05])
    return lambda: chance.choice(shapes)() if chance.random() < odd else usual()


@pytest.mark.parametrize("size", [0, 1, 8, 40, 300])
def test_records_come_back_with_the_same_values_types_and_order(size):
    chance = random.Random(size)
    for _ in range(150):
        make = maker(chance, chance.randrange(4))
        records = [make() for _ in range(size)]
        assert ascii(pickle.loads(pickle.dumps(Columnar(records)))) == ascii(records)


def test_chinese_text_that_a_record_holds_twice_is_sent_once_in_two_bytes_a_character():
    texts = [f"{number}{'苹果' * 500}" for number in range(20)]
    sent = pickle.dumps(Columnar(Span(text, {"text": text}) for text in texts))
    assert len(sent) < 2.1 * sum(map(len, texts))
