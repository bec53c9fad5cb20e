import random

import pytest

import wenmai
from wenmai.keywords import choosing
from wenmai.keywords.extractor import Extractor

CHINESE = "生态 文艺 生态学 中华人民共和国 人民 共和 学 态 鸟 候鸟 湿地 保护 保护区 的 ， ， 。 《 》"
ENGLISH = "barn owl owls barnowl e-mail email mail Node.js nodejs grass rough night hunt of the 1.5 15 , ."


def texts(seed):
    """Of few words, so that many phrases hold, overlap or respell one another."""
    chance = random.Random(seed)
    kinds = (
        ("", CHINESE.split()),
        (" ", ENGLISH.split()),
        ("", [*CHINESE.split(), " owl ", " GDP ", "e-mail "]),
    )
    for _ in range(60):
        between, words = chance.choice(kinds)
        size = chance.choice([0, 1, 5, 20, 60, 150, 150, 1300])
        yield between.join(chance.choices(chance.sample(words, chance.randint(3, len(words))), k=size))


@pytest.mark.parametrize(("seed", "n"), list(enumerate([1, 2, 3, 5, 10, 10, 29])))
def test_choosing_together_is_choosing_for_each(seed, n, monkeypatch):
    analyzer = wenmai.Analyzer(dictionary=["barn owl", "湿地保护"] if seed % 2 else [])
    extract = Extractor(n, analyzer=analyzer).extract_batch
    monkeypatch.setattr(choosing, "_FEWEST_TOGETHER", 10**9)
    wanted = extract(list(texts(seed)))
    monkeypatch.setattr(choosing, "_FEWEST_TOGETHER", 1)
    assert extract(list(texts(seed))) == wanted
    for few in ([""], ["", "owl"], ["候鸟"], ["Barn owls hunt. " * 400]):
        together = extract(few)
        with monkeypatch.context() as patch:
            patch.setattr(choosing, "_FEWEST_TOGETHER", 10**9)
            assert extract(few) == together
