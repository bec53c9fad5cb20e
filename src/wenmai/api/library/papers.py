"""A Library's documents as papers that cite one another."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

from wenmai.api.library.base import LibraryBase
from wenmai.api.results import ResultList, ResultStream
from wenmai.core.callbacks import OnError
from wenmai.library import corrections
from wenmai.library.papers import correction_of, held_papers, stored_paper
from wenmai.library.results import Correction
from wenmai.library.selection import Prefer, numbers_named
from wenmai.runtime.parallel import Jobs

if TYPE_CHECKING:
    from wenmai.papers.network import Network
    from wenmai.papers.paper import Paper
    from wenmai.papers.results import Citations, Impact


class Papers(LibraryBase):
    def papers(self, on_error: OnError = None) -> list["Paper"]:
        """Every document as a paper, with its references and the sentences that cite them."""
        from wenmai.library.papers import StoredPapers

        with self._reading() as catalog:
            return list(StoredPapers(self.path, catalog, on_error).papers.values())

    def citations(self, on_error: OnError = None) -> ResultList["Citations"]:
        """As `wenmai.citations` of all the documents."""
        from wenmai.papers.linking import link_papers

        return ResultList(link_papers(self.papers(on_error)), [self.path])

    def correct(
        self,
        id: str,
        *,
        title: str | None = None,
        authors: str | Sequence[str] | None = None,
        year: int | None = None,
        undo: bool = False,
        prefer: Prefer | None = "id",
    ) -> Correction:
        """Put right a paper's title, authors or year, and link the papers again.

        What is not given stays as it is, unless `undo` first drops the earlier corrections. `authors=[]` and
        `year=0` mean none. Given nothing, it only reports. The paper is named as for `remove`.

        >>> library = wenmai.Library("shelf")
        >>> _ = library.add({"bark": "Soil Notes\\n\\nThe plots were sampled each week."})
        >>> library.correct("bark", title="Bark mulch in young orchards", year=2018).corrected
        ('title', 'year')
        >>> library.correct("bark", undo=True).title
        'Soil Notes'
        """
        fields = corrections.checked(title, authors, year)
        if not (fields or undo):
            with self._reading() as catalog:
                return correction_of(catalog, *numbers_named(catalog, [id], (), None, prefer))
        with self._writing() as writer:
            (number,) = numbers_named(writer.catalog, [id], (), None, prefer)
            earlier = corrections.stored_fields(writer.catalog, number) or {}
            kept = {name: value for name, value in earlier.items() if not undo or name == corrections.LISTED}
            writer.set_correction(number, corrections.pack_correction(kept | fields))
            result = correction_of(writer.catalog, number)
            self._finish(writer)
        return result

    def is_paper(self, id: str) -> bool:
        """Whether a document has pages, references, an abstract or a byline, and so is in the `network`."""
        with self._reading() as catalog:
            number = catalog.number_of(id)
            return number is not None and stored_paper(catalog, number) is not None

    def network(self) -> "Network":
        """The documents that are papers, with their links. It is worked out once for each commit."""
        from wenmai.papers.network import Network

        with self._reading() as catalog:
            commit, known = catalog.state("commit"), self._network
            if known is None or known[0] != commit:
                known = self._network = commit, Network(paper for _, paper in held_papers(catalog))
            return known[1]

    def impact(
        self, *ids: str, jobs: Jobs = 1, on_error: OnError = None, **options: Any
    ) -> ResultStream["Impact"]:
        """The impact summaries of the papers named, or else of all. Takes the options of `wenmai.impact`."""
        from wenmai.library.papers import StoredPapers
        from wenmai.papers.impact import ImpactSummarizer

        options["analyzer"] = options.get("analyzer") or self.analyzer
        summarizer = ImpactSummarizer(**options)

        def results() -> Iterator["Impact"]:
            with self._reading() as catalog:
                numbers = numbers_named(catalog, ids, (), on_error) if ids else None
                yield from StoredPapers(self.path, catalog, on_error).impact(summarizer, numbers, jobs)

        return ResultStream(results(), [self.path])
