"""What a library's segments were made with."""

import unicodedata
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from functools import cache
from pathlib import Path
from typing import Self

from wenmai.core.errors import UsageError
from wenmai.core.messages import Message
from wenmai.index import FORMAT, Codec, codec_names, find_codec
from wenmai.library.errors import DamagedCatalogError
from wenmai.library.packing import decode, encode
from wenmai.text.analyzer import Analyzer
from wenmai.text.lazy import packaged_file

# Each module that decides what a word is, and the distribution that holds it.
_TOKENIZERS = {"rjieba": "rjieba", "opencc": "opencc", "Stemmer": "pystemmer"}
# Raise it when a document would be indexed under other terms or positions. Libraries are then indexed again.
_ANALYSIS = 2
# The same for segmented text with its own stop list alone, so that no other library is indexed again.
_SEGMENTED_WITH_LIST = 1
# Raise it when a paper's record, or the links among papers, would come out otherwise. Only those are redone.
_PAPERS = 4
# What a library was made with if it is older than these two numbers.
_UNRECORDED = {"analysis": "1", "papers": "1"}


@dataclass(frozen=True)
class Settings:
    stopwords: list[str] | None
    dictionary: list[str]
    segmented: bool
    # The name of the user's own class, if any. It is only compared, never imported.
    analyzer: str | None
    versions: dict[str, str]
    codec: str
    synonyms: Sequence[Sequence[str]] = ()

    @classmethod
    def of(cls, analyzer: Analyzer, codec: str) -> Self:
        versions = dict(installed_versions())
        if analyzer.custom_name:
            versions["analyzer"] = str(analyzer.version)
        if analyzer.segmented and analyzer.stopwords:
            versions["segmented"] = str(_SEGMENTED_WITH_LIST)
        return cls(
            None if analyzer.stopwords is None else sorted(analyzer.stopwords),
            sorted(analyzer.dictionary),
            analyzer.segmented,
            analyzer.custom_name,
            versions,
            codec,
        )

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        try:
            stored = decode(data)
            return cls(**stored | {"versions": dict(stored["versions"].items())})
        except (AttributeError, LookupError, TypeError, ValueError):
            raise DamagedCatalogError(Message("library.settings_unreadable")) from None

    def to_bytes(self) -> bytes:
        """No synonyms, no key: the bytes, and so their checksum, are then those of every earlier format."""
        return encode({name: value for name, value in asdict(self).items() if name != "synonyms" or value})

    def analyzer_for(self, given: Analyzer | None, folder: Path) -> Analyzer:
        """The analyzer to use with this library. One that is given must be the one it was made with."""
        if given is None and self.analyzer is None:
            return Analyzer(stopwords=self.stopwords, dictionary=self.dictionary, segmented=self.segmented)
        if given is None:
            raise UsageError("library.needs_analyzer", folder=str(folder), analyzer=self.analyzer)
        if differing := self.differences(given):
            raise UsageError("library.other_settings", folder=str(folder), names=differing)
        return given

    def differences(self, analyzer: Analyzer) -> list[str]:
        """The names of the settings in which an analyzer differs from the library's."""
        wanted = replace(self.of(analyzer, self.codec), versions=self.versions, synonyms=self.synonyms)
        return [name for name, value in vars(self).items() if value != getattr(wanted, name)]

    def find_codec(self, folder: Path) -> Codec:
        if self.codec not in codec_names():
            raise UsageError("library.needs_codec", folder=str(folder), codec=self.codec)
        return find_codec(self.codec)

    def is_current(self, analyzer: Analyzer) -> bool:
        """Whether the analyzer would cut the documents today as it did when they were indexed."""
        return _of_analysis(self.versions) == _of_analysis(self.of(analyzer, self.codec).versions)

    @property
    def papers_are_current(self) -> bool:
        return (_UNRECORDED | self.versions)["papers"] == str(_PAPERS)

    def with_synonyms(self, groups: Sequence[Sequence[str]]) -> Self:
        return replace(self, synonyms=groups)

    def with_current_papers(self) -> Self:
        return replace(self, versions=self.versions | {"papers": str(_PAPERS)})


def _of_analysis(versions: dict[str, str]) -> dict[str, str]:
    """Older libraries also name the release that made them, which decides nothing."""
    return {name: v for name, v in (_UNRECORDED | versions).items() if name not in ("papers", "wenmai")}


@cache
def installed_versions() -> dict[str, str]:
    """Read from the names of the packages' records: `importlib.metadata` takes longer than a search."""
    versions = {"analysis": str(_ANALYSIS), "segments": str(FORMAT), "unicode": unicodedata.unidata_version}
    versions["papers"] = str(_PAPERS)
    for module, distribution in _TOKENIZERS.items():
        home = packaged_file(module)
        records = (home.parent if home.name == module else home).glob("*.dist-info")
        names = (record.stem.lower().partition("-") for record in records)
        versions[distribution] = " ".join(
            sorted(version for name, _, version in names if name == distribution)
        )
    return versions
