"""Sort counted documents into topics: LSI, smoothed over nearest neighbours, then spherical k-means."""

from collections.abc import Iterable, Sequence

import numpy as np
from threadpoolctl import threadpool_limits

from wenmai.core import limits
from wenmai.core.arrays import SCORE_DECIMALS, Flags, Floats, Ints, best_first, divide, spread, sums_by
from wenmai.core.errors import UsageError, check_count
from wenmai.runtime.parallel import Jobs
from wenmai.similarity.features import character_counts
from wenmai.similarity.latent import latent_vectors
from wenmai.vectors.counts import Bag, TermMatrix
from wenmai.vectors.neighbours import nearest, product_blocks
from wenmai.vectors.weights import tfidf

# Topics are found in a sample of this many, and the rest join the nearest, so that time stays linear.
MOST_CLUSTERED = 25_000
_SPARE_DIMENSIONS = 10
_MOST_DIMENSIONS = 150
_NEIGHBOURS = 20
_SMOOTHING_STEPS = 2
_OWN_SHARE = 0.3
_WORDS_WEIGHT = 0.7  # beside meaning
_STRAY_SHARE = 0.02


def check_topics(count: int) -> None:
    check_count("topics", count)
    if count > limits.TOPICS:
        raise UsageError("groups.too_many_topics", limit=limits.TOPICS, value=count)


def find_topics(bags: Iterable[Bag], count: int, *, jobs: Jobs = 1) -> list[list[int]]:
    """Up to `count` topics, largest first, each as its documents' places with the most typical first.

    A document is in none if it has no words or, among many, shares none with another.
    """
    check_topics(count)
    vectors = TopicVectors(TermMatrix.of_bags(bags), count)
    if not len(places := vectors.places()):
        return []
    sampled = np.random.default_rng(0).permutation(len(places)) < MOST_CLUSTERED
    sample = vectors.of(places[sampled])
    labels, typical = np.zeros(len(places), np.intp), np.zeros(len(places))
    labels[sampled] = _cluster(sample, min(count, sample.size), jobs)
    centres = sample.centroids(labels[sampled]).to_sparse()
    del sample
    for start in range(0, len(places), MOST_CLUSTERED):
        some = vectors.of(places[start : start + MOST_CLUSTERED]).to_sparse()
        for first, block in product_blocks(some, centres, jobs=jobs):
            rows = slice(start + first, start + first + len(block))
            labels[rows] = np.where(sampled[rows], labels[rows], block.argmax(axis=1))
            typical[rows] = block[np.arange(len(block)), labels[rows]]
    return _topics(places, labels, typical)


def topics_by_meaning(
    bags: Sequence[Bag], meanings: Floats, chinese: Floats, count: int, *, jobs: Jobs = 1
) -> list[list[int]]:
    """As `find_topics`, from each document's vector. `chinese` is the share of each that is Chinese."""
    check_topics(count)
    if not len(places := np.flatnonzero(meanings.any(axis=1))):
        return find_topics(bags, count, jobs=jobs)
    sampled = np.random.default_rng(0).permutation(len(places)) < MOST_CLUSTERED
    meanings, count = meanings[places], min(count, int(sampled.sum()))
    with threadpool_limits(1, "blas"):
        centred = meanings - meanings.mean(axis=0)
        axes = np.linalg.eigh(centred.T @ centred)[1][:, -count - _SPARE_DIMENSIONS :]
        points = _unit(centred[sampled] @ axes)
        # Words would part the languages, so they help only where nearly all is in one.
        if abs(np.mean(chinese[places] > 0.5) - 0.5) >= 0.5 - _STRAY_SHARE:
            words = TopicVectors(TermMatrix.of_bags(bags), count).of(places[sampled])
            points = _unit(np.hstack((points, _WORDS_WEIGHT * _points(words, count, jobs))))
        labels = np.zeros(len(places), np.intp)
        labels[sampled] = spherical_kmeans(points, count)
        centres = _unit(np.stack([sums_by(labels[sampled], axis, count) for axis in meanings[sampled].T], 1))
        cosines = (meanings @ centres.T).round(SCORE_DECIMALS)
    labels = np.where(sampled, labels, cosines.argmax(axis=1))
    return _topics(places, labels, cosines[np.arange(len(places)), labels])


def _topics(places: Ints, labels: Ints, typical: Floats) -> list[list[int]]:
    order = best_first(typical)
    topics = [places[order[labels[order] == label]].tolist() for label in np.unique(labels)]
    return sorted(topics, key=lambda members: (-len(members), min(members)))


def _cluster(vectors: TermMatrix, count: int, jobs: Jobs) -> Ints:
    # BLAS sums in an order that depends on its number of threads.
    with threadpool_limits(1, "blas"):
        return spherical_kmeans(_points(vectors, count, jobs), count)


def _points(vectors: TermMatrix, count: int, jobs: Jobs) -> Floats:
    points = _unit(latent_vectors(vectors, min(count + _SPARE_DIMENSIONS, _MOST_DIMENSIONS), rough=True))
    if neighbours := min(_NEIGHBOURS, vectors.size // (2 * count)):
        return _smoothed(points, *nearest(vectors.to_sparse(), neighbours, jobs))
    return points


def _smoothed(points: Floats, neighbours: Ints, scores: Floats) -> Floats:
    """Each point drawn towards those that it is near and those that are near it."""
    rows, ranks = np.nonzero(neighbours >= 0)
    others, size = neighbours[rows, ranks], len(points)
    sources, targets = np.append(rows, others), np.append(others, rows)
    weights = np.tile(scores[rows, ranks], 2)
    weights = divide(weights, sums_by(sources, weights, size)[sources])
    # Equal documents have different neighbours, and must still stay together.
    _, firsts, kinds = np.unique(points.round(6) + 0.0, axis=0, return_index=True, return_inverse=True)
    for _ in range(_SMOOTHING_STEPS):
        axes = np.ascontiguousarray(points.T)
        means = np.stack([sums_by(sources, weights * axis.take(targets), size) for axis in axes], axis=1)
        points = _unit(_OWN_SHARE * points + (1 - _OWN_SHARE) * means)[firsts[kinds]]
    return points


_SHORT_TERMS = 30
_CHARACTER_WEIGHT = 0.8
_WEAK_TERM_WEIGHT = 0.3
# With fewer documents than this to a topic, one that is like no other may be a topic itself.
_FEW_TO_A_TOPIC = 5


class TopicVectors:
    """TF-IDF vectors, made for some documents at a time: all at once would take too much memory."""

    def __init__(self, counts: TermMatrix, topics: int) -> None:
        sizes = np.diff(counts.row_starts())
        sizes = sizes[sizes > 0]
        fewest = 1 if len(sizes) < _FEW_TO_A_TOPIC * topics else 2
        weak = np.array([len(term) < 2 or term[0].isdigit() for term in counts.terms], np.bool_)
        self._words = _Weighted(counts, len(sizes), fewest, np.where(weak, _WEAK_TERM_WEIGHT, 1))
        is_short = len(sizes) and np.median(sizes) <= _SHORT_TERMS
        self._characters = _Weighted(character_counts(counts), len(sizes), fewest, 1) if is_short else None

    def places(self) -> Ints:
        """The documents whose vectors are not empty."""
        filled = self._words.filled()
        return np.flatnonzero(filled | self._characters.filled() if self._characters else filled)

    def of(self, places: Ints) -> TermMatrix:
        words = self._words.of(places)
        if self._characters is None:
            return words
        return words.beside(self._characters.of(places), _CHARACTER_WEIGHT).unit_rows()


class _Weighted:
    """TF-IDF of the columns that `fewest` documents or more hold."""

    def __init__(self, counts: TermMatrix, documents: int, fewest: int, weights: Floats | float) -> None:
        frequencies = counts.document_frequencies()
        self._counts, self._starts, self._is_kept = counts, counts.row_starts(), frequencies >= fewest
        self._idf = np.log((documents + 1) / np.maximum(frequencies, 1)) * weights

    def filled(self) -> Flags:
        filled = np.zeros(self._counts.size, np.bool_)
        filled[self._counts.rows[self._is_kept[self._counts.columns]]] = True
        return filled

    def of(self, places: Ints) -> TermMatrix:
        counts, sizes = self._counts, np.diff(self._starts)[places]
        entries = spread(self._starts[places], sizes)
        kept = self._is_kept[counts.columns[entries]]
        rows, entries = np.repeat(np.arange(len(places), dtype=np.int32), sizes)[kept], entries[kept]
        some = TermMatrix(len(places), counts.terms, rows, counts.columns[entries], counts.values[entries])
        return tfidf(some, self._idf)


_MOST_STEPS = 40
_MOST_STARTS = 20
_TIE = 10.0**-SCORE_DECIMALS
# Fewer starts are tried once points times clusters times starts would pass this.
_WORK = 10_000_000


def _unit(points: Floats) -> Floats:
    """Rows of unit length. Rounding keeps a row that holds only noise at 0."""
    return divide(points, np.sqrt((points**2).sum(axis=1, keepdims=True)).round(12))


def spherical_kmeans(points: Floats, k: int) -> Ints:
    """Each point's cluster, from the best of several seeded starts. Equal points are never parted."""
    random = np.random.default_rng(0)
    starts = min(max(_WORK // (len(points) * k), 1), _MOST_STARTS)
    axes = np.ascontiguousarray(points.T)
    runs = (_converge(points, axes, _seeds(points, k, random)) for _ in range(starts))
    return max(runs, key=lambda run: run[0])[1]


def _seeds(points: Floats, k: int, random: np.random.Generator) -> Floats:
    """Greedy k-means++. It stops early if every point is already a seed."""
    chosen, is_filled = [int(random.integers(len(points)))], np.asarray(points.any(axis=1))
    distances = _distances(points, is_filled, points[chosen])[:, 0]
    while len(chosen) < k and distances.any():
        tried = random.choice(len(points), 4, p=distances / distances.sum())
        after = np.minimum(distances[:, None], _distances(points, is_filled, points[tried]))
        best = int(after.sum(axis=0).argmin())
        chosen.append(int(tried[best]))
        distances = after[:, best]
    return points[chosen]


def _distances(points: Floats, is_filled: Flags, centres: Floats) -> Floats:
    distances = np.maximum(1 - points @ centres.T, 0).round(SCORE_DECIMALS)
    return np.asarray(distances * is_filled[:, None])


def _converge(points: Floats, axes: Floats, centres: Floats) -> tuple[float, Ints]:
    """`axes` is the points transposed. A tie goes to the earlier centre."""
    labels, clusters = np.full(len(points), -1, np.int16), np.arange(len(centres), dtype=np.int16)[:, None]
    totals = np.zeros(centres.shape)
    for _ in range(_MOST_STEPS):
        cosines = centres @ axes
        is_best = cosines >= cosines.max(axis=0) - _TIE
        # Several times quicker than `argmax`, which is slow over a few values at a time.
        previous, labels = labels, len(centres) - (is_best * (len(centres) - clusters)).max(axis=0)
        if not len(moved := np.flatnonzero(labels != previous)):
            break
        totals += (1.0 * (labels[moved] == clusters) - (previous[moved] == clusters)) @ points[moved]
        totals[np.bincount(labels, minlength=len(centres)) == 0] = 0
        centres = _unit(totals)
    return round(float((totals * centres).sum()), 6), labels.astype(np.intp)
