"""Groups of submissions that share text, directly or through other documents."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from wenmai.copying.results import CheckReport

# Two documents are linked by this share of either, or this many characters.
# Less would let stock phrases chain a whole class into one group.
LEAST_SHARE = 0.05
LEAST_CHARACTERS = 1000


@dataclass(frozen=True, slots=True)
class SharingLink:
    """Two documents that share text. Each ratio is of that document's own checked characters."""

    document: str
    other: str
    copied: int
    ratio: float
    other_ratio: float | None  # None unless the other was checked against this one


@dataclass(frozen=True, slots=True)
class SharingGroup:
    documents: tuple[str, ...]  # two or more of those checked
    sources: tuple[str, ...]  # the archive's
    links: tuple[SharingLink, ...]  # most text first


def sharing_groups(report: CheckReport) -> list[SharingGroup]:
    """The connected components of the links, the one with the largest link first."""
    places = {document.id: place for place, document in enumerate(report)}
    links = sorted(_links(report), key=lambda link: -link.copied)
    members: dict[str, list[str]] = {}
    for link in links:
        ends = (members.setdefault(name, [name]) for name in (link.document, link.other))
        smaller, larger = sorted(ends, key=len)
        if smaller is not larger:
            larger += smaller
            members |= dict.fromkeys(smaller, larger)
    components: defaultdict[str, list[SharingLink]] = defaultdict(list)
    for link in links:
        components[members[link.document][0]].append(link)
    groups = (
        SharingGroup(
            tuple(sorted((name for name in members[first] if name in places), key=places.__getitem__)),
            tuple(sorted(name for name in members[first] if name not in places)),
            tuple(held),
        )
        for first, held in components.items()
    )
    return [group for group in groups if len(group.documents) > 1]


def _links(report: CheckReport) -> Iterator[SharingLink]:
    """Each pair once. An author's own work links nothing."""
    shares = {(d.id, share.id): share for d in report if d.figures for share in d.figures.sources}
    linked = set()
    for (document, other), share in shares.items():
        is_large = share.ratio >= LEAST_SHARE or share.copied >= LEAST_CHARACTERS
        if is_large and not share.own and (other, document) not in linked:
            linked.add((document, other))
            back = shares.get((other, document))
            yield SharingLink(document, other, share.copied, share.ratio, back.ratio if back else None)
