"""Align one document with one source: extend the seeds, join close pieces, and refine their edges.

A match grows for as long as copying explains the two texts better than chance does. Scores are log odds in
nats: a shared unit earns its surprisal, and a gap or a shift between the sides costs.
"""

from bisect import bisect_right, insort
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from math import exp, inf, log, log1p
from typing import Any, NamedTuple

import numpy as np

from wenmai.copying.prepared import PreparedText, sentence_starts
from wenmai.copying.seeds import Seed
from wenmai.core.arrays import Floats, Ints

# Units looked at in one step, on each side.
_WINDOW = 56
# More units of a document than this, with none shared, are its own text.
_LONGEST_GAP = 24
# The weight of a unit that continues a run, as the one before it partly predicts it.
_FOLLOWING = 0.6
_OPEN, _SKIP, _SHIFT = 2.5, 0.3, 1.2
# A run that earns less is not chained.
_LEAST_GAIN = 4.5
_BEAM = 6
_SHIFT_COSTS = [_OPEN + _SHIFT * log1p(shift) for shift in range(2 * _WINDOW + 1)]
# A light edit changes at most so many units, and so many that are equal follow it.
_EDIT, _RESUMED = 12, 10


def _common_prefix(first: Ints, second: Ints) -> int:
    """How many items are equal from the start on, in time that grows with the answer."""
    done, step, most = 0, 256, min(len(first), len(second))
    if not most or first.item(0) != second.item(0):
        return 0
    while done < most:
        end = min(done + step, most)
        different = first[done:end] != second[done:end]
        place = int(different.argmax())
        if different[place]:
            return done + place
        done, step = end, step * 4
    return most


def _extend(
    here: Ints, there: Ints, surprisal: Floats, other_surprisal: Floats, long: bool
) -> tuple[int, int, float]:
    """How many units of each side go on with a run that ends just before them, and what they earn."""
    i = j = 0
    total = 0.0
    while i < len(here) and j < len(there):
        down = 0
        if long or i >= _LONGEST_GAP:  # most short runs are chance, and lead nowhere
            down, across, gain = _past_light_edits(here[i:], there[j:], surprisal[i:], other_surprisal[j:])
        if not down:
            ours, theirs = slice(i, i + _WINDOW), slice(j, j + _WINDOW)
            down, across, gain = _best_chain(
                here[ours], there[theirs], surprisal[ours], other_surprisal[theirs]
            )
        if not down:
            break
        i, j, total = i + down, j + across, total + gain
    return i, j, total


def _past_light_edits(
    here: Ints, there: Ints, surprisal: Floats, other_surprisal: Floats
) -> tuple[int, int, float]:
    """Where a window or more is only long runs with light edits between, there is no chain to choose."""
    i = j = shared = 0
    cost = 0.0
    while skipped := _light_edit(here[i : i + _EDIT + _RESUMED], there[j : j + _EDIT + _RESUMED]):
        down, across = skipped
        run = _common_prefix(here[i + down :], there[j + across :])
        i, j, shared = i + down + run, j + across + run, shared + run
        cost += _SKIP * (down + across) / 2 + _SHIFT_COSTS[abs(down - across)] - _OPEN
    if shared < _WINDOW:
        return 0, 0, 0.0
    mean = min(float(surprisal[:i].sum()) / i, float(other_surprisal[:j].sum()) / j)
    return i, j, _FOLLOWING * shared * mean - cost


def _light_edit(here: Ints, there: Ints) -> tuple[int, int] | None:
    """How many units of each side come before the first long run that both have."""
    ours, theirs, width = here.tobytes(), there.tobytes(), here.itemsize
    size = width * _RESUMED
    for start in range(0, len(ours) - size + 1, width):
        found = theirs.find(ours[start : start + size])
        if found >= 0 and not found % width:
            return start // width, found // width
    return None


def _best_chain(
    here: Ints, there: Ints, surprisal: Floats, other_surprisal: Floats
) -> tuple[int, int, float]:
    width = len(there)
    rows, columns = np.divmod((here[:, None] == there).ravel().nonzero()[0], width)
    gains = np.minimum(surprisal.take(rows), other_surprisal.take(columns)).tolist()
    # Runs of shared units in the order of their starts: first row, first column, gain, and end row.
    runs: list[list[Any]] = []
    latest: dict[int, list[Any]] = {}  # by diagonal
    for row, column, gain in zip(rows.tolist(), columns.tolist(), gains):  # noqa: B905 (it costs time)
        run = latest.get(row - column)
        if run and run[3] == row:
            run[2] += _FOLLOWING * gain
            run[3] += 1
        else:
            latest[row - column] = run = [row, column, gain, row + 1]
            runs.append(run)
    # The best chains' scores and ends. The cost of skipping to an end is left out, so that chains compare.
    chains: list[tuple[float, int, int]] = []
    best = (0, 0, 0.0)
    for row, column, gain, end_row in runs:
        if gain < _LEAST_GAIN:
            continue
        linked = -_SHIFT_COSTS[abs(row - column)] if row <= _LONGEST_GAP else -inf
        for worth, last_row, last_column in chains:
            if last_column <= column and 0 <= row - last_row <= _LONGEST_GAP:
                worth -= _SHIFT_COSTS[abs(row - last_row - column + last_column)]
                if worth > linked:
                    linked = worth
        if linked + gain > 0:
            worth, end_column = linked + gain + _SKIP * (end_row - row), column + end_row - row
            insort(chains, (worth, end_row, end_column))
            del chains[:-_BEAM]
            score = worth - _SKIP * (end_row + end_column) / 2
            if score > best[2]:
                best = (end_row, end_column, score)
    return best


# In Han characters: the shortest run that is copying by itself, if it is a whole sentence.
SHORTEST_SENTENCE = 14
# In nats: what a piece must earn, and what it takes to carry an exact run past the end of its sentence.
_LEAST_PIECE_SCORE, _CROSSING = 20.0, 15.0
# In units: what chance may add to an exact run, and what a condensed passage may leave out of its source.
_STRAY, _CONDENSED_GAP = 2, 600
# A condensed passage also leaves out at most this many times its own length.
_CONDENSATION = 8
_REMEMBERED_FAILURES = 8
# A block of this many letters is given up after so many of its seeds came to nothing.
_BLOCK, _TRIES = 64, 3
# Two pieces that share this much of their source are the same text, copied twice.
_TWICE = 0.7


class Alignment(NamedTuple):
    """Ranges of letters, and the log odds of copying."""

    start: int
    end: int
    source_start: int
    source_end: int
    score: float

    def holds(self, seed: Seed) -> bool:
        return self.start <= seed.here < self.end and self.source_start <= seed.there < self.source_end


def align(document: PreparedText, source: PreparedText, seeds: Iterable[Seed]) -> list[Alignment]:
    """In order, and not overlapping in the document."""
    matches: list[Alignment] = []
    for piece in _pieces(document, source, seeds):
        while matches and _belong_together(document, source, matches[-1], piece):
            last = matches.pop()
            source_start = min(last.source_start, piece.source_start)
            source_end = max(last.source_end, piece.source_end)
            piece = Alignment(last.start, piece.end, source_start, source_end, last.score + piece.score)
        matches.append(piece)
    return matches


def _pieces(document: PreparedText, source: PreparedText, seeds: Iterable[Seed]) -> list[Alignment]:
    """No letter of the document is claimed twice, which keeps repetitive text linear."""
    pieces: list[Alignment] = []
    failures: deque[Alignment] = deque(maxlen=_REMEMBERED_FAILURES)
    tries: dict[int, int] = {}
    for seed in seeds:
        place = bisect_right(pieces, (seed.here + 1,))
        low = pieces[place - 1].end if place else 0
        if (
            seed.here < low
            or tries.get(seed.here // _BLOCK, 0) >= _TRIES
            or any(failure.holds(seed) for failure in failures)
        ):
            continue
        high = pieces[place].start if place < len(pieces) else len(document.letters)
        run = _exact_run(document, source, seed, low, high)
        size = document.size(run.start, run.end)
        if 0 < run.end - run.start == len(document.letters) == len(source.letters):
            return [run]
        if size < SHORTEST_SENTENCE and (seed.exact or not size):
            continue
        piece = _grown(document, source, run, size >= SHORTEST_SENTENCE, low, high)
        if piece.start < piece.end and (piece.score >= _LEAST_PIECE_SCORE or size >= SHORTEST_SENTENCE):
            pieces.insert(place, piece)
        else:
            failures.append(piece)
            tries[seed.here // _BLOCK] = tries.get(seed.here // _BLOCK, 0) + 1
    return pieces


def verbatim_runs(
    document: PreparedText, source: PreparedText, match: Alignment, seeds: Iterable[Seed]
) -> list[Alignment]:
    """The long exact runs inside a match, in order and apart."""
    runs: list[Alignment] = []
    for seed in sorted(seed for seed in seeds if seed.exact and match.holds(seed)):
        low = runs[-1].end if runs else match.start
        if seed.here >= low:
            run = _exact_run(document, source, seed, low, match.end)
            if document.size(run.start, run.end) >= SHORTEST_SENTENCE:
                # With no room on either side, the run is only trimmed to whole words and sentences.
                runs.append(_grown(document, source, run, True, run.start, run.end))
    return [run for run in runs if run.start < run.end]


def _exact_run(document: PreparedText, source: PreparedText, seed: Seed, low: int, high: int) -> Alignment:
    here, there, _ = seed
    before = _common_prefix(document.letters[low:here][::-1], source.letters[:there][::-1])
    after = _common_prefix(document.letters[here:high], source.letters[there:])
    return Alignment(here - before, here + after, there - before, there + after, 0.0)


def _grown(
    document: PreparedText, source: PreparedText, run: Alignment, long: bool, low: int, high: int
) -> Alignment:
    # From here on in whole units.
    i, j = document.unit_at(run.start), source.unit_at(run.source_start)
    end_i, end_j = document.unit_at(run.end + 1) - 1, source.unit_at(run.source_end + 1) - 1
    if end_i <= i or end_j <= j:
        return run
    here, there = document.bounds.item, source.bounds.item
    if here(i) - run.start != there(j) - run.source_start:
        i, j = i + (here(i) == run.start), j + (there(j) == run.source_start)
    if run.end - here(end_i) != run.source_end - there(end_j):
        end_i -= here(end_i) == run.end
        end_j -= there(end_j) == run.source_end
    first, last = document.unit_at(low), document.unit_at(high)
    ours, theirs = document.surprisal, source.surprisal
    score = _FOLLOWING * float(min(ours[i:end_i].sum(), theirs[j:end_j].sum()))
    down, across, later = _extend(
        document.units[end_i:last], source.units[end_j:], ours[end_i:last], theirs[end_j:], long
    )
    up, back, earlier = _extend(
        document.units[first:i][::-1], source.units[:j][::-1], ours[first:i][::-1], theirs[:j][::-1], long
    )
    if long and min(end_i - i, end_j - j) > 2 * _STRAY:
        if later < _CROSSING and (stops := sentence_starts(document, end_i - _STRAY, end_i)):
            down = across = stops[-1] - end_i
        if earlier < _CROSSING and (stops := sentence_starts(document, i, i + _STRAY)):
            up = back = i - stops[0]
    return Alignment(
        here(i - up), here(end_i + down), there(j - back), there(end_j + across), score + later + earlier
    )


def _belong_together(
    document: PreparedText, source: PreparedText, first: Alignment, second: Alignment
) -> bool:
    """Whether two pieces lie close on both sides, in whichever order the source has them."""
    if document.unit_at(second.start) - document.unit_at(first.end) > _LONGEST_GAP:
        return False
    later, earlier = max(first.source_start, second.source_start), min(first.source_end, second.source_end)
    if earlier - later > _TWICE * max(m.source_end - m.source_start for m in (first, second)):
        return False
    reworded = all(m.end - m.start != m.source_end - m.source_start for m in (first, second))
    condensed = min(
        _CONDENSED_GAP, _CONDENSATION * (document.unit_at(second.end) - document.unit_at(first.start))
    )
    return source.unit_at(later) - source.unit_at(earlier) <= max(_LONGEST_GAP, condensed * reworded)


# In units: how far an edge may move out and in, and how much of the match beside it is looked at.
_OUTWARD, _INWARD, _DEPTH = 60, 12, 120
# In nats: what an edge earns for lying between sentences, and the odds at which looking further out stops.
_BOUNDARY, _DROP_OFF = 6.0, -10.0
# What moving in costs, and the least that each shared unit given up adds to that.
_INWARD_COST, _LOST_UNIT_COST = 2.0, 1.5
# The share of units that rewording is taken to keep: in general, and near an edge against the match itself.
_KEPT, _KEPT_AT_EDGE = 0.4, 0.8

Range = tuple[int, int]


def refine_edges(document: PreparedText, source: PreparedText, match: Alignment) -> Alignment:
    """Move a reworded match's edges, by the units shared in any order and by where sentences end."""
    ours = document.unit_at(match.start), document.unit_at(match.end)
    theirs = source.unit_at(match.source_start), source.unit_at(match.source_end)
    # The source's edges move first, against a wide range of the document. Then each side fits the other.
    wider = _moved(source, theirs, document, ours, _OUTWARD)
    new_ours = _moved(document, ours, source, wider, 0)
    new_theirs = _moved(source, theirs, document, new_ours, 0)
    bounds = *document.bounds[list(new_ours)].tolist(), *source.bounds[list(new_theirs)].tolist()
    return match._replace(start=bounds[0], end=bounds[1], source_start=bounds[2], source_end=bounds[3])


def shared_in_any_order(document: PreparedText, source: PreparedText, match: Alignment) -> float:
    """The log odds that one side's words were drawn from the other's."""
    first, last = document.unit_at(match.start), document.unit_at(match.end)
    theirs = slice(source.unit_at(match.source_start), source.unit_at(match.source_end))
    in_source: dict[int, float] = dict(
        zip(source.units[theirs].tolist(), source.surprisal[theirs].tolist(), strict=True)
    )
    ours: dict[int, float] = dict(
        zip(document.units[first:last].tolist(), document.surprisal[first:last].tolist(), strict=True)
    )
    size = max(1, theirs.stop - theirs.start)
    unshared = _odds(False, 0, size, _KEPT)
    return sum(
        [
            _odds(True, min(s, in_source[u]), size, _KEPT) if u in in_source else unshared
            for u, s in ours.items()
        ]
    )


def _moved(side: PreparedText, inside: Range, other: PreparedText, other_inside: Range, around: int) -> Range:
    start, end = inside
    own, others = _near_edges(side, inside, 0), _near_edges(other, other_inside, around)
    shared = sum([min(own[unit], others[unit]) for unit in own.keys() & others.keys()])
    kept, size = _KEPT_AT_EDGE * shared / max(1, own.total()), others.total()
    unshared = _odds(False, 0, size, kept)

    def best(edge: int, step: int) -> int:
        low, high = sorted((edge + step * _OUTWARD, edge - step * min(_INWARD, (end - start) // 3)))
        low, high = max(low, 0), min(high, len(side.units))
        stops = set(sentence_starts(side, low, high))
        choices = [(_BOUNDARY * (edge in stops), edge)]
        odds = 0.0
        passed: dict[int, int] = {}
        for place, unit, surprisal in _walk(side, edge, high if step > 0 else low):
            # Each of the other side's units explains one of this side's.
            if unit in others and others[unit] > own.get(unit, 0) + passed.get(unit, 0):
                odds += _odds(True, surprisal, size, kept)
                passed[unit] = passed.get(unit, 0) + 1
            else:
                odds += unshared
            if odds < _DROP_OFF:
                break
            choices.append((odds + _BOUNDARY if place in stops else odds, place))
        odds = -_INWARD_COST
        for place, unit, surprisal in _walk(side, edge, low if step > 0 else high):
            odds -= max(_odds(True, surprisal, size, kept), _LOST_UNIT_COST) if unit in others else unshared
            if place in stops:
                choices.append((odds + _BOUNDARY, place))
        return max(choices)[1]

    return best(start, -1), best(end, 1)


def _walk(side: PreparedText, start: int, end: int) -> Iterator[tuple[int, int, float]]:
    """Each step from one place to another: where it leads, and the unit that it passes with its surprisal."""
    step, passed = 1 if start < end else -1, slice(min(start, end), max(start, end))
    units, surprisals = side.units[passed][::step].tolist(), side.surprisal[passed][::step].tolist()
    return zip(range(start + step, end + step, step), units, surprisals, strict=True)


def _near_edges(side: PreparedText, inside: Range, around: int) -> Counter[int]:
    start, end = inside
    middle = min(start + _DEPTH, end)
    head, tail = (
        side.units[max(0, start - around) : middle],
        side.units[max(middle, end - _DEPTH) : end + around],
    )
    return Counter(head.tolist() + tail.tolist())


def _odds(shared: bool, surprisal: float, size: int, kept: float) -> float:
    """For copying that keeps this share of units, against meeting the unit by chance among `size` others."""
    if not shared:
        return log(1 - kept)
    return log(1 - kept + kept / (1 - exp(-size * exp(-surprisal))))
