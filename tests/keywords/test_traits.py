import random
import re

import pytest

from wenmai.keywords import traits
from wenmai.keywords.traits import FLAGS, GENERIC, PREFIXES, singulars, traits_of
from wenmai.text.lexicon import rarity, tag_of
from wenmai.text.scripts import is_han
from wenmai.text.wordbook import Wordbook
from wenmai.text.wordlists import BUILT_IN

PIECES = [
    *"aAsİ3.,%-万不此三年电𠀀是有各个上期研脑",
    *["of", "OF", "The", "said", "may", "study", "研究", "据悉", "1999", "two", "www.", ".org", "0x", "ab12"],
]
STEMS = ["", "a", "gpu", "analy", "wo", "ind", "lea", "kni", "child", "corp", "criteri", "spectr", "radi"]


def plain_traits(form):
    folded = form.lower()
    return {
        "han": is_han(form[0]),
        "generic": folded in GENERIC,
        "wordlike": form.isalpha() or traits._is_wordlike(folded),
        "of": form == "of",
        "may be plural": form.isascii() and any(singulars(form)),
        "clause word": folded in traits._CLAUSE_WORDS,
        "function word": folded in BUILT_IN and folded != "of",
        "bad edge": folded == "of" or traits._COUNTED.fullmatch(folded),
        "bad start": traits._BAD_START.fullmatch(folded),
        "figure": folded[0].isdigit() and not folded[-1].isalpha(),
        "prefix": folded in PREFIXES,
        "dotted": "." in folded and folded[-2:].isalpha(),
        "magnitude": folded[0] in "万亿千百多余个",
        "month": folded in traits._MONTHS,
        "bland": folded in traits._BLAND.split(),
        "form": folded in traits._FORMS.split(),
        **{name: folded in traits._LISTS[name] for name in FLAGS[16:]},
    }


@pytest.mark.parametrize("seed", range(3))
def test_a_words_record_holds_its_traits(seed):
    chance, book = random.Random(seed), Wordbook()
    forms = ["".join(chance.choices(PIECES, k=chance.randint(1, 3))) for _ in range(2000)]
    for form, record in zip(forms, traits_of(book, book.ids_of(forms)), strict=True):
        held = plain_traits(form)
        flags = sum(1 << bit for bit, trait in enumerate(FLAGS) if held[trait])
        assert int.from_bytes(record["flags"].tobytes(), "little") == flags, form
        assert record.tolist()[1:] == (tag_of(form.lower()), round(100 * rarity(form.lower())), len(form)), (
            form
        )


def test_no_other_initial_makes_a_chinese_word_counted_or_a_bad_start():
    characters = set(re.findall("[一-龥]", traits._COUNTED.pattern + traits._BAD_START.pattern))
    for first in characters - set(traits._TELLING_INITIALS):
        for form in [first, *(first + rest for rest in characters)]:
            assert not traits._COUNTED.fullmatch(form)
            assert not traits._BAD_START.fullmatch(form)


def test_the_last_letters_pass_over_no_irregular_plural():
    endings = ["s", "es", "ses", "men", "ices", "ves", "ren", "ora", "a", "i", "e"]
    forms = [stem + ending for stem in STEMS for ending in endings] + ["larvae", "mice", "teeth", "geese"]
    for plural, _ in traits._ENDINGS:
        assert any(map(plural.fullmatch, forms)), plural
    for form in forms:
        guesses = [found[1] + end for plural, end in traits._ENDINGS if (found := plural.fullmatch(form))]
        assert list(singulars(form)[1]) == guesses
