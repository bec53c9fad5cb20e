"""What goes in comes out, and what is removed is gone."""

import math
import os
import random
import sys
from dataclasses import fields, replace
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from stored import AS_GIVEN, files, found, sql

from wenmai import Block, Document, Library, LibraryError, Role, Span, UsageError
from wenmai.core.document import Context, HiddenText, Origin, RunningHead, TagSide
from wenmai.library.packing import pack, unpack

FULL = Document(
    "标题\n\nOak\0 \ud83d\ude00 \U0001f600 trees²",
    id="id\0\udcff",
    title="题\ud800",
    origin=Origin("/\udcfe/表.xlsx", 3, "一月"),
    blocks=(Block(0, 2, Role.TITLE), Block(4, 20)),
    pages=(0, 4),
    unread_pages=(3,),
    ocr_pages=(2,),
    hidden=(HiddenText(1, 40),),
    unread_pictures=(2,),
    picture_texts=(Span(0, 2),),
    unread_parts=("a.csv (it is a table)",),
    superscripts=(Span(19, 20),),
    running_heads=(RunningHead(1, "学报"),),
    sentences=(Span(0, 2), Span(4, 20)),
    contexts=(Context("p", "It grows.", 4), Context("q", "So it does.")),
    tag_side=TagSide.NONE,
    stored_in="another library",
    modified=1_620_000_000_123_456_789,
    metadata={
        "numbers": [1, -0.5, 10**5000, -(2**64), math.inf, True, None, Decimal("1.10")],
        "times": [datetime(2020, 1, 2, 3, tzinfo=UTC), date(2020, 1, 2), time(3, 4), timedelta(1, 2, 3)],
        "\udc80": {"nested": {1: b"\0", (2, 3): ""}},
    },
)
ANY_TEXT = st.text(st.characters() | st.sampled_from("汉字\ud83d\ude00\ufeff\0"))
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | ANY_TEXT,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(ANY_TEXT, inner, max_size=3),
    max_leaves=6,
)


def test_every_part_of_a_document_comes_back(tmp_path):
    assert all(getattr(FULL, part.name) != getattr(Document(""), part.name) for part in fields(Document))
    library = Library(tmp_path / "a?b#c %41")
    library.add(FULL, on_notice=lambda notice: None)
    (back,) = library
    assert back == library.get(FULL.id) == FULL
    assert back.blocks[0].role is Role.TITLE
    assert back.tag_side is TagSide.NONE
    assert found(library, "oak") == [FULL.id]
    assert library.verify().ok


@given(ANY_TEXT, JSON)
def test_any_text_and_any_json_come_back(text, value):
    document = Document(text, "a", sentences=(), metadata={"value": value})
    assert unpack("a", None, *pack(document)[:3]) == document


def test_other_metadata_is_converted_or_refused(tmp_path):
    library = Library(tmp_path)
    library.add(Document("oak", "a", metadata={"n": np.int64(3), "v": (np.float32(0.5),), "x": math.nan}))
    n, v, x = library.get("a").metadata.values()
    assert (n, v, math.isnan(x)) == (3, [0.5], True)
    with pytest.raises(UsageError, match="object"):
        library.add(Document("elm", "b", metadata={"x": object()}))
    assert len(library) == 1


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
def test_undecodable_file_names(shell):
    name, folder = os.fsdecode(b"\xb1\xa8\xb8\xe6.txt"), os.fsdecode(b"\xbf\xe2")
    library = Library(folder)
    library.index(shell.file(name, "oak"))
    assert found(library, "oak") == [name]
    assert shell.records("export", folder)[0]["id"] == name
    assert shell.records("remove", folder, name)[0]["removed"] == 1


def test_filters_see_only_live_metadata(tmp_path):
    library = Library(tmp_path)
    library.add(Document("oak", str(n), metadata={"year": 2000 + n, f"only{n}": 1}) for n in range(3))
    library.remove("1")
    assert found(library, "oak year:>=2001") == ["2"]
    assert library.info().fields == {"year": 2, "only0": 1, "only2": 1}


def test_removed_and_replaced_documents_leave_the_disk(tmp_path):
    chance = random.Random(0)
    words = [[chance.randbytes(8).hex() for _ in range(chance.choice([3, 30, 90, 1500]))] for _ in range(120)]
    documents = [
        Document(" ".join(own), str(n), sentences=(Span(0, 17 * len(own) - 1),), metadata={"note": own[0]})
        for n, own in enumerate(words)
    ]
    library = Library(tmp_path, analyzer=AS_GIVEN)
    library.add(documents)

    def traces(numbers):
        disk = b"".join(files(tmp_path).values())
        packed = {n: pack(documents[n]) for n in numbers}
        marks = {
            n: (p.content[8:24], p.content[-16:], p.metadata, words[n][0][4:].encode())
            for n, p in packed.items()
        }
        return sum(mark in disk for own in marks.values() for mark in own)

    order = chance.sample(range(120), 120)
    assert traces(order[:10]) >= 30
    for start in range(0, 120, 20):
        library.remove(*map(str, order[start : start + 15]))
        library.add(
            replace(documents[n], text="new", sentences=None, metadata={})
            for n in order[start + 15 : start + 20]
        )
        assert traces(order[start : start + 20]) == 0
    assert library.info().bytes < 200_000


def damage(path, place):
    data = bytearray(path.read_bytes())
    data[place] ^= 0x55
    path.write_bytes(data)


@pytest.mark.parametrize(
    "harm",
    [
        lambda path: damage(path, 40),
        lambda path: damage(path, -1),
        lambda path: path.write_bytes(b""),
        lambda path: path.unlink(),
    ],
)
def test_a_damaged_segment_is_named_and_can_be_rebuilt(harm, tmp_path):
    Library(tmp_path).add([Document("oak", "a"), Document("elm", "b")])
    (segment,) = tmp_path.glob("*.segment")
    harm(segment)
    library = Library(tmp_path)
    assert segment.name in library.verify().problems[0]
    for use in (lambda: library.search("oak"), lambda: library.remove("b")):
        with pytest.raises(LibraryError, match=f"{segment.name}.*rebuild"):
            use()
    assert len(list(library)) == library.rebuild().documents == 2
    assert (library.verify().ok, found(library, "oak")) == (True, ["a"])


def test_a_damaged_document_is_named_and_can_be_removed(tmp_path):
    library = Library(tmp_path)
    library.add([Document("oak", "a", metadata={"k": 1}), Document("elm", "b")])
    sql(tmp_path, "UPDATE contents SET packed = (SELECT packed FROM contents WHERE number = 2)")
    assert library.verify().problems == ("the stored document a is damaged; remove it and index it again",)
    errors = []
    assert [document.id for document in library.documents(on_error=errors.append)] == ["b"]
    library.remove("a")
    assert (len(errors), library.verify().ok) == (1, True)


@pytest.mark.parametrize(
    "statement",
    [
        "DELETE FROM segments",
        "UPDATE fields SET documents = 5",
        "UPDATE settings SET value = CAST(replace(value, '0.', '9.') AS BLOB)",
    ],
)
def test_wrong_counts_are_found_and_mended(statement, tmp_path):
    library = Library(tmp_path)
    library.add(Document("oak", "a", metadata={"k": 1}))
    sql(tmp_path, statement)
    assert not library.verify().ok
    library.rebuild()
    assert library.verify().ok
