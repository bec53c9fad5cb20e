import pickle
import random
import subprocess
import sys

import numpy as np
import opencc
import pytest
from rapidfuzz.distance import LCSseq
from samples import EXAMPLES

from wenmai.copying import alignment, matching, seeds
from wenmai.copying.disguises import Trick, disguises
from wenmai.copying.matching import Kind, Matcher, Template
from wenmai.copying.prepared import letters_of, letters_of_character, prepare, prepare_each
from wenmai.core import limits
from wenmai.core.document import Document
from wenmai.runtime import parallel

TIDE = "潮汐电站建成以后，海湾里的泥沙淤积明显加快，渔民只能把养殖网箱迁到更远的水域。"
KILN = "窑址出土的青瓷碎片表明，当地工匠在宋代已经掌握了分层施釉的办法，产品还远销海外。"
BEES = "养蜂人每年春天沿着公路追赶花期，车上装着两百多个蜂箱和简单的帐篷。"
DAM = (
    "Engineers drained the reservoir in October and found that silt had buried both outlet valves. "
    "Dredging took eleven weeks, during which the town bought water from a neighbouring district."
)
OWLS = "Barn owls hunt along hedges at dusk. Their pellets reveal which voles are common. "
LOOM = " The museum restored a wooden loom last winter. Volunteers now weave on it every Sunday."


def filler(seed, sentences=8):
    chance = random.Random(seed)
    letters = [chr(code) for code in range(0x4E00, 0x5A00)]
    return "".join("".join(chance.choices(letters, k=30)) + "。" for _ in range(sentences))


def passages(text, *sources):
    return list(Matcher([prepare(text)]).against(Document(s, str(n)) for n, s in enumerate(sources)))


def shared(text, *sources):
    return [(text[p.start : p.end], p.source_text, p.kind) for p in passages(text, *sources)]


@pytest.mark.parametrize(
    "text", ["好。", "“是的！”", "No.", "It rained all day.", TIDE, DAM, TIDE * 300, "啊" * 5000]
)
def test_identical_texts_are_covered_completely(text):
    assert shared(text, text) == [(text, text, Kind.VERBATIM)]


@pytest.mark.parametrize("text", ["", " \n", "……", "\0\ud83d"])
def test_a_text_without_letters_matches_nothing(text):
    assert passages(text, text, TIDE) == passages(TIDE, text) == []
    assert disguises(prepare(text)) == Template([text]).spans_in(text) == []


def test_nothing_to_check_gives_nothing():
    assert Matcher([]).passages_from(Document(TIDE)) == list(Matcher([]).among()) == []


def test_a_planted_sentence_is_found_exactly_wherever_it_stands():
    chance = random.Random(0)
    for seed in range(40):
        sentence = filler(seed, 1)[-chance.randint(15, 31) :]
        text, source = (
            filler(seed + 5 * s)[chance.randrange(30) :] + sentence + filler(seed + s) for s in (100, 200)
        )
        assert shared(text, source) == [(sentence, sentence, Kind.VERBATIM)]


def test_chinese_kinds_are_told_apart():
    source = filler(1) + TIDE + KILN + filler(2)
    edited = (TIDE + KILN).replace("明显", "大大").replace("只能", "不得不").replace("办法", "技术")
    reworded = (
        "潮汐电站投产之后，泥沙淤积在湾内愈演愈烈，于是养殖网箱被搬去了较远的地方。"
        "从青瓷碎片来看，分层施釉早在宋代就被当地工匠学会，器物也卖到海外。"
    )
    for copy, kind in ((edited, Kind.EDITED), (reworded, Kind.REWORDED)):
        assert shared(filler(3) + copy + filler(4), source) == [(copy, TIDE + KILN, kind)]


def test_reordered_english_is_one_passage():
    copy = (
        "The town bought water from a neighbouring district while dredging went on for eleven weeks. "
        "Both outlet valves lay buried in silt, engineers found, once the reservoir was drained in October."
    )
    assert shared(OWLS + copy + LOOM, f"Rain was scarce. {DAM} Prices rose.") == [(copy, DAM, Kind.REWORDED)]


def test_own_text_between_two_copied_sentences_is_left_out():
    assert [found for found, *_ in shared(TIDE + BEES + KILN, TIDE + KILN)] == [TIDE, KILN]


def test_texts_on_one_topic_share_nothing():
    texts = [path.read_text("utf-8") for path in sorted(EXAMPLES.glob("??/*.txt"))]
    texts += [f"{own}随着经济社会的不断发展，{other}" for own, other in ((TIDE, BEES), (KILN, filler(1)))]
    assert list(Matcher([prepare(text) for text in texts]).among()) == []


def test_every_source_and_every_copy_is_found():
    text = filler(1) + TIDE + filler(2) + TIDE + TIDE
    found = passages(text, filler(3) + TIDE, filler(4), TIDE + filler(5) + TIDE)
    assert [(p.source, text[p.start : p.end]) for p in found] == [("0", TIDE)] * 3 + [("2", TIDE)] * 3


def test_a_document_is_not_its_own_source():
    first, second = Document(TIDE, "a.txt"), Document(TIDE, "a.txt")
    matcher = Matcher([prepare(first), prepare(second)])
    assert [(p.document, p.source_document) for p in matcher.among()] == [(1, 0), (0, 1)]
    assert [p.document for p in matcher.passages_from(first, skip=[0])] == [1]


def test_excluded_text_matches_on_neither_side():
    less = prepare(TIDE + KILN, [(0, len(TIDE))])
    for ours, theirs in ((less, prepare(TIDE + KILN)), (prepare(TIDE + KILN), less)):
        assert [p.source_text for p in Matcher([ours]).passages_from(theirs)] == [KILN]


def test_the_source_page_is_given():
    (found,) = Matcher([prepare(KILN)]).passages_from(Document(TIDE + KILN, pages=(0, len(TIDE))))
    assert found.source_page == 2


@pytest.mark.parametrize(
    ("original", "disguise", "trick"),
    [
        (TIDE, opencc.OpenCC("s2t").convert, Trick.TRADITIONAL),
        (TIDE, lambda text: text.translate(str.maketrans("里水网", "⾥⽔⽹")), Trick.LOOK_ALIKE),
        (TIDE, "\u200b".join, Trick.ZERO_WIDTH),
        (TIDE, " ".join, Trick.SPACES),
        (TIDE, lambda text: text.replace("泥沙", "泥\n\n\f沙").replace("快", "快[12]"), None),
        (DAM, lambda text: text.translate(str.maketrans("aeoE", "аеοΕ")), Trick.LOOK_ALIKE),
        (DAM, "\u200d".join, Trick.ZERO_WIDTH),
        (DAM, lambda text: " ".join(text[:-1]) + ".", Trick.SPACES),
        (
            DAM,
            lambda text: " ".join(w[:3] + " " + w[3:] if len(w) > 5 else w for w in text.split()),
            Trick.SPACES,
        ),
        (DAM, lambda text: text.replace("reservoir", "reser-\nvoir").replace("ee", "ｅｅ"), None),
    ],
)
def test_disguises_hide_nothing_and_are_flagged(original, disguise, trick):
    text = f"{BEES}{KILN}\n{disguise(original)}\n{LOOM}"
    (found,) = passages(text, f"{OWLS}\n{original}")
    assert (found.source_text, found.kind) == (original, Kind.VERBATIM)
    assert text[found.start : found.end].strip("\u200b\u200d 。.") == disguise(original).strip(
        "\u200b\u200d 。."
    )
    assert {d.trick for d in disguises(prepare(text))} == {trick} - {None}


def test_spaces_do_not_hide_edited_english():
    copy = " ".join(DAM.replace("found", "saw").replace("took", "needed").replace("town", "village"))
    assert [kind for *_, kind in shared(copy, OWLS + DAM + LOOM)] == [Kind.EDITED]


@pytest.mark.parametrize(
    "text",
    [
        opencc.OpenCC("s2t").convert(TIDE + KILN),
        "著名学者的著作和论著。",
        "Это совсем не маскировка.",
        "The αv and ρx terms.",
        DAM,
    ],
)
def test_ordinary_text_is_not_flagged(text):
    assert disguises(prepare(text)) == []


def test_a_template_is_found_edited_or_short():
    pledge = "本人保证所交的实验记录真实完整，没有请别人代写，也没有改动任何原始数据。"
    template = Template([f"实验报告\n{pledge}\n教师评语：\nSign here."])
    edited = pledge.replace("别人", "他人").replace("保证", "承诺")
    text = f"实验报告\n{TIDE}{edited}{KILN}\n教师评语：{BEES}\nSign it here."
    found = [text[start:end] for start, end in template.spans_in(text)]
    assert found == ["实验报告", edited, "教师评语：", "Sign it here."]


@pytest.mark.parametrize(("count", "listed"), [(6, 5), (7, 3), (12, 3)])
def test_text_that_everyone_shares_has_a_bounded_number_of_sources(monkeypatch, count, listed):
    monkeypatch.setattr(limits, "SOURCES_OF_SHARED_TEXT", 5)
    monkeypatch.setattr(limits, "SOURCES_OF_WIDELY_SHARED_TEXT", 3)
    matcher = Matcher([prepare(filler(n) + TIDE + filler(n + 50)) for n in range(count)])
    found = list(matcher.among())
    assert np.bincount([p.document for p in found]).tolist() == [listed] * count
    assert np.bincount([p.source_document for p in found]).tolist() == [listed] * count
    assert len(matcher.passages_from(Document(TIDE))) == count


def test_two_who_share_more_than_everyone_does_are_always_each_others_sources(monkeypatch):
    monkeypatch.setattr(limits, "SOURCES_OF_SHARED_TEXT", 5)
    monkeypatch.setattr(limits, "SOURCES_OF_WIDELY_SHARED_TEXT", 2)
    texts = [filler(0) + (KILN if n in (3, 11) else filler(n + 1, 1)) for n in range(16)]
    whole = [p for p in Matcher(list(map(prepare, texts))).among() if KILN in p.source_text]
    assert [(p.document, p.source_document, p.start) for p in whole] == [(11, 3, 0), (3, 11, 0)]


def test_text_that_many_reworded_is_found_in_all_of_them(monkeypatch):
    monkeypatch.setattr(seeds, "_HITS", 0)
    chance, taken = random.Random(4), filler(0, 3)
    # No run is long enough to be an exact one, and only the first sentence is rare enough for the budget.
    copies = [
        "".join(c for n, c in enumerate(part) if n % 9 != 8 and chance.random() < 0.9)
        for part in [taken] * 2 + [taken[31:]] * 28
    ]
    stock = filler(1, 20)
    matcher = Matcher([prepare(text) for text in copies + [stock] * 10])
    found = matcher.passages_from(Document(taken + filler(2, 60) + stock))
    assert {p.document for p in found} == set(range(40))


def test_workers_and_pickling_change_nothing(monkeypatch):
    monkeypatch.setattr(parallel, "SECONDS_BEFORE_WORKERS", 0)
    monkeypatch.setattr(parallel, "BATCH_WEIGHT", 1)
    documents = [Document(filler(n) + filler(n + 1), str(n)) for n in range(6)]
    matcher = Matcher([prepare(document) for document in documents])
    copy = pickle.loads(pickle.dumps(matcher))
    assert len(alone := list(matcher.among())) == 10
    assert list(copy.among(jobs=2)) == alone
    assert list(copy.against(documents, jobs=2)) == list(matcher.against(documents))


def test_a_text_may_arrive_at_an_odd_address():
    buffers = []
    sent = pickle.dumps(prepare(DAM), 5, buffer_callback=buffers.append)
    arrived = pickle.loads(sent, buffers=[memoryview(b" " + buffer.raw())[1:] for buffer in buffers])
    assert [p.kind for p in Matcher([arrived]).passages_from(arrived)] == [Kind.VERBATIM]


def test_passages_of_any_text_are_well_formed():
    chance = random.Random(1)
    scraps = [*DAM.split(), *TIDE.split("，"), *"。.\n ß\u200bﬃ“”1", "[3]", KILN, " re ser vo ir "]
    count = 0
    for _ in range(150):
        pieces = chance.choices(scraps, k=chance.randrange(1, 150))
        text, source = (" ".join(p for p in pieces if chance.random() < 0.85) for _ in range(2))
        reached = 0
        for p in passages(text, source):
            assert reached <= p.start < p.end <= len(text)
            assert p.source_text == source[p.source_start : p.source_end] != ""
            assert 0 <= p.similarity <= 1
            reached, count = p.end, count + 1
    assert count > 100


def test_letters_follow_their_definition():
    chance = random.Random(2)
    for _ in range(100):
        text = "".join(chance.choices("aZ９ß ﬃé\u0301\u200b。颱⻓о\U00020000\n²", k=20))
        wanted = [(ord(letter), place) for place, c in enumerate(text) for letter in letters_of_character(c)]
        found = letters_of(text)
        assert list(zip(found.codes.tolist(), found.places.tolist(), strict=True)) == wanted


def test_texts_prepared_together_are_as_when_alone():
    chance = random.Random(3)
    scraps = [*DAM.split(), *TIDE, *"。\n ß\u200bﬃ[3]", "&amp;", "<p", ">", "[12]", " re ser vo ir ", "x q z"]
    for _ in range(40):
        texts = [Document(" ".join(chance.choices(scraps, k=chance.randrange(25)))) for _ in range(6)]
        spans = [[(chance.randrange(30), chance.randrange(40))] for _ in texts]
        for together, alone in zip(prepare_each(texts, spans), map(prepare, texts, spans), strict=True):
            for name in ("letters", "places", "units", "bounds", "rejoined"):
                assert list(getattr(together, name)) == list(getattr(alone, name))


def test_passing_over_light_edits_gives_the_passages_that_chaining_gives(monkeypatch):
    chance, source = random.Random(5), filler(5, 30)
    copies = [
        filler(n + 6, 2)
        + "".join(c if chance.random() > rate else chance.choice(["", "乙", c + "丙丁"]) for c in source)
        + filler(n + 60, 2)
        for n, rate in enumerate([0.005, 0.02, 0.05, 0.1, 0.2] * 3)
    ]
    quick = [passages(copy, source) for copy in copies]
    monkeypatch.setattr(alignment, "_past_light_edits", lambda *_: (0, 0, 0.0))
    assert all(quick)
    assert [passages(copy, source) for copy in copies] == quick


def test_long_sides_compared_in_parts_score_as_when_whole(monkeypatch):
    monkeypatch.setattr(matching, "_CHUNK", 200)
    source = filler(5, 60)
    text = "".join(c for place, c in enumerate(source) if place > 900 or place % 10 != 5)
    ours, theirs = (side.replace("。", "") for side in (text, source))
    (found,) = passages(text, source)
    assert found.similarity == pytest.approx(
        2 * LCSseq.similarity(ours, theirs) / len(ours + theirs), abs=1e-3
    )


def test_matching_does_not_load_numba():
    script = (
        "import sys; from wenmai.copying.matching import Matcher;"
        "from wenmai.copying.prepared import prepare;"
        f"assert list(Matcher([prepare({DAM!r})] * 2).among()) and 'numba' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
