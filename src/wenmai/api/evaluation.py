"""Scores of wenmai's methods, and of other tools' output, against references."""

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from wenmai.api.inputs import Texts, analyzer_for, as_reader, paths_of
from wenmai.api.results import ResultList
from wenmai.api.work import Work
from wenmai.core.callbacks import Callbacks, OnError, OnNotice, OnProgress
from wenmai.evaluation.evaluator import CUTS as CUTS
from wenmai.evaluation.evaluator import SET_SIZES as SET_SIZES
from wenmai.evaluation.evaluator import Evaluator, KeywordEvaluator, SummaryEvaluator, with_references
from wenmai.evaluation.impact import SENTENCES as SENTENCES
from wenmai.evaluation.impact import ImpactEvaluator
from wenmai.evaluation.methods import EVERY_METHOD as EVERY_METHOD
from wenmai.evaluation.methods import Methods
from wenmai.evaluation.metrics import RESAMPLES as RESAMPLES
from wenmai.evaluation.metrics import Bootstrap, CopyScore, Score, SearchScore
from wenmai.evaluation.search import MEASURES as MEASURES
from wenmai.evaluation.search import score_runs
from wenmai.evaluation.trec import File
from wenmai.runtime.parallel import Batched, Jobs
from wenmai.text.analyzer import Analyzer
from wenmai.text.documents import as_document


def evaluate_summaries(
    texts: Texts,
    references: Iterable[str | Sequence[str]] | None = None,
    *,
    methods: Methods | None = None,
    analyzer: Analyzer | None = None,
    jobs: Jobs = 1,
    on_error: OnError = None,
    on_notice: OnNotice = None,
    on_progress: OnProgress = None,
    **options: Any,
) -> ResultList[Score]:
    """ROUGE of each of the `methods`, and of other tools' `predictions`.

    `references` are in the texts' order, or a dict by id. Without them, each is in its text's row, under
    `reference_fields` or a usual name. Further options are `prediction_field`, `similarities`, `set_sizes`,
    `resamples`, `bootstrap_seed`, and those of `summarize`, which go to every method that takes them.

    >>> table = {"text": ["Owls hunt voles. It rained."], "summary": ["Owls hunt."]}
    >>> score = wenmai.evaluate_summaries(table, methods=["lead"], sentences=1)[0]
    >>> score.measure, score.recall, score.f
    ('ROUGE-1', 1.0, 0.8)
    """
    evaluator = SummaryEvaluator(methods, **_options(texts, analyzer, options))
    return _scores(
        evaluator, texts, references, Work(on_error, on_notice, on_progress, evaluator.usable_jobs(jobs))
    )


def evaluate_keywords(
    texts: Texts,
    references: Iterable[str | Sequence[str] | Sequence[Sequence[str]]] | None = None,
    *,
    methods: Methods | None = None,
    analyzer: Analyzer | None = None,
    jobs: Jobs = 1,
    on_error: OnError = None,
    on_notice: OnNotice = None,
    on_progress: OnProgress = None,
    **options: Any,
) -> ResultList[Score]:
    """Precision, recall and F of the first `k` keywords of each of the `methods`, and of `predictions`.

    `k` is a number or several, and None among them is every keyword. The references and the options of
    scoring are those of `evaluate_summaries`. Options of `extract_keywords` go to the methods that take them.

    >>> texts, references = ["Barn owls hunt voles."], [["barn owl", "vole"]]
    >>> score = wenmai.evaluate_keywords(texts, references, k=5, predictions={"mine": [["owls", "voles"]]})[0]
    >>> score.method, score.measure, score.f
    ('mine', 'F@5', 0.5)
    """
    evaluator = KeywordEvaluator(methods, **_options(texts, analyzer, options))
    return _scores(evaluator, texts, references, Work(on_error, on_notice, on_progress, jobs))


def _options(texts: Texts, analyzer: Analyzer | None, options: dict[str, Any]) -> dict[str, Any]:
    """A table of predictions is taken to name its column of ids as the input does."""
    reader = as_reader(texts)
    id_field = reader.options.id_field if reader else None
    return {"id_field": id_field, **options, "analyzer": analyzer_for(analyzer, texts)}


def _scores(
    evaluator: Evaluator[Any], texts: Texts, references: Iterable[object] | None, work: Work
) -> ResultList[Score]:
    paths = [*paths_of(texts), *evaluator.files]
    if references is not None or evaluator.uses_collection:
        documents = list(work.each(as_document, texts))
        texts = documents = documents if references is None else with_references(documents, references)
        evaluator.learn_collection(documents, work.jobs)
    judged = work.each(Batched(evaluator.judge), texts, "evaluation.scoring")
    return ResultList(evaluator.scores(judged, work.fail), paths)


def evaluate_impact(
    texts: Texts,
    sentences: int = SENTENCES,
    *,
    methods: Methods = EVERY_METHOD,
    resamples: int = RESAMPLES,
    bootstrap_seed: int = 0,
    analyzer: Analyzer | None = None,
    jobs: Jobs = 1,
    on_error: OnError = None,
    on_notice: OnNotice = None,
    on_progress: OnProgress = None,
    **options: Any,
) -> ResultList[Score]:
    """How well each method's `sentences` match those that a paper's `citances` or `cited` field marks.

    By the measure "marks", precision, recall and F are alike: the marks on the chosen sentences, over those
    on the best choice of as many. "sentences" compares the chosen sentences with all the marked ones. The
    options `context_weight` and `background_weight` go to the method "kl".

    >>> citances = [{"citing": "flats", "text": "Wading birds return quickly [4].", "cited": [1]}]
    >>> marsh = {"sentences": ["We breached the wall.", "Wading birds came back."], "citances": citances}
    >>> [(score.measure, score.f) for score in wenmai.evaluate_impact({"marsh": marsh}, 1, methods=["kl"])]
    [('marks', 1.0), ('sentences', 1.0)]
    """
    bootstrap, work = Bootstrap(resamples, bootstrap_seed), Work(on_error, on_notice, on_progress, jobs)
    evaluator = ImpactEvaluator(sentences, methods, options, analyzer_for(analyzer, texts), bootstrap)
    return ResultList(evaluator.scores(work.each(as_document, texts), work, jobs), paths_of(texts))


def evaluate_search(
    judgements: File | Mapping[str, Mapping[str, int]],
    runs: Sequence[File] | Mapping[str, Mapping[str, Sequence[str]]],
    measures: Iterable[str] = MEASURES,
    *,
    resamples: int = RESAMPLES,
    bootstrap_seed: int = 0,
    on_notice: OnNotice = None,
) -> ResultList[SearchScore]:
    """Score rankings by trec_eval's `measures`. Later runs are compared with the first.

    `judgements` are a file, or each query's grades by document. `runs` are TREC files, or a dict from a name
    to each query's ids in rank order. A judged query that a run leaves out scores 0, with a notice.

    >>> (score,) = wenmai.evaluate_search({"q": {"owl": 1}}, {"mine": {"q": ["vole", "owl"]}}, ["RR"])
    >>> score.run, score.score
    ('mine', 0.5)
    """
    bootstrap = Bootstrap(resamples, bootstrap_seed)
    scores = score_runs(judgements, runs, measures, bootstrap, Callbacks(on_notice=on_notice).notify)
    given = [judgements, *(() if isinstance(runs, Mapping) else runs)]
    return ResultList(scores, [path for path in given if isinstance(path, str | os.PathLike)])


def evaluate_copying(pairs: File, *, jobs: Jobs = 1) -> ResultList[CopyScore]:
    """Plagdet of the copy check's matcher: on all the `pairs`, and then on each kind.

    `pairs` is a JSON Lines file. Each line names two texts beside it, and gives their true passages.

    >>> import json, pathlib
    >>> text = "examples/en/wetland-restoration.txt"
    >>> passage = {"offset": 0, "length": 500, "source_offset": 0, "source_length": 500}
    >>> pair = {"suspicious": text, "source": text, "passages": [passage]}
    >>> _ = pathlib.Path("pairs.jsonl").write_text(json.dumps(pair))
    >>> wenmai.evaluate_copying("pairs.jsonl")[0].recall
    1.0
    """
    from wenmai.evaluation.copying import read_marked, score_pairs

    marked, texts, paths = read_marked(pairs)
    return ResultList(score_pairs(marked, texts, jobs), [pairs, *paths])
