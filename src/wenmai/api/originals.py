"""What `Library.original` gives. Only those who show pages import it."""

from wenmai.library.originals import MarkedPage as MarkedPage
from wenmai.library.originals import Original as Original
from wenmai.reading.locating import Outline as Outline
