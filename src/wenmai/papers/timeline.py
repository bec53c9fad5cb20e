"""A citation graph laid out by time, as a historiograph: rows of papers, each below those that it cites."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean, median_low
from typing import TypeAlias

from wenmai.papers.paper import Reference

Link: TypeAlias = tuple[str, str]  # citing and cited

_SWEEPS = 4


@dataclass(frozen=True, slots=True)
class Period:
    year: int | None
    rows: tuple[tuple[str, ...], ...]  # a paper that cites one of its own year is in a later row


def year_as_cited(entries: Iterable[Reference]) -> int | None:
    """The year that the entries which cite a paper give it."""
    given = [entry.year for entry in entries if entry.year]
    return median_low(given) if given else None


def periods(years: Mapping[str, int | None], links: Sequence[Link]) -> tuple[Period, ...]:
    """Oldest first, and the unknown year last."""
    depths: dict[str, int] = {}
    for id, cited in _cited_first(years, [(a, b) for a, b in links if years[a] == years[b]]).items():
        depths[id] = 1 + max((depths[other] for other in cited), default=-1)
    rows = defaultdict(list)
    for id in sorted(years, key=lambda id: (years[id] is None, years[id], depths[id])):
        rows[years[id], depths[id]].append(id)
    _untangle(list(rows.values()), links)
    by_year = defaultdict(list)
    for (year, _), row in rows.items():
        by_year[year].append(tuple(row))
    return tuple(Period(year, tuple(own)) for year, own in by_year.items())


def implied(ids: Sequence[str], links: Sequence[Link]) -> tuple[Link, ...]:
    """The links that a chain of others also makes. Without them, the graph is its transitive reduction."""
    ancestors: dict[str, set[str]] = {}
    found = set()
    for id, cited in _cited_first(ids, links).items():
        further = set[str]().union(*(ancestors[other] for other in cited))
        found |= {(id, other) for other in cited if other in further}
        ancestors[id] = further.union(cited)
    return tuple(link for link in links if link in found)


def _cited_first(ids: Iterable[str], links: Iterable[Link]) -> dict[str, list[str]]:
    """What each paper cites, in topological order. A link that would close a cycle is left out."""
    cites = defaultdict(list)
    for citing, cited in links:
        cites[citing].append(cited)
    done: dict[str, list[str]] = {}
    seen = set()
    for first in ids:
        path = [] if first in seen else [first]
        while path:
            seen.add(id := path[-1])
            if (unseen := next((other for other in cites[id] if other not in seen), None)) is not None:
                path.append(unseen)
            else:
                done[path.pop()] = [other for other in cites[id] if other in done]
    return done


def _untangle(rows: list[list[str]], links: Iterable[Link]) -> None:
    """Sort each row by the mean place of its papers' neighbours (the barycentre heuristic)."""
    neighbours = defaultdict(list)
    for a, b in links:
        neighbours[a].append(b)
        neighbours[b].append(a)

    def spread(row: list[str]) -> dict[str, float]:
        return {id: (place + 0.5) / len(row) for place, id in enumerate(row)}

    places = {id: place for row in rows for id, place in spread(row).items()}
    for row in [*rows, *reversed(rows)] * _SWEEPS:
        row.sort(key=lambda id: fmean([places[other] for other in neighbours[id] or [id]]))
        places |= spread(row)
