"""The Library: what a program can do with a stored collection. Each module here has one kind of job."""

from wenmai.api.library.base import WAIT_SECONDS as WAIT_SECONDS
from wenmai.api.library.documents import Export as Export
from wenmai.api.library.papers import Papers
from wenmai.api.library.searching import Searching
from wenmai.api.library.upkeep import Upkeep
from wenmai.index import codec_names as codec_names
from wenmai.library.errors import DamagedDocumentError as DamagedDocumentError
from wenmai.library.errors import LibraryBusyError as LibraryBusyError
from wenmai.library.errors import LibraryError as LibraryError
from wenmai.library.results import Changes as Changes
from wenmai.library.results import Correction as Correction
from wenmai.library.results import DocumentList as DocumentList
from wenmai.library.results import FileChanges as FileChanges
from wenmai.library.results import FileList as FileList
from wenmai.library.results import Info as Info
from wenmai.library.results import Revision as Revision
from wenmai.library.results import Synonyms as Synonyms
from wenmai.library.results import Verification as Verification


class Library(Papers, Searching, Upkeep):
    """A folder of documents that can be searched. The first `index`, `add` or `create` makes it.

    `analyzer` and `codec` are for a new library, which remembers them; only an analyzer of the user's own
    class must be passed again. A writer waits up to `wait` seconds for another. `on_notice` receives the
    notices of every call, which are otherwise warnings.

    Each call sees one commit, the latest. There is nothing to close, and threads may share a Library.

    >>> library = wenmai.Library("birds")
    >>> library.add({"heron": "Herons nest in the reeds.", "owl": "Owls hunt at night."}).added
    2
    >>> [hit.id for hit in library.search("hunting owl")]
    ['owl']
    >>> library.remove("owl").documents
    1
    """
