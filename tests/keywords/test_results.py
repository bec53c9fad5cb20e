import copy
import dataclasses
import io
import pickle

import pytest

import wenmai
from wenmai.core.document import Document, Span
from wenmai.keywords.results import Keyword, Keywords
from wenmai.output.keywords import KEYWORDS_VIEW
from wenmai.output.summaries import summary_view
from wenmai.output.writers import to_json, write_to

DOCUMENT = Document(
    'Barn owls like "barn owls". 候鸟来了，我们看候鸟。', id='a "%s"', title="50%\u2028\x85\\"
)


def test_keywords_that_are_built_late_act_as_any_dataclass():
    found = wenmai.extract_keywords(DOCUMENT)
    plain = Keywords(found.id, found.title, tuple(found.keywords))
    assert Span(0, 9) in [keyword.spans[0] for keyword in plain.keywords]
    for act in (repr, hash, dataclasses.asdict, copy.deepcopy, lambda one: pickle.loads(pickle.dumps(one))):
        assert act(wenmai.extract_keywords(DOCUMENT)) == act(plain)
    with pytest.raises(AttributeError, match="keyword"):
        _ = found.keyword


def test_json_lines_are_those_of_the_records():
    results = [
        wenmai.extract_keywords(DOCUMENT),
        wenmai.extract_keywords(""),
        Keywords("%d", "", (Keyword('5% "\x7f%s', 1e-9, (Span(1, 2), Span(3, 4))), Keyword("a", 1.0, ()))),
    ]
    write_to(results, KEYWORDS_VIEW, "jsonl", stream := io.BytesIO())
    assert stream.getvalue().decode() == "".join(to_json(KEYWORDS_VIEW.record(one)) + "\n" for one in results)


def test_json_lines_of_summaries_are_those_of_their_records():
    view, texts = summary_view(scored=False, together=False), [DOCUMENT, ""]
    results = [
        *wenmai.summarize_each(texts),
        wenmai.summarize(DOCUMENT, query="owl"),
        wenmai.summarize_together(texts),
    ]
    write_to(results, view, "jsonl", stream := io.BytesIO())
    assert stream.getvalue().decode() == "".join(to_json(view.record(one)) + "\n" for one in results)
