import pytest
from copying.texts import BRIDGE, ENTRY, FERRY, PHARMACY, STRAW, TIDES, size
from reading.word_files import docx, paragraph

from wenmai import check, read

BARE = TIDES[:-1]
OWLS = (
    "Barn owls hunt voles over the farmers' rough grass, and they don't need any light to find them "
    "on the darkest nights."
)
RYE = (
    "Rye bread needs an extremely hot oven and an overnight rest before slicing, otherwise crumbs stick "
    "everywhere."
)
OWN = "My own visit came much later."
WORKS = "Works Cited\n\nHollin, Ann. Silted Harbours. Example Press, 2019."


def uncited(text, source):
    (result,) = check([text], [source])
    assert result.figures.copied >= 0.7 * min(size(text), size(source))
    return result.figures.copied_without_cited


@pytest.mark.parametrize("marks", ["“”", '""', "‘’", "''", "«»", "„“", "「」", "『』", "〝〞", ("``", "''")])
@pytest.mark.parametrize("text", [TIDES, OWLS, STRAW], ids=["plain", "apostrophes", "zh"])
def test_every_kind_of_quotation_mark(marks, text):
    assert uncited(f"One survey says: {marks[0]}{text}{marks[1]} {OWN}", text) == 0


@pytest.mark.parametrize("apostrophe", "'’")
def test_apostrophes_quote_nothing(apostrophe):
    text = f"In the '90s it wasn't so. {TIDES} The pilots' boats stayed.".replace("'", apostrophe)
    assert uncited(text, TIDES) == size(TIDES)


@pytest.mark.parametrize("ending", ["", f"\n\n{WORKS}"], ids=["no list", "list"])
@pytest.mark.parametrize(
    "written",
    [
        *(
            f"{BARE} ({mark})."
            for mark in (
                "Hollin 45",
                "Hollin 45-47",
                "Hollin and Ash 45",
                "Hollin et al. 45",
                "Hollin, Silted Harbours 45",
                "Hollin, p. 45",
                "qtd. in Hollin 45",
                "“Silted Harbours” 45",
                "Hollin, n.d.",
                "Hollin, n.d., para. 3",
                "Hollin, in press",
                "Hollin 2019",
                "Hollin 2019: 45",
                "see Hollin & Ash, 2019; van Dam, 2020",
                "Port Authority, 2019",
                "ibid., 46",
            )
        ),
        f"{TIDES} (Hollin 45)",
        f"Hollin (2019) found that t{TIDES[1:]}",
        f"Hollin's (2019) view is that t{TIDES[1:]}",
        f"According to Hollin et al. (n.d.), t{TIDES[1:]}",
    ],
    ids=lambda written: written.replace(BARE[1:], ""),
)
def test_english_citations_cover_their_sentence_only(written, ending):
    (result,) = check([f"{written} {RYE} {OWN}{ending}"], [TIDES, RYE])
    assert (result.figures.copied >= size(TIDES, RYE), result.figures.copied_without_cited) == (
        True,
        size(RYE),
    )


@pytest.mark.parametrize(
    "written",
    [
        *(
            f"{STRAW[:-1]}{mark}。"
            for mark in ("（某甲 2020）", "（某甲等，2020：45）", "（某甲，第45页）", "〔1〕", "【1】")
        ),
        f"{STRAW[:-1]}（《农政全书·农事》）。",
        f"{STRAW[:-1]}（转引自某甲，2020年）。",
        f"某甲（2020）指出，{STRAW}",
        f"某甲等（2020）指出，{STRAW}",
    ],
    ids=lambda written: written.replace(STRAW[:-1], ""),
)
@pytest.mark.parametrize("ending", ["", f"\n参考文献\n{ENTRY}"], ids=["no list", "list"])
def test_chinese_citations(written, ending):
    assert uncited(f"{written}我们另有看法。{ending}", STRAW) == 0


@pytest.mark.parametrize(
    "aside",
    ["(Figure 3)", "(Table 12)", "(May 2019)", "(Since 2019)", "(45)", "(Windows 10)", "in Leith (2012)"],
)
def test_other_brackets_cite_nothing(aside):
    assert uncited(f"{BARE} {aside}.\n\n{WORKS}", TIDES) >= size(TIDES)


@pytest.mark.parametrize(
    "written",
    [
        f"Hollin (2019) puts it this way:\n\n{TIDES} {RYE}",
        f"Hollin puts it this way:\n\n{TIDES} {RYE} (45)",
        f"It has been put this way:\n\n{TIDES} {RYE} (Hollin 45)",
        f"{TIDES} {RYE}\n\n— Hollin (2019)",
        f"She writes, “{TIDES}\n\n“{RYE}”",
    ],
    ids=range(5),
)
def test_block_quotations(written):
    (result,) = check([f"{OWN}\n\n{written}\n\n{OWN}\n\n{OWLS}"], [f"{TIDES} {RYE}", OWLS])
    assert result.figures.copied_without_cited == size(OWLS) < result.figures.copied


@pytest.mark.parametrize(
    ("note", "left"),
    [("《北方旱地水利志》，第12页。", 0), ("这一点后面还要谈到。", size(STRAW))],
    ids=["work", "aside"],
)
def test_a_note_cites_if_it_names_a_work(note, left):
    assert uncited(f"{STRAW}①\n{PHARMACY}\n注释\n① {note}", STRAW) == left


@pytest.mark.parametrize(
    "source",
    [
        f"{RYE} “{TIDES}”",
        f"{RYE} ‘{TIDES}’ {OWLS}",
        f"“{TIDES}”",
        f"{RYE} {BARE} (Hollin 45).",
        f"{RYE} {BARE} (Hollin, n.d.).",
        f"Hollin (2019) found that t{TIDES[1:]}",
        f"Hollin (2019) puts it this way:\n\n{TIDES}",
        f"{FERRY}有人说：“{STRAW}”",
        f"{FERRY}{STRAW[:-1]}[3]。",
        f"某甲（2020）指出，{STRAW}",
    ],
    ids=range(10),
)
def test_marks_that_came_with_the_text_cite_nothing(source):
    (result,) = check([f"{source}\n\n{OWN}"], [source])
    assert result.figures.copied_without_cited == result.figures.copied > 0


@pytest.mark.parametrize(
    ("text", "note"), [(STRAW, "某甲：《旱地水利志》，第12页。"), (TIDES, "Hollin, Harbours (2019), 45.")]
)
def test_a_word_footnote_cites_unless_it_came_with_the_text(tmp_path, text, note):
    def noted(name, *numbers):
        call = '<w:r><w:footnoteReference w:id="{}"/></w:r>'.format
        body = [
            paragraph(said, call(n))
            for said, n in zip([text, FERRY][: len(numbers)][::-1], numbers, strict=True)
        ]
        notes = "".join(f'<w:footnote w:id="{n}">{paragraph(note)}</w:footnote>' for n in numbers)
        (tmp_path / name).write_bytes(
            docx(*body, paragraph(PHARMACY if len(numbers) > 1 else BRIDGE), footnotes=notes)
        )
        return next(read(tmp_path / name))

    ours = noted("ours.docx", 1)
    (honest,), (copied,) = check([ours], [text]), check([ours], [noted("theirs.docx", 1, 2)])
    assert honest.figures.copied_without_cited == 0 < honest.figures.copied
    assert copied.figures.copied_without_cited >= size(text)


def test_a_power_in_the_source_is_no_mark():
    source = f"每块试验田占地40m²，{STRAW}"
    assert uncited(f"{source[:-1]}[1]。", source) == 0


def test_changing_the_copied_marks_does_not_help():
    source = f"{RYE} “{TIDES}”"
    assert uncited(source.replace("“", "'").replace("”", "'"), source) == size(RYE, TIDES)
    source = f"{STRAW[:-1]}[7]。{BRIDGE[:-1]}[8]。{FERRY}"
    written = f"{STRAW[:-1]}[1]。{BRIDGE[:-1]}[2]。{FERRY[:-1]}[3]。"
    assert uncited(written, source) == size(STRAW, BRIDGE)


def test_the_writers_own_marks_count_beside_the_sources():
    assert uncited(f"She writes: “{RYE} ‘{TIDES}’”", f"{RYE} “{TIDES}”") == 0
    assert uncited(f"{BARE} (Hollin 45).", f"{BARE} (Ash, 2001).") == 0


def test_two_writers_may_quote_or_cite_one_text():
    quoting = [f"{RYE} As one survey says, “{TIDES}”", f"{OWLS} We read: “{TIDES}”"]
    citing = [f"{own}\n\n{BARE} (Hollin, 2019)." for own in (RYE, OWLS)]
    for result in [*check(quoting), *check(citing, [TIDES])]:
        assert result.figures.copied_without_cited < 15 < size(TIDES) <= result.figures.copied


@pytest.mark.parametrize(
    ("form", "between", "ending", "most"),
    [
        ("{}。", "", "[1]", 500),
        ("{}，", "", "[1]。", 500),
        ("{}[1]。", "", "", 1000),
        ("“{}。”", "\n", "", 1000),
    ],
)
def test_marks_do_not_excuse_a_whole_text(form, between, ending, most):
    sentences = ["".join(chr(0x4E00 + 40 * row + place) for place in range(40)) for row in range(100)]
    written = between.join(map(form.format, sentences)) + ending
    assert 4000 - most <= uncited(written, "。".join(sentences)) < 4000
