"""A model's tokenizer, which starts quickly for a few short texts.

Compiling XLM-R's 250,000 pieces takes most of a second, and a query takes milliseconds. A Unigram tokenizer
can only choose among the pieces that a text contains, so one made of just those gives the same tokens.
"""

import json
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from tokenizers import CompiledTokenizer, Tokenizer, Truncation, set_max_threads

# Past this many texts, or one this long, compiling every piece is the quicker way.
_FEW_TEXTS, _SHORT_TEXT = 20, 2000
# Always kept, so that the tokens which mark a text's ends keep their ids.
_LEADING_PIECES = 16
# Scores so high that six unknown characters beat one piece, or a text's own "<0x41>" would be read as "A".
_BYTES = [[piece, 100.0] for piece in [*(f"<0x{byte:02X}>" for byte in range(256)), "<unk>"]]


class Vocabulary(NamedTuple):
    # A tokenizer.json.
    whole: bytes
    # That file with only the pieces that are always kept. Empty where the short cut does not apply.
    outline: bytes
    # Every piece in UTF-8, sorted, with its id and its score.
    pieces: NDArray[np.bytes_]
    ids: NDArray[np.int32]
    scores: NDArray[np.float64]


def read_vocabulary(tokenizer: str) -> Vocabulary:
    spec, ends = json.loads(tokenizer), _compiled(tokenizer).encode("").ids
    model = spec["model"]
    entries = model["vocab"] if model.get("type") == "Unigram" and not model.get("byte_fallback") else []
    pieces, ids = np.unique(np.array([piece.encode() for piece, _ in entries], np.bytes_), return_index=True)
    scores = np.array([score for _, score in entries], np.float64)
    outline = b""
    if len(pieces) == len(entries) > _LEADING_PIECES > max([*ends, model.get("unk_id") or 0]):
        # An unknown character's score is reckoned from the lowest.
        kept = sorted({*range(_LEADING_PIECES), int(scores.argmin())})
        model |= {"vocab": [entries[number] for number in kept]}
        outline = json.dumps([spec, kept, max(len(piece) for piece, _ in entries)]).encode()
    return Vocabulary(tokenizer.encode(), outline, pieces, ids.astype(np.int32), scores[ids])


class ModelTokenizer:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self._short_cuts_left = _FEW_TEXTS if vocabulary.outline else 0

    def count(self, text: str) -> int:
        return len(self._encode(text, add_special_tokens=False))

    def ids(self, text: str, most: int) -> list[int]:
        """With the tokens that mark its start and end."""
        return self._encode(text, truncation=Truncation(most))

    def _encode(self, text: str, **options: Any) -> list[int]:
        text = text.encode(errors="replace").decode()
        if self._short_cuts_left > 0 and len(text) <= _SHORT_TEXT and (excerpt := self._excerpt(text)):
            self._short_cuts_left -= 1
            tokenizer, ids = excerpt
            return [ids[number] for number in tokenizer.encode(text, **options).ids]
        self._short_cuts_left = 0
        return list(self._whole.encode(text, **options).ids)

    @cached_property
    def _whole(self) -> CompiledTokenizer:
        return _compiled(self._vocabulary.whole.decode())

    def _excerpt(self, text: str) -> tuple[CompiledTokenizer, list[int]] | None:
        """A tokenizer for this text alone, and the real id of each of its pieces."""
        _, outline, pieces, ids, scores = self._vocabulary
        spec, kept, longest = json.loads(outline)
        spelled, bare = _normalized(spec, text), spec | {"added_tokens": []}
        if any(token["content"] in text + spelled for token in spec["added_tokens"]):
            return None
        parts = {
            spelled[start : start + size] for start in range(len(spelled)) for size in range(1, longest + 1)
        }
        wanted = np.array([part.encode() for part in parts], pieces.dtype)
        rows = np.minimum(np.searchsorted(pieces, wanted), len(pieces) - 1)
        entries = dict(zip(kept, spec["model"]["vocab"], strict=True))
        for row in rows[pieces[rows] == wanted]:
            entries[int(ids[row])] = [pieces[row].decode(), float(scores[row])]
        found = sorted(entries)
        model = spec["model"] | {"vocab": [entries[number] for number in found]}
        return _compiled(json.dumps(bare | {"model": model})), found


def _normalized(spec: dict[str, Any], text: str) -> str:
    """The text as the pieces are matched against it, spelled out by a tokenizer that knows only bytes."""
    model = {"type": "Unigram", "vocab": _BYTES, "unk_id": 256, "byte_fallback": True}
    speller = _compiled(json.dumps(spec | {"model": model, "added_tokens": [], "post_processor": None}))
    spellings = [*(bytes([byte]) for byte in range(256)), b"<unk>"]
    return b"".join(spellings[number] for number in speller.encode(text).ids).decode(errors="replace")


def _compiled(spec: str) -> CompiledTokenizer:
    set_max_threads(1)  # its pool of threads would not survive a fork
    return Tokenizer.from_str(spec).compile()
