"""A reference manager's export among the inputs: it describes the library's papers, and is not stored."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial

from wenmai.core.callbacks import Callbacks
from wenmai.core.errors import ReadError
from wenmai.core.messages import Message
from wenmai.library.corrections import LISTED, pack_correction, stored_fields
from wenmai.library.inputs import Listed
from wenmai.library.papers import stored_paper
from wenmai.library.results import FileChanges
from wenmai.library.writer import Writer
from wenmai.reading.decoding import decode
from wenmai.reading.files import as_read_error
from wenmai.reading.sources import Source, is_bibliography


def bibliographies_among(sources: Sequence[Listed]) -> list[Source]:
    """With a stated format, such a file is read as any other."""
    return [s for s in sources if isinstance(s, Source) and is_bibliography(s.name) and not s.options.format]


def store_listings(
    writer: Writer,
    sources: Sequence[Source],
    callbacks: Callbacks,
    on_file: Callable[[FileChanges], object] | None,
) -> int:
    """Give each paper its entry, or drop one that its file no longer has. Counts the unreadable files."""
    from wenmai.papers.listings import Bibliography, Listings

    catalog, read, failures = writer.catalog, [], {}
    for source in sources:
        try:
            text = decode(source.read(), source.name, source.options.encoding)
            read.append(Bibliography.parse(source.name, source.origin, text))
        except (ReadError, OSError) as error:
            failures[source.origin] = as_read_error(source.name, error)
    listings, whole = Listings(read), {each.origin for each in read if not each.unread}
    # A table's rows are not the file that an entry names.
    files = {held[0]: path for path in catalog.paths() if len(held := catalog.numbers_from(path)) == 1}
    changed: Counter[str] = Counter()
    for number in sorted({*files, *catalog.paper_numbers()}):
        found = listings.find(files.get(number, ""), partial(stored_paper, catalog, number))
        stored = stored_fields(catalog, number)
        if stored is None:  # damaged, which `verify` is to report
            continue
        fields = dict(stored)
        if found:
            fields[LISTED] = found.fields() | {"origin": found.origin}
        elif LISTED in fields and fields[LISTED]["origin"] in whole:
            del fields[LISTED]
        if (packed := pack_correction(fields)) != pack_correction(stored):
            writer.set_correction(number, packed)
            changed[(fields.get(LISTED) or stored[LISTED])["origin"]] += 1
    writer.commit()
    for source in sources:
        errors = (failures[source.origin],) if source.origin in failures else ()
        notices = tuple(listings.notices(source.origin))
        if count := changed[source.origin]:
            notices += (Message("papers.listed", file=source.name, count=count),)
        for failure in errors:
            callbacks.fail(failure)
        for notice in notices:
            callbacks.notify(notice)
        if on_file:
            on_file(
                FileChanges(
                    source.name, unchanged=listings.matched[source.origin], errors=errors, notices=notices
                )
            )
    return len(failures)
