"""The words of many documents as the `Words` of one text."""

from collections.abc import Sequence

import numpy as np

from wenmai.arrays import Ints
from wenmai.document import Document
from wenmai.text.analyzer import STOP, Analyzer, Words
from wenmai.text.joined import JoinedWords


def can_join(analyzer: Analyzer, document: Document) -> bool:
    is_default = type(analyzer) is Analyzer and analyzer.stopwords is None
    is_default = is_default and not (analyzer.segmented or analyzer.dictionary)
    return is_default and bool(document.blocks) and document.sentences is None


def joined_words(analyzer: Analyzer, documents: Sequence[Document]) -> tuple[Words, Ints]:
    words = JoinedWords(analyzer, documents)
    forms, form_ids = np.unique(words.forms, return_inverse=True)
    terms, term_ids = np.unique(np.append(words.terms, STOP), return_inverse=True)
    spell = words.book.spell
    found = Words(
        words.starts, words.ends, form_ids, term_ids[:-1] - 1, spell(forms), spell(terms[1:]), words.folded
    )
    return found, words.text_bounds
