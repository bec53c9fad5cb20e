"""Describe one commit of a library, and check every checksum and count in it."""

from collections import Counter, deque
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import chain
from pathlib import Path

import numpy as np
from deflate import crc32

from wenmai.core.messages import Message
from wenmai.index import DamagedSegmentError
from wenmai.library.catalog import STATE, Catalog
from wenmai.library.corrections import damaged_corrections
from wenmai.library.disk import check_files
from wenmai.library.errors import (
    DamagedCatalogError,
    DamagedDocumentError,
    DamagedVectorsError,
    needs_rebuild,
)
from wenmai.library.fingerprint_files import fingerprint_bytes
from wenmai.library.packing import checked_parts, decode, field_names, from_blob
from wenmai.library.papers import stored_paper
from wenmai.library.results import Info
from wenmai.library.schema import damage_in
from wenmai.library.segments import SegmentRecord
from wenmai.library.vectors import VectorCounts, count_vectors, damage_to, damaged_vectors, stored_model
from wenmai.reading.sources import LIBRARY_CATALOG

BUILT_IN = "built-in"


def describe(folder: Path, catalog: Catalog) -> Info:
    settings, records = catalog.settings(), catalog.segments()
    checks = check_files(folder)
    model = stored_model(catalog)
    vectors = count_vectors(catalog, model) if model else VectorCounts(0, 0, 0)
    return Info(
        documents=catalog.count(),
        files=len(catalog.paths()),
        segments=len(records),
        bytes=(folder / LIBRARY_CATALOG).stat().st_size
        + sum(record.size for record in records + catalog.citing())
        + sum(checks.values())
        + fingerprint_bytes(folder),
        format=catalog.format(),
        codec=settings.codec,
        analyzer=settings.analyzer or BUILT_IN,
        segmented=settings.segmented,
        stopwords=BUILT_IN if settings.stopwords is None else len(settings.stopwords),
        dictionary=len(settings.dictionary),
        fields=catalog.field_counts(),
        versions=settings.versions,
        checks=len(checks),
        model=model.name if model else None,
        passages=vectors.passages,
        vector_bytes=vectors.bytes,
        unembedded=vectors.lacking,
    )


def opening_problems(folder: Path, catalog: Catalog) -> Iterator[Message]:
    for record in catalog.segments() + catalog.citing():
        try:
            record.open(folder)
        except DamagedSegmentError as error:
            yield needs_rebuild(error.message)


def segment_problems(folder: Path, catalog: Catalog) -> Iterator[Message]:
    records, sound = catalog.segments(), True
    for record in records + catalog.citing():
        try:
            _check_segment(folder, record)
        except DamagedSegmentError as error:
            sound = False
            yield needs_rebuild(error.message)
    if sound and _indexed(records, catalog.removed()) != catalog.column(
        "SELECT number FROM documents ORDER BY 1"
    ):
        yield needs_rebuild(Message("library.segments_differ"))


def _check_segment(folder: Path, record: SegmentRecord) -> None:
    record.open(folder).verify()
    checksum = 0
    try:
        with (folder / record.name).open("rb") as file:
            for piece in iter(partial(file.read, 2**20), b""):
                checksum = crc32(piece, checksum)
    except FileNotFoundError:
        raise DamagedSegmentError(record.name, Message("index.missing_file")) from None
    if checksum != record.checksum or len(record.members()) != record.documents:
        raise DamagedSegmentError(record.name, Message("index.wrong_file"))


def _indexed(records: Sequence[SegmentRecord], removed: list[int]) -> list[int]:
    members = (record.members()[record.live(removed)] for record in records)
    numbers: list[int] = np.concatenate([np.zeros(0, np.int64), *members]).tolist()
    return numbers


def catalog_problems(catalog: Catalog, report: Callable[[float], None]) -> Iterator[Message]:
    if damage := damage_in(catalog.connection):
        yield damage.message
        return
    state = {name: catalog.state(name) for name in STATE}
    last = {"next document": "contents", "next segment": "segments"}
    if any(
        catalog.value(f"SELECT max(number) >= ? FROM {table}", state[name]) for name, table in last.items()
    ):
        yield DamagedCatalogError(Message("library.number_reused")).message
    if crc32(catalog.settings().to_bytes()) != state["settings checksum"]:
        yield Message("library.settings_damaged")
    fields: Counter[str] = Counter()
    total, sound = catalog.count(), True
    # These fail if a name is garbled or a file's record is gone.
    deque(chain(catalog.listing(), map(from_blob, catalog.column("SELECT key FROM documents"))), 0)
    for done, (id, content, metadata, digest) in enumerate(catalog.all_packed(), 1):
        try:
            if metadata := checked_parts(from_blob(id), content, metadata, digest)[1]:
                fields.update(field_names(decode(metadata)))
        except DamagedDocumentError as error:
            sound = False
            yield error.message
        report(done / total)
    if damaged := [number for number in catalog.paper_numbers() if stored_paper(catalog, number) is None]:
        yield needs_rebuild(Message("library.references_damaged", ids=catalog.ids(damaged)))
    if damaged := damaged_corrections(catalog):
        yield Message("library.corrections_damaged", ids=catalog.ids(damaged))
    try:
        if stored_model(catalog) and (damaged := damaged_vectors(catalog)):
            yield damage_to(catalog, damaged)
    except DamagedVectorsError as error:
        yield error.message
    if sound and fields != catalog.field_counts():
        yield needs_rebuild(Message("library.field_counts_wrong"))
