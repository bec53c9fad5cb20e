"""What linking needs of every paper, in a form that is far quicker to load than its record."""

import zlib
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from wenmai.library.packing import compress, decode, encode
from wenmai.papers.matching import Clues
from wenmai.papers.paper import CitingSentence, Paper, Reference

_NO_REFERENCE, _NO_SENTENCE = Reference("", 0, 0), CitingSentence(0, 0, "", ())


class Outline(NamedTuple):
    # Enough to find its copies and to be cited. Its references, sentences and given contexts are blank.
    paper: Paper
    packed_clues: bytes  # needed only when a work is added, so unpacked only then

    @classmethod
    def of(cls, paper: Paper, clues: list[Clues]) -> "Outline":
        blank = replace(
            paper,
            sections=(),
            references=(_NO_REFERENCE,) * len(paper.references),
            citing_sentences=(_NO_SENTENCE,) * len(paper.citing_sentences),
            given_contexts=tuple(context._replace(text="") for context in paper.given_contexts),
        )
        return cls(blank, compress(encode(clues)))

    @classmethod
    def unpack(cls, packed: bytes, id: str) -> "Outline | None":
        """None if it is damaged."""
        try:
            record, references, sentences, clues = decode(zlib.decompress(packed))
        except (zlib.error, TypeError):
            return None
        record |= {"id": id, "references": (), "citing_sentences": ()}
        blanks = {
            "references": (_NO_REFERENCE,) * references,
            "citing_sentences": (_NO_SENTENCE,) * sentences,
        }
        return cls(replace(Paper.from_record(record), **blanks), clues)

    def pack(self) -> bytes:
        paper = self.paper
        record = replace(paper, references=(), citing_sentences=()).to_record()
        del record["id"]
        return compress(
            encode([record, len(paper.references), len(paper.citing_sentences), self.packed_clues])
        )

    def clues(self) -> Iterator[Clues]:
        """Those of each of its references."""
        return map(Clues._make, decode(zlib.decompress(self.packed_clues)))
