"""Whatever the page says of a failure is in its language, and names its controls."""

import re

import pytest

from wenmai.core.messages import LANGUAGES, WORDING, entries, template
from wenmai.web.language import messages

# No page evaluates, ranks a graph of the user's, or writes to a path.
AREAS_ELSEWHERE = {"evaluation", "output", "pagerank"}
# These need an option or a kind of argument that no route passes on.
NAMES_ELSEWHERE = {
    "analysis": "not_a_word_list",
    "copying": "needs_archive",
    "groups": "topics_or_duplicates only_for_duplicates threshold_range corpus_format not_an_example",
    "inputs": "names_a_file not_a_text not_a_collection paths_and_tables",
    "keywords": "unused_option small_window",
    "library": "searcher_closed needs_analyzer reader_among_others one_record model_without_meaning",
    "papers": "weights_need_kl",
    "reviews": "not_from_check bad_id",
    "runtime": "jobs_wrong_kind not_an_address cluster_option unreachable local_cluster_failed no_workers",
    "search": "id_or_text negative_offset",
    "server": "bad_stretch answer_too_large",
    "similarity": "weighting_alone dimensions_alone meaning_alone needs_model one_vector not_one "
    "not_two_columns columns_need_table not_a_table no_columns not_vectors "
    "matrix_without_names bounds_unused",
    "summaries": "bad_diversity needs_model unused_model unused_similarity unused_solver "
    "too_many_sentences too_many_for_function",
    "vectors": "unknown_weighting malformed other_columns k_not_whole",
}
ELSEWHERE = {f"{area}.{name}" for area, names in NAMES_ELSEWHERE.items() for name in names.split()}
# What only a terminal can do, so that the page has to name the command.
COMMANDS = ("`wenmai index`", "`wenmai rebuild`", "`wenmai serve`")
SERVER_SETTINGS = {"vectors.download_failed": ("HF_ENDPOINT", "--model")}
# The names of formats and programs, which Chinese leaves in Latin letters.
PROPER = re.compile(
    r"[A-Z][\w.-]*|\.\w+|[a-z-]+/[\w.-]*|sentence-transformers|word2vec|wenmai|pickle|zip|ocr"
)
CODES = [
    f"{path.stem}.{name}"
    for path in sorted(WORDING.glob("*.toml"))
    for name in entries(path.stem)
    if name != "options" and "@" not in name
]
SHOWN = [code for code in CODES if code not in ELSEWHERE and code.partition(".")[0] not in AREAS_ELSEWHERE]


def own_words(code, language):
    text = re.sub(r"\{.*?\}", "", template(code, "page", language))
    for allowed in (*COMMANDS, *SERVER_SETTINGS.get(code, ())):
        text = text.replace(allowed, "")
    return text


def unnamed_options(code):
    """Those that the page has no name for, outside the advice that it leaves out."""
    area, _, name = code.partition(".")
    text = " ".join(entries(area).get(f"{name}@page", entries(area)[name]))
    options = re.findall(r"\{@(\w+)\}", re.sub(r"\[\[.*?\]\]", "", text))
    tables = [entries(where).get("options", {}) for where in ("core", area)]
    return {option for option in options if not any(table.get(option, {}).get("page") for table in tables)}


def test_the_codes_that_are_left_out_exist():
    assert (ELSEWHERE | SERVER_SETTINGS.keys()) - set(CODES) == set()


def test_every_option_that_is_mentioned_has_a_control():
    assert {code: options for code in SHOWN if (options := unnamed_options(code))} == {}


@pytest.mark.parametrize("language", LANGUAGES)
def test_nothing_is_put_as_the_command_or_python_would(language):
    foreign = re.compile(r"--[a-z]|(?<![\w>])-[a-z]\b|`|\w=|[a-z]_[a-z]|\w\(\)|wenmai\.\w|Library\.\w")
    assert {code: text for code in SHOWN if foreign.search(text := own_words(code, language))} == {}


def test_the_chinese_holds_no_english():
    english = {code: re.findall("[a-z]{3,}", PROPER.sub("", own_words(code, "zh"))) for code in SHOWN}
    assert {code: words for code, words in english.items() if words} == {}


@pytest.mark.parametrize("language", LANGUAGES)
def test_every_control_that_is_quoted_has_that_label_on_a_page(language):
    labels = {re.split("[:：]", label)[0] for label in messages(language).values()}
    lacking = {}
    for code in SHOWN:
        # English quotes only labels in this way. Chinese quotes names and values too.
        if "“" in template(code, "page", "en"):
            quoted = set(re.findall("“([^{}]*?)”", template(code, "page", language))) - {"正文"}
            lacking |= dict.fromkeys(quoted - labels, code)
    assert lacking == {}
