"""wenmai (文脉): an offline workbench for Chinese and English text.

Each name loads its module on first use, so that a small job imports only what it needs.
"""

import re
from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from wenmai.api.checks import CheckedDocument as CheckedDocument
    from wenmai.api.checks import CheckReport as CheckReport
    from wenmai.api.checks import check as check
    from wenmai.api.evaluation import evaluate_copying as evaluate_copying
    from wenmai.api.evaluation import evaluate_impact as evaluate_impact
    from wenmai.api.evaluation import evaluate_keywords as evaluate_keywords
    from wenmai.api.evaluation import evaluate_search as evaluate_search
    from wenmai.api.evaluation import evaluate_summaries as evaluate_summaries
    from wenmai.api.following import Following as Following
    from wenmai.api.following import follow as follow
    from wenmai.api.graph import pagerank as pagerank
    from wenmai.api.groups import Classification as Classification
    from wenmai.api.groups import Classifications as Classifications
    from wenmai.api.groups import Deduplicated as Deduplicated
    from wenmai.api.groups import Dropped as Dropped
    from wenmai.api.groups import Group as Group
    from wenmai.api.groups import Groups as Groups
    from wenmai.api.groups import classify as classify
    from wenmai.api.groups import drop_duplicates as drop_duplicates
    from wenmai.api.groups import group as group
    from wenmai.api.impact import impact as impact
    from wenmai.api.impact import impact_each as impact_each
    from wenmai.api.inputs import read as read
    from wenmai.api.keywords import GroupKeyword as GroupKeyword
    from wenmai.api.keywords import GroupKeywords as GroupKeywords
    from wenmai.api.keywords import Keyword as Keyword
    from wenmai.api.keywords import KeywordGraph as KeywordGraph
    from wenmai.api.keywords import Keywords as Keywords
    from wenmai.api.keywords import extract_keywords as extract_keywords
    from wenmai.api.keywords import extract_keywords_each as extract_keywords_each
    from wenmai.api.keywords import extract_keywords_together as extract_keywords_together
    from wenmai.api.keywords import keyword_graph as keyword_graph
    from wenmai.api.library import Library as Library
    from wenmai.api.library import LibraryBusyError as LibraryBusyError
    from wenmai.api.library import LibraryError as LibraryError
    from wenmai.api.papers import citations as citations
    from wenmai.api.papers import missing_works as missing_works
    from wenmai.api.papers import read_paper as read_paper
    from wenmai.api.reviews import Checks as Checks
    from wenmai.api.reviews import StoredCheck as StoredCheck
    from wenmai.api.search import Hit as Hit
    from wenmai.api.search import Results as Results
    from wenmai.api.search import TermCounts as TermCounts
    from wenmai.api.search import register_scorer as register_scorer
    from wenmai.api.similarity import Comparison as Comparison
    from wenmai.api.similarity import Pair as Pair
    from wenmai.api.similarity import Pairs as Pairs
    from wenmai.api.similarity import SharedTerm as SharedTerm
    from wenmai.api.similarity import compare as compare
    from wenmai.api.similarity import compare_each as compare_each
    from wenmai.api.similarity import similar as similar
    from wenmai.api.stages import Posting as Posting
    from wenmai.api.stages import Term as Term
    from wenmai.api.stages import Vector as Vector
    from wenmai.api.stages import Vectors as Vectors
    from wenmai.api.stages import WordList as WordList
    from wenmai.api.stages import list_corpus as list_corpus
    from wenmai.api.stages import list_terms as list_terms
    from wenmai.api.stages import read_vectors as read_vectors
    from wenmai.api.stages import vectorize as vectorize
    from wenmai.api.summaries import Sentence as Sentence
    from wenmai.api.summaries import Summary as Summary
    from wenmai.api.summaries import summarize as summarize
    from wenmai.api.summaries import summarize_each as summarize_each
    from wenmai.api.summaries import summarize_together as summarize_together
    from wenmai.api.text import Analyzer as Analyzer
    from wenmai.api.text import Sentences as Sentences
    from wenmai.api.text import list_sentences as list_sentences
    from wenmai.api.text import list_sentences_each as list_sentences_each
    from wenmai.api.text import read_word_list as read_word_list
    from wenmai.api.workbench import Workbench as Workbench
    from wenmai.core.document import Block as Block
    from wenmai.core.document import Document as Document
    from wenmai.core.document import Role as Role
    from wenmai.core.document import Span as Span
    from wenmai.core.errors import LimitError as LimitError
    from wenmai.core.errors import ReadError as ReadError
    from wenmai.core.errors import UsageError as UsageError
    from wenmai.core.errors import WenmaiError as WenmaiError
    from wenmai.core.errors import WenmaiWarning as WenmaiWarning
    from wenmai.core.messages import Message as Message
    from wenmai.evaluation.metrics import CopyScore as CopyScore
    from wenmai.evaluation.metrics import Score as Score
    from wenmai.evaluation.metrics import SearchScore as SearchScore
    from wenmai.output.frames import to_frame as to_frame
    from wenmai.output.saving import write as write
    from wenmai.papers.linking import link_papers as link_papers
    from wenmai.papers.paper import Paper as Paper
    from wenmai.papers.paper import Reference as Reference
    from wenmai.papers.results import CitationContext as CitationContext
    from wenmai.papers.results import Citations as Citations
    from wenmai.papers.results import Impact as Impact
    from wenmai.papers.results import MissingWork as MissingWork
    from wenmai.runtime.cluster import ClusterError as ClusterError
    from wenmai.similarity.corpus import Corpus as Corpus
    from wenmai.similarity.scores import Cosines as Cosines
    from wenmai.similarity.scores import InnerProducts as InnerProducts
    from wenmai.similarity.scores import Scores as Scores
    from wenmai.vectors.neighbours import nearest as nearest

__version__ = "0.1.0"

if not TYPE_CHECKING:  # or a type checker would accept any misspelt name
    # The imports above are the one list of public names.
    _IMPORTS = re.findall(r"from (\S+) import \(?\s*(\w+) as", __spec__.loader.get_source(__name__))
    _MODULES = {name: module for module, name in _IMPORTS}
    __all__ = sorted(_MODULES)

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module 'wenmai' has no attribute {name!r}")
        return getattr(import_module(_MODULES[name]), name)

    def __dir__() -> list[str]:
        return __all__
