import pickle

import pytest

import wenmai
from wenmai import Analyzer, Document, ReadError, UsageError, evaluate_keywords, evaluate_summaries
from wenmai.evaluation.evaluator import SummaryEvaluator

TEXT = (
    "Rain fell all week. The river flooded the old town. Salt from the river harmed the soil of the town. "
    "Farmers tested the soil for salt. The mayor resigned."
)


def test_mean_and_pooled_counts_at_each_cut():
    predictions = {"tool": [["a", "x", "b"], ["y"]]}
    scores = evaluate_keywords(["one", "two"], [["a", "b"], "c;d;e"], predictions=predictions, k=[1, None])
    assert [(s.measure, s.average, s.precision, s.recall, s.f) for s in scores] == [
        ("F@1", "mean", 0.5, 0.25, pytest.approx(1 / 3)),
        ("F@all", "mean", pytest.approx(1 / 3), 0.5, 0.4),
        ("F@1", "pooled", 0.5, 0.2, pytest.approx(2 / 7)),
        ("F@all", "pooled", 0.5, 0.4, pytest.approx(4 / 9)),
    ]


def test_the_best_of_several_keyword_lists_counts():
    assert evaluate_keywords(["one"], [[["a", "b"], ["c"]]], predictions={"tool": {"1": "c"}})[0].f == 1


def test_a_list_of_highlights_is_one_reference():
    document = Document("text", metadata={"Highlights": ["Rain fell.", "Rivers rose."]})
    assert evaluate_summaries([document], predictions={"tool": ["Rain fell."]})[0].recall == 0.5


def test_a_row_runs_its_method_with_its_own_settings_before_the_shared_ones():
    wanted = wenmai.summarize(TEXT, 2, similarity="bm25", damping=0.9).summary
    methods = ["textrank,similarity=bm25,sentences=2", "lead"]
    ours, lead = evaluate_summaries([TEXT], [wanted], methods=methods, sentences=1, damping=0.9)[:2]
    assert (ours.f, lead.f) == (1, 0)
    keywords = [keyword.text for keyword in wenmai.extract_keywords(TEXT, 5, pos="noun,verb").keywords]
    assert evaluate_keywords([TEXT], [keywords], methods=["textrank,pos=noun,verb,window=2"])[0].f == 1


def test_a_dict_of_methods_can_hold_a_function():
    methods = {"mayor": {"similarity": lambda _, target: float("mayor" in target)}}
    score = evaluate_summaries([TEXT], ["The mayor resigned."], methods=methods, sentences=1)[0]
    assert (score.method, score.f) == ("mayor", 1)


def test_documents_are_judged_together_as_alone_even_on_a_worker():
    evaluator = pickle.loads(pickle.dumps(SummaryEvaluator(analyzer=Analyzer(stopwords=["rain"]))))
    given = [(TEXT, "Rain."), (TEXT, ""), ("", "Rain."), (TEXT[::-1], TEXT[::-2])]
    documents = [Document(text, metadata={"reference": wanted}) for text, wanted in given]
    together = [each.counts.tolist() for each in evaluator.judge(documents)]
    assert together == [evaluator.judge([document])[0].counts.tolist() for document in documents]
    assert list(map(len, together)) == [4, 0, 4, 4]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"methods": ["best"]}, "unknown method"),
        ({"methods": ["lead,textrank"]}, "NAME=VALUE"),
        ({"methods": ["textrank,dumping=1"]}, "unknown setting"),
        ({"methods": ["textrank,damping=high"]}, "not a valid damping"),
        ({"methods": ["lead"], "damping": 0.5}, "damping= needs"),
        ({"methods": []}, "nothing to score"),
        ({"bootstrap_seed": -1}, "seed"),
    ],
)
def test_wrong_calls(options, message):
    with pytest.raises(UsageError, match=message):
        evaluate_summaries([TEXT], ["Rain."], **options)


def test_a_mismatch_raises():
    with pytest.raises(UsageError, match="2 references for 1"):
        evaluate_summaries([TEXT], ["a", "b"])
    with pytest.raises(ReadError, match="nothing for id '2'"):
        evaluate_summaries([TEXT, TEXT], ["a", "b"], predictions={"tool": {1: "a"}})


def test_references_in_a_dict_go_by_id():
    texts, outputs = {"a": TEXT, "b": TEXT}, {"tool": {"a": "Rain.", "b": "Salt."}}
    assert evaluate_summaries(texts, {"b": "Salt.", "a": "Rain."}, predictions=outputs)[0].f == 1


def test_the_scores_name_every_file_that_was_read(tmp_path):
    contents = {
        "in.csv": "text,summary\nRain fell.,Rain.\n",
        "out.txt": "Rain.\n",
        "words.txt": "1 2\nrain 0 1\n",
    }
    for name, content in contents.items():
        (tmp_path / name).write_text(content)
    table, outputs, model = (tmp_path / name for name in contents)
    scores = evaluate_summaries(table, methods={"mine": {"model": model}}, predictions=[outputs])
    assert scores.paths == [table, outputs, model]


def test_an_analyzer_of_the_users_own_class_is_used():
    class Whole(Analyzer):
        def sentences(self, source):
            return [wenmai.Block(0, len(TEXT))]

    assert evaluate_summaries([TEXT], [TEXT], methods=["lead"], sentences=1, analyzer=Whole())[0].f == 1
