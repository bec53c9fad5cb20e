"""How much each word and character of a query says, whatever the library holds.

A library's own counts mislead here: statutes never say 请问 or 老公, so there those look like rare terms.
"""

from collections.abc import Mapping
from math import exp, sqrt

from wenmai.search.terms import Word
from wenmai.text.lexicon import rarity

# Words that ask rather than say what about. They are no stop words, as some texts are about them.
_ASKING_WORDS = """
请问 请教 咨询 想问 麻烦 谢谢 感谢 您好 你好 一下 知道 叫做 时候 什么 什么样 啥 咋 咋办 怎么 怎样 怎么样
怎么办 怎么回事 如何 为何 有何 何时 何处 何种 何年 哪些 哪个 哪里 哪种 哪位 哪家 哪一 哪一个 哪一年 多久
多少 多大 多长时间 是否 能否 有没有 是不是 能不能 会不会 要不要 可不可以
"""
_ASKING, _ASKING_WEIGHT = frozenset(_ASKING_WORDS.split()), 0.6
_USUAL_RARITY, _RARITY_SLOPE = 5.0, 0.09
_REPEAT_POWER, _MOST_REPEATS = 0.3, 6
# A match of one character is weak evidence, and is worth having only from the words that say most.
_CHARACTER_POWER = 3.5


def word_weight(word: Word, count: int) -> float:
    """About 1 for an ordinary word that the query has once."""
    if not word.by_character:
        return sqrt(count)
    repeats: float = min(count, _MOST_REPEATS) ** _REPEAT_POWER
    weight = repeats * exp(_RARITY_SLOPE * (rarity(word.term) - _USUAL_RARITY))
    return weight * _ASKING_WEIGHT if word.term in _ASKING else weight


def character_weights(words: Mapping[Word, float]) -> dict[str, float]:
    """A word's weight is spread over its characters. With more words, more characters meet by chance."""
    squares: dict[str, float] = {}
    for (term, _, by_character), weight in words.items():
        if by_character:
            share = weight ** (2 * _CHARACTER_POWER) / len(term)
            for character in dict.fromkeys(term):
                squares[character] = squares.get(character, 0) + share
    return {character: sqrt(square / len(words)) for character, square in squares.items()}
