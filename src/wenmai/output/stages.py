"""How the stages of the similarity pipeline are shown, and vectors written as one sparse matrix."""

import json
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import repeat
from typing import Any, BinaryIO

import numpy as np

from wenmai.api.stages import Posting, Term, Vector, Vectors, WordList
from wenmai.core.arrays import pieces
from wenmai.core.errors import WenmaiError
from wenmai.output.bulk import delimited_cell
from wenmai.output.terminal import sections, table, width
from wenmai.output.view import Cell, View
from wenmai.output.writers import DELIMITERS, delimited, delimited_rows
from wenmai.text.lazy import Memo
from wenmai.vectors.sparse import canonical_rows

_VECTOR_COLUMNS = ("document", "word", "weight")


def _text(listed: WordList) -> str:
    """What `--segmented` reads back. An empty line would be no document, and would change every IDF."""
    words = listed.words or [f"(empty:{listed.id})"]
    return " ".join("_".join(word.split()) for word in words)


def _corpus_lines(corpus: Iterable[WordList]) -> Iterator[str]:
    written = 0
    for listed in corpus:
        blank = max((listed.line or 0) - written - 1, 0)
        yield from repeat("", blank)
        yield _text(listed)
        written += blank + 1


def _vector_lines(vector: Vector) -> Iterator[str]:
    widest = max(map(width, vector.weights), default=0)
    for word, weight in sorted(vector.weights.items(), key=lambda entry: -entry[1]):
        yield f"  {word}{' ' * (widest - width(word))}  {weight:.6f}"
    if not vector.weights:
        yield "  (no words)"


def _vector_rows(vector: Vector) -> list[tuple[Cell, ...]]:
    return [(vector.id, *entry) for entry in vector.weights.items()] or [(vector.id, None, None)]


def _vector_table(delimiter: str, vectors: Iterable[Vector]) -> Iterator[str]:
    """The lines of the `_vector_rows`, with each id and word made into a cell once."""
    cells = Memo[str, str](partial(delimited_cell, delimiter))
    yield from delimited(_VECTOR_COLUMNS, [], delimiter)
    for vector in vectors:
        if vector.weights:
            id = delimited_cell(delimiter, vector.id) + delimiter
            yield "\n".join(
                [f"{id}{cells[w]}{delimiter}{weight!r}\r" for w, weight in vector.weights.items()]
            )
        else:
            yield from delimited_rows(_vector_rows(vector), delimiter)


def _term_lines(terms: Iterable[Term]) -> Iterator[str]:
    """The word as it is written, and its stem if any word has another."""
    rows = [(t.written, str(t.documents), str(t.count), "" if t.word == t.written else t.word) for t in terms]
    shown = 4 if any(row[-1] for row in rows) else 3
    return table(
        ("Word", "Documents", "Count", "Counted as")[:shown], (row[:shown] for row in rows), right=(1, 2)
    )


def _npz(vectors: Vectors, stream: BinaryIO) -> None:
    """What `scipy.sparse.save_npz` writes, and two JSON lists: NumPy would pad strings to the longest."""
    rows = canonical_rows(vectors.matrix.to_sparse())
    np.savez_compressed(
        stream,
        format=b"csr",
        shape=rows.shape,
        data=rows.data,
        indices=rows.indices,
        indptr=rows.indptr,
        ids=json.dumps(vectors.ids, ensure_ascii=False),
        words=json.dumps(vectors.matrix.terms, ensure_ascii=False),
    )


def _matrix_market(vectors: Vectors, stream: BinaryIO) -> None:
    """The names are comments in ASCII JSON, as the format is ASCII."""
    matrix = vectors.matrix
    stream.write(b"%%MatrixMarket matrix coordinate real general\n")
    for kind, names in (("id", vectors.ids), ("word", matrix.terms)):
        stream.writelines(f"%{kind} {json.dumps(name)}\n".encode() for name in names)
    stream.write(f"{matrix.size} {len(matrix.terms)} {len(matrix.values)}\n".encode())
    for piece in pieces(len(matrix.values)):
        columns = matrix.rows[piece] + 1, matrix.columns[piece] + 1, matrix.values[piece].astype(np.float64)
        entries = zip(*(column.tolist() for column in columns), strict=True)
        stream.write(b"".join(map(b"%d %d %r\n".__mod__, entries)))


def _write_matrix(
    write: Callable[[Vectors, BinaryIO], None], results: Iterable[Vectors], stream: BinaryIO
) -> None:
    (vectors,) = results
    if not vectors.matrix.terms:
        raise WenmaiError("similarity.empty_matrix")
    write(vectors, stream)


TERMS_VIEW: View[Term] = View(
    readable=_term_lines,
    columns=("word", "documents", "count", "written"),
    rows=lambda term: [(term.word, term.documents, term.count, term.written)],
)
CORPUS_VIEW: View[WordList] = View(
    readable=_corpus_lines,
    columns=("id", "text"),
    rows=lambda listed: [(listed.id, _text(listed))],
    record=lambda listed: {"id": listed.id, "text": _text(listed)},
)
VECTORS_VIEW: View[Vector] = View(
    readable=lambda vectors: sections((vector.id, "", _vector_lines(vector)) for vector in vectors),
    columns=_VECTOR_COLUMNS,
    rows=_vector_rows,
    own_formats={name: partial(_vector_table, delimiter) for name, delimiter in DELIMITERS.items()},
)
POSTINGS_VIEW: View[Posting] = View(
    readable=lambda postings: table(
        ("Word", "Document", "Weight"),
        ((p.word, p.document, f"{p.weight:.6f}") for p in postings),
        right=(2,),
    ),
    columns=("word", "document", "weight"),
    rows=lambda posting: [(posting.word, posting.document, posting.weight)],
)
# Takes a list of one `Vectors`, and has only these formats.
MATRIX_VIEW: View[Vectors] = View(
    readable=lambda results: iter(()),
    columns=(),
    rows=lambda vectors: (),
    binary_formats={"npz": partial(_write_matrix, _npz), "mtx": partial(_write_matrix, _matrix_market)},
)
# For each stage of a `Workbench`.
STAGE_VIEWS: dict[str, View[Any]] = {
    **dict.fromkeys(("corpus", "selected"), CORPUS_VIEW),
    **dict.fromkeys(("once", "rest", "kept"), TERMS_VIEW),
    "vectors": VECTORS_VIEW,
    "index": POSTINGS_VIEW,
}
