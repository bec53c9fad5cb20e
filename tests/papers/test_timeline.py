"""The citation graph's rows, and the links that other links imply."""

import random
from itertools import permutations

import pytest

from wenmai.papers.timeline import implied, periods


def reached(start, links):
    found = [start]
    for id in found:
        found += [cited for citing, cited in links if citing == id and cited not in found]
    return set(found)


@pytest.mark.parametrize("seed", range(20))
def test_cited_papers_stand_above_and_only_shortcuts_are_implied(seed):
    chance = random.Random(seed)
    years = dict(zip("abcdefghij", sorted(chance.choices([2001, 2002, 2010], k=10)), strict=True))
    links = [(a, b) for a, b in permutations(years, 2) if a > b and chance.random() < 0.3]
    ids = chance.sample(list(years), len(years))
    laid = periods({id: years[id] for id in ids}, links)
    assert {id: period.year for period in laid for row in period.rows for id in row} == years
    rows = [row for period in laid for row in period.rows]
    place = {id: number for number, row in enumerate(rows) for id in row}
    assert all(place[citing] > place[cited] for citing, cited in links)
    assert list(implied(ids, links)) == [(a, b) for a, b in links if b in reached(a, set(links) - {(a, b)})]


@pytest.mark.parametrize("seed", range(20))
def test_cycles_lose_no_paper_and_no_path(seed):
    chance = random.Random(seed)
    years = {id: chance.choice([None, 2001]) for id in "abcdefgh"}
    links = [link for link in permutations(years, 2) if chance.random() < 0.3]
    laid = periods(years, links)
    assert sorted(id for period in laid for row in period.rows for id in row) == list(years)
    assert None not in [period.year for period in laid[:-1]]
    kept = set(links) - set(implied(list(years), links))
    assert all(reached(id, kept) == reached(id, links) for id in years)
