"""Switching a library's vectors on, off or to another model, and embedding the documents that lack them."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from wenmai.core.callbacks import Callbacks
from wenmai.core.errors import UsageError
from wenmai.core.messages import Message
from wenmai.library.batches import in_batches
from wenmai.library.catalog import Catalog, open_catalog
from wenmai.library.embedding import SMALLER_COMMITS, STAGE, Commit, Embedding, Unembedded
from wenmai.library.errors import DamagedDocumentError, DamagedVectorsError
from wenmai.library.vectors import damaged_vectors, embedded_twin, lacking_vectors, pack_model, stored_model
from wenmai.library.writer import Writer
from wenmai.reading.sources import is_library
from wenmai.runtime.parallel import Jobs, worker_count
from wenmai.text.analyzer import Analyzer
from wenmai.vectors.embeddings import load_sentence_model, still_there

if TYPE_CHECKING:
    from wenmai.vectors.embeddings.sentence_model import SentenceModel

# For the default model, in Chinese or English.
_BYTES_A_TOKEN, _TOKENS_A_SECOND_A_CORE = 4.3, 7000
_DOCUMENTS_SAMPLED = 30


def seconds_to_embed(catalog: Catalog, jobs: Jobs) -> float:
    """Without a model. A sample shows how much text the stored sizes stand for."""
    lacking, stored, unpacked = lacking_vectors(catalog, 0), 0, 0
    for number, size, _ in lacking[:: len(lacking) // _DOCUMENTS_SAMPLED + 1]:
        with suppress(DamagedDocumentError):
            unpacked += len(catalog.document(number).text.encode(errors="replace"))
            stored += size
    tokens = sum(each.size for each in lacking) * unpacked / max(stored, 1) / _BYTES_A_TOKEN
    return tokens / _TOKENS_A_SECOND_A_CORE / worker_count(jobs)


def model_asked_for(
    folder: Path, meaning: bool | None, model: str | Path | None, callbacks: Callbacks
) -> "SentenceModel | None":
    """The one named, else the library's own, else the default. Before the lock, as it may be downloaded."""
    if model is not None and meaning is not None and not meaning:
        raise UsageError("library.model_without_meaning")
    if model is None and not meaning:
        return None
    if model is None and is_library(folder):
        with open_catalog(folder) as catalog, suppress(DamagedVectorsError):
            model = still_there(stored) if (stored := stored_model(catalog)) else None
    return load_sentence_model(model, download=True, on_progress=callbacks.on_progress, threads=1)


def switch_to(writer: Writer, model: "SentenceModel | None", callbacks: Callbacks) -> None:
    """With None, to no vectors. A model that has only moved keeps those that it made."""
    stored = None
    with suppress(DamagedVectorsError):
        stored = stored_model(writer.catalog)
    if model and stored == model.identity:
        return
    if not (model and stored and stored.digest == model.identity.digest):
        writer.drop_vectors()
        if stored:
            code = "library.vectors_replaced" if model else "library.vectors_dropped"
            callbacks.notify(Message(code, model=stored.name))
    writer.set_model(pack_model(model.identity) if model else None)
    writer.commit()


def embedding_for(
    writer: Writer, model: "SentenceModel | None", analyzer: Analyzer, jobs: Jobs, callbacks: Callbacks
) -> Embedding | None:
    """None unless the library keeps vectors. `model` is the library's, if it is loaded already."""
    try:
        identity = stored_model(writer.catalog)
    except DamagedVectorsError as error:
        callbacks.notify(error.message)
        return None
    return Embedding(identity, model, analyzer, writer.catalog, jobs, callbacks) if identity else None


def drop_damaged(writer: Writer) -> None:
    for number in damaged_vectors(writer.catalog):
        writer.set_vectors(number, None)


def embed_lacking(writer: Writer, embedding: Embedding, callbacks: Callbacks, since: int = 0) -> int:
    """The documents from this number on that have no vectors, in many commits. Gives how many got them."""
    catalog, report = writer.catalog, callbacks.progress(STAGE)
    if embedding.has_failed or not (lacking := lacking_vectors(catalog, since)):
        return 0
    writer.commit()
    total = sum(each.size for each in lacking) or 1

    def commits() -> Iterator[Commit[list[int]]]:
        done = 0
        for batch in in_batches(lacking, lambda each: 2 * each.size, SMALLER_COMMITS):
            documents = {}
            for number, size, text_digest in batch:
                done += size
                with suppress(DamagedDocumentError):  # `verify` names it
                    twin = embedded_twin(catalog, text_digest)
                    documents[number] = Unembedded(catalog.document(number), [twin])
            yield Commit(list(documents), list(documents.values()), done / total)

    embedded = 0
    report(0.0)
    for numbers, vectors in embedding.each(commits(), report):
        if embedding.has_failed:
            break
        for number, packed in zip(numbers, vectors, strict=True):
            writer.set_vectors(number, packed)
        writer.commit()
        embedded += len(numbers)
    return embedded
