"""The rules on arrays, and the short cuts in asking pdfium, against plain loops."""

import ctypes
import math
import random
import re
from collections import Counter
from contextlib import closing
from itertools import pairwise

import numpy as np
import pypdfium2
import pypdfium2.raw as pdfium
import pytest
import wordfreq
from reading.pdf.pdf_writer import Sheet, prose, wrap, write_pdf

from wenmai.reading.pdf import calls, columns, cues
from wenmai.reading.pdf.characters import UNKNOWN, spell
from wenmai.reading.pdf.engine import stand_in_fonts
from wenmai.reading.pdf.fragments import find_fragments, line_bounds, run_bounds
from wenmai.reading.pdf.glyphs import Glyphs
from wenmai.reading.pdf.hyphens import WrapMender, _is_rare_word
from wenmai.reading.pdf.layers import Layers
from wenmai.reading.pdf.letter_spacing import loose_runs
from wenmai.reading.pdf.lines import find_rows, share_a_line
from wenmai.reading.pdf.model import Fragment, Glyph, Space
from wenmai.reading.pdf.objects import Box
from wenmai.reading.pdf.reader import parse_pdf
from wenmai.reading.pdf.text_page import TextPage

SEEDS = range(25)


def random_sheet(chance):
    sheet = Sheet()
    alphabets = {
        "plain": "abcfj -",
        "bold": "AB 1",
        "ligatures": "ab\x01\x02",
        "nameless": "ab\x0c& ",
        "named": "ab\r%",
        "han": "河水涨了a",
        "vertical": "河水涨了",
    }
    for _ in range(chance.randint(1, 30)):
        font = chance.choice(list(alphabets))
        text = "".join(chance.choices(alphabets[font], k=chance.choice([1, 2, 5, 20])))
        sheet.commands.append(f"q {chance.choice([1, 1, 0.9])} 0 {chance.choice([0, 0, 0.2])} 1 0 0 cm")
        sheet.put(chance.uniform(20, 150), 12 * chance.randint(2, 40), text, chance.choice([7, 10]), font)
        sheet.commands.append("Q")
    return sheet


def asked_one_by_one(text_page):
    x, y, box, space = ctypes.c_double(), ctypes.c_double(), pdfium.FS_RECTF(), Space.NONE
    for index in range(pdfium.FPDFText_CountChars(text_page)):
        code = ord("-") if pdfium.FPDFText_IsHyphen(text_page, index) else None
        text = spell(code := code or pdfium.FPDFText_GetUnicode(text_page, index))
        is_raw = code != 0x20 and code < 0x3000 and pdfium.FPDFText_HasUnicodeMapError(text_page, index) == 1
        if text == " " and not is_raw:
            space = max(
                space, Space.GUESSED if pdfium.FPDFText_IsGenerated(text_page, index) else Space.WRITTEN
            )
            continue
        text = text.replace(" ", UNKNOWN)
        pdfium.FPDFText_GetCharOrigin(text_page, index, x, y)
        pdfium.FPDFText_GetLooseCharBox(text_page, index, box)
        size = pdfium.FPDFText_GetFontSize(text_page, index)
        yield text, x.value, box.right, -y.value, size, space, is_raw or text == UNKNOWN
        space = Space.NONE


@pytest.mark.parametrize("calls_before_kernel", [math.inf, -1])
@pytest.mark.parametrize("seed", SEEDS)
def test_glyphs_are_what_pdfium_says_of_each_character(seed, calls_before_kernel, monkeypatch):
    monkeypatch.setattr(calls, "CALLS_BEFORE_KERNEL", calls_before_kernel)
    data = write_pdf(random_sheet(random.Random(seed)))
    with stand_in_fonts(), closing(pypdfium2.PdfDocument(data)) as document:
        page = document[0]
        text_page, visible = page.get_textpage(), Box(*page.get_bbox())
        layers = Layers(page, visible)
        layers.unseen = {}
        glyphs, doubts = TextPage(text_page.raw).glyphs(visible, layers).directions[0]
        found = [
            (g.text, g.left, g.right, g.baseline, round(g.size, 3), g.space_before, doubt >= 0)
            for g, doubt in zip(glyphs.listed(), doubts.numbers, strict=True)
        ]
        assert found == list(asked_one_by_one(text_page.raw))


@pytest.mark.parametrize("seed", range(5))
def test_the_kernel_reads_a_document_as_the_plain_calls_do(seed, monkeypatch):
    chance = random.Random(seed)
    sheets = [random_sheet(chance) for _ in range(3)]
    sheets[0].lines(300, 40, wrap(prose("river", 30), 45)).put(300, 700, "too small to see", size=1)
    sheets[0].commands.append("1 g 300 700 200 30 re f 0 g q 0 0 100 800 re W n /Figure Do Q")
    sheets[0].figure = Sheet().put(20, 600, "inside").put(200, 600, "cropped")
    found = []
    for calls_before_kernel in (math.inf, -1):
        monkeypatch.setattr(calls, "CALLS_BEFORE_KERNEL", calls_before_kernel)
        found.append(parse_pdf(write_pdf(*sheets), "paper.pdf", 60))
    assert found[0] == found[1]
    assert found[0].hidden
    assert "cropped" not in found[0].text


def random_glyphs(seed):
    chance, glyphs = random.Random(seed), []
    x, y, size = 0.0, 0.0, 10.0
    for _ in range(300):
        x += chance.choice([0, 0, 0, 0.5, 2, 2, 7, 9, -12, -40, 40])
        y += chance.choice([0] * 8 + [-4, 4, 12])
        size = chance.choice([size] * 8 + [5.0, 7.0, 9.5, 10.0, 14.0])
        glyphs.append(Glyph(chance.choice("abcd河"), x, x := x + size / 2, y, size, False, Space.NONE))
    return glyphs


def are_on_one_line(first, second):
    return share_a_line(first.baseline, first.size, second.baseline, second.size)


@pytest.mark.parametrize("seed", SEEDS)
def test_lines_and_runs_end_where_a_walk_over_every_glyph_ends_them(seed):
    glyphs = random_glyphs(seed)
    lines, runs, anchor = [0], [0], glyphs[0]
    for index, (last, glyph) in enumerate(pairwise(glyphs), 1):
        if glyph.baseline != last.baseline and not are_on_one_line(glyphs[lines[-1]], glyph):
            lines.append(index)
        is_near = last.left - anchor.size < glyph.left < last.right + 0.8 * anchor.size
        if not (is_near and are_on_one_line(anchor, glyph)):
            runs.append(index)
        if runs[-1] == index or glyph.size > 0.9 * anchor.size:
            anchor = glyph
    assert line_bounds(Glyphs.of(glyphs)).tolist() == [*lines, len(glyphs)]
    assert run_bounds(Glyphs.of(glyphs)).tolist() == [*runs, len(glyphs)]


@pytest.mark.parametrize("seed", SEEDS)
def test_loose_runs_have_three_gaps_and_never_two_tight_pairs_in_a_row(seed):
    glyphs, pairs = random_glyphs(seed), ""
    for last, glyph in pairwise(glyphs):
        gap = glyph.left - last.right
        if glyph.baseline != last.baseline or gap >= 3.5 * glyph.size or glyph.text == "河":
            pairs += "|"
        else:
            pairs += "_" if gap > 0.08 * glyph.size and last.text != "河" else "."
    expected = [(run.start(), run.end() + 1) for run in re.finditer(r"_(?:\.?_){2,}", pairs)]
    assert list(zip(*loose_runs(Glyphs.of(glyphs)), strict=True)) == expected


@pytest.mark.parametrize("seed", SEEDS)
def test_a_documents_words_are_counted_without_the_halves_of_broken_ones(seed):
    chance = random.Random(seed)
    lines = ["".join(chance.choices("aAbé河-- 1_", k=chance.randint(1, 9))) for _ in range(60)]
    expected = Counter()
    for above, line in pairwise(["", *lines]):
        words = re.findall("[abé]+(?:-[abé]+)*", line.lower())
        for word in words[above.endswith("-") : len(words) - line.endswith("-")]:
            expected.update([*word.split("-"), *map("-".join, pairwise(word.split("-")))])
    assert {word.decode(): count for word, count in WrapMender(lines).counts.items() if count} == expected


def test_the_ends_of_lines_are_judged_as_their_patterns_would_judge_the_whole():
    chance = random.Random(0)
    for _ in range(3000):
        text = "".join(chance.choices('a河 1.。;:)"[],', k=chance.randint(0, 8)))
        assert cues.ends_sentence(text) == bool(cues._SENTENCE_END.search(text))
        assert cues.ends_clause(text) == bool(cues._CLAUSE_END.search(text))


@pytest.mark.parametrize("seed", range(5))
def test_a_page_has_the_same_fragments_in_any_batch(seed):
    pages = [random_glyphs(seed + 100 * number)[:size] for number, size in enumerate((300, 0, 1, 40, 300))]
    alone = [find_fragments([Glyphs.of(glyphs)])[0] for glyphs in pages]
    assert find_fragments([Glyphs.of(glyphs) for glyphs in pages]) == alone


def test_the_packed_list_of_rare_words_answers_as_wordfreq_does():
    listed, chance = wordfreq.get_frequency_dict("en", "large"), random.Random(0)
    words = chance.sample([word for word in listed if len(word) > 6 and word.isalpha()], 100)
    for word in (*words, *(word[1:] for word in words), *(word[:-1] for word in words)):
        assert _is_rare_word(word) == (word in listed)


def test_the_quick_look_for_a_gutter_misses_none(monkeypatch):
    chance, pages = random.Random(0), []
    for _ in range(400):
        spans = [(left, left + chance.choice([20, 60, 95, 130, 190])) for left in (0, 0, 30, 120, 200, 230)]
        spans = chance.sample(spans, chance.randint(2, 3))
        size = chance.choice([8, 10, 24])
        parts = [
            Fragment("text", left, right, 30 * row + chance.choice([0, 3]), size, False, [])
            for row in range(chance.randint(3, 8))
            for left, right in spans
            if chance.random() < 0.7
        ]
        pages.append(find_rows(parts))
    found = list(map(columns._find_gutter, pages))
    monkeypatch.setattr(columns, "_may_have_gutter", lambda *_: True)
    assert found == list(map(columns._find_gutter, pages))
    assert 20 < found.count(None) < 380


@pytest.mark.parametrize("seed", range(5))
def test_leaving_distant_shapes_undrawn_hides_the_same_text(seed, monkeypatch):
    chance, sheet = random.Random(seed), Sheet().lines(50, 40, wrap(prose("river", 30), 45))
    for _ in range(40):
        x, y, width, height = (chance.randint(5, most) for most in (500, 750, 200, 90))
        grey, paint = chance.choice("01"), chance.choice("ffS")
        sheet.commands.append(f"q {grey} g 9 w {x} {y} {width} {height} re {paint} Q")
        sheet.put(chance.randint(5, 500), chance.randint(300, 750), "bank")
    found = parse_pdf(write_pdf(sheet), "paper.pdf", 60)
    monkeypatch.setattr(Layers, "_far_from", lambda *_: np.empty(0, int))
    assert found == parse_pdf(write_pdf(sheet), "paper.pdf", 60)
    assert found.hidden
