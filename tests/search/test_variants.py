import pytest
from search.memory import ids, searcher_of

TEXTS = {
    "ligature": "The manœuvre is in an encyclopædia from Łódź and Tromsø.",
    "elided": "They toured the Côte d’Arvelle, and didn't stop.",
    "hyphen": "The Wi-Fi reaches the boat shed.",
    "joined": "Guests may cooperate on the roadmap.",
    "file": "See harbour_surveys_final.xlsx, drawn with Tarn.js.",
    "acronym": "It rained. The IT budget doubled after the move, as the WHO advised.",
    "pronoun": "Who cut the budget? It was the budget board, and it said so.",
    "dotted": "Exports to the U.S. fell.",
}
SEARCHER = searcher_of(TEXTS)
GROUPS = [
    ["car", "automobile", "汽车"],
    ["电脑", "计算机"],
    ["IT", "information technology"],
    ["中国", "中华"],
]
ALIKE = searcher_of(
    {
        "car": "Cars wait at the ferry.",
        "auto": "Automobiles wait at the ferry.",
        "zh": "汽车在渡口排队。",
        "pc": "这台计算机坏了。",
        "it": "Information technology is dear.",
        "parts": "Technology spreads information.",
        "old": "中华文明",
    },
    synonyms=GROUPS,
)


def marked(hit, text):
    return [text[start:end] for passage in hit.passages for start, end in passage.highlights]


@pytest.mark.parametrize("passages", [False, True])
@pytest.mark.parametrize("sign", ["", "+"])
@pytest.mark.parametrize(
    ("query", "id", "shown"),
    [
        ("manoeuvres", "ligature", "manœuvre"),
        ("encyclopaedia", "ligature", "encyclopædia"),
        ("lodz", "ligature", "Łódź"),
        ("tromso", "ligature", "Tromsø"),
        ("Arvelle", "elided", "d’Arvelle"),
        ("wifi", "hyphen", "Wi-Fi"),
        ("co-operate", "joined", "cooperate"),
        ("survey", "file", "harbour_surveys_final"),
        ("surveys_final", "file", "harbour_surveys_final"),
        ("final", "file", "harbour_surveys_final"),
        ("tarnjs", "file", "Tarn.js"),
        ("US", "dotted", "U.S."),
    ],
)
def test_a_word_is_found_in_another_form(query, id, shown, sign, passages):
    (hit,) = SEARCHER.search(sign + query, correct=False, passages=passages)
    assert (hit.id, marked(hit, TEXTS[id])) == (id, [shown])


@pytest.mark.parametrize("query", ["didn", "surv", '"wifi"', "bour"])
def test_a_mere_piece_of_a_word_is_not(query):
    assert not SEARCHER.search(query, correct=False).total


@pytest.mark.parametrize(
    ("query", "wanted"),
    [
        ("IT budget", "acronym pronoun"),
        ("IT 预算", "acronym"),
        ("it budget", "pronoun acronym"),
        ("IT IS THE BUDGET", "pronoun acronym"),
        ("WHO", "acronym"),
        ("the WHO", "acronym"),
        ("AS", ""),
        ("WHO AND budget", "acronym"),
        ("budget -IT", "pronoun"),
    ],
)
def test_an_acronym_is_told_from_the_stop_word_that_it_spells(query, wanted):
    assert ids(SEARCHER.search(query)) == wanted.split()


def test_only_the_acronym_is_marked():
    assert marked(SEARCHER.search("IT budget")[0], TEXTS["acronym"]) == ["IT", "budget"]
    for passages in (False, True):
        (hit,) = SEARCHER.search("IT", passages=passages)
        assert marked(hit, TEXTS["acronym"]) == ["IT"]


@pytest.mark.parametrize("passages", [False, True])
@pytest.mark.parametrize(
    ("query", "wanted"),
    [
        ("cars", "auto car zh"),
        ("+汽車", "auto car zh"),
        ('"car"', "car"),
        ("ferry -car", ""),
        ("修电脑", "pc"),
        ("IT", "it"),
        ("it", ""),
        ("发展中国家", ""),
    ],
)
def test_synonyms_stand_for_one_another(query, wanted, passages):
    assert sorted(ids(ALIKE.search(query, passages=passages))) == wanted.split()


def test_the_typed_word_comes_first_and_its_synonyms_are_named():
    results = ALIKE.search("automobile", explain=True)
    assert ids(results)[0] == "auto"
    assert results.notes == ("automobile was also sought as car, 汽车",)
    assert [part.kind for part in results[1].explanation] == ["synonym"]
