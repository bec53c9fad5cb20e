"""The formats that a view writes itself are the bytes that the usual writers give."""

from dataclasses import replace
from io import BytesIO

import pytest

import wenmai
from wenmai.output.documents import sentences_view
from wenmai.output.stages import VECTORS_VIEW
from wenmai.output.writers import write_to

TEXTS = {'=a,"b': 'Owls "hunt" \\ at\u2028night\x7f.\n\n河水涨了。 =1+2 a,b', "": "The.", "c\td": "-x 100%"}


def written(results, view, format):
    write_to(results, view, format, stream := BytesIO())
    return stream.getvalue()


@pytest.mark.parametrize("words", [False, True])
@pytest.mark.parametrize("format", ["json", "jsonl"])
def test_sentences(words, format):
    found, view = list(wenmai.list_sentences_each(TEXTS, words=words)), sentences_view(words)
    assert written(found, view, format) == written(found, replace(view, own_formats={}), format)


@pytest.mark.parametrize("format", ["csv", "tsv"])
def test_vectors(format):
    found = [*wenmai.vectorize(TEXTS, analyzer=wenmai.Analyzer(segmented=True)).by_document()]
    found += [wenmai.Vector("none", {}), wenmai.Vector("", {"": 1.0})]
    plain = replace(VECTORS_VIEW, own_formats={})
    assert written(found, VECTORS_VIEW, format) == written(found, plain, format)
