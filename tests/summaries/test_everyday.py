import numpy as np
import pytest

from wenmai.core.document import Document
from wenmai.summaries.candidates import SentenceTable
from wenmai.summaries.everyday import everyday_features, is_everyday
from wenmai.summaries.salience import summary_scores
from wenmai.summaries.wording import Wording
from wenmai.text.analyzer import default_analyzer
from wenmai.text.batch import Batch
from wenmai.text.documents import as_document

RULES = """The shed by the north gate holds the garden's tools.

## Borrowing

Members borrow tools for a week. The key hangs in the hall.

## Repairs

Broken tools go on the red shelf. A volunteer mends them on Fridays.

## Summary

Every tool must be back in the shed within a week."""
GUIDE = Document(RULES, title="Sharing the tool shed")


def paragraphs(pattern, count=16):
    return "\n\n".join(pattern.format(number) for number in range(count))


KINDS = [
    (GUIDE, True),
    (paragraphs("I thank you for planting row {}. The beans grew well."), True),
    (paragraphs("乙方应当按合同支付第{}期租金。"), True),
    (Document(paragraphs("Row {} has beans. They grew well."), title="The garden"), True),
    (Document(paragraphs("Row {} has beans, the gardener said."), title="Beans thrive"), False),
    (Document("记者昨天走访了菜园。\n\n" + paragraphs("第{}垄种了豆子。"), title="豆子丰收"), False),
    (paragraphs("The parties will sign contract {}, the firm said."), False),
    (Document(f"Abstract: {RULES}", title="Sharing a tool shed"), False),
    (Document(paragraphs("Row {} has beans.", 60), title="Beans in rows"), False),
    ("The shed is open. Members borrow tools for a week.", False),
]


def table_of(*texts):
    return SentenceTable(Batch(default_analyzer(), list(map(as_document, texts))))


@pytest.mark.parametrize(("text", "expected"), KINDS, ids=range(len(KINDS)))
def test_everyday_documents_are_told_from_news_and_papers(text, expected):
    table = table_of(text)
    assert set(is_everyday(table, Wording(table)).tolist()) == {expected}


def test_what_headings_show():
    table = table_of(GUIDE)
    found = everyday_features(table, Wording(table), np.ones(len(table), bool))
    assert np.flatnonzero(found["opens a section"]).tolist() == [0, 1, 3, 5]
    assert np.flatnonzero(found["before the first heading"]).tolist() == [0]
    assert np.flatnonzero(found["under a heading that sums up"]).tolist() == [5]
    assert np.flatnonzero(found["like the headings"]).tolist() == [1]
    assert summary_scores(table).argmax() == 5


def test_scores_do_not_depend_on_the_kinds_in_the_batch():
    texts = [text for text, _ in KINDS]
    alone = np.concatenate([summary_scores(table_of(text)) for text in texts])
    assert summary_scores(table_of(*texts)).tolist() == alone.tolist()


def test_an_editors_note_is_an_aside():
    table = table_of("编辑部按：本篇由两位志愿者译出。\n\n菜园的工具都放在北门。")
    assert Wording(table).cues["aside"].tolist() == [True, False]


def test_only_the_opening_makes_an_announcement():
    news, rest = "We announce a second shed.", paragraphs("Row {} has beans.", 6)
    table = table_of(f"{news}\n\n{rest}", f"{rest}\n\n{news}")
    found = everyday_features(table, Wording(table), np.ones(len(table), bool))
    assert np.flatnonzero(found["announces"]).tolist() == [0]
    assert np.flatnonzero(found["opens an announcement"]).tolist() == list(range(7))
