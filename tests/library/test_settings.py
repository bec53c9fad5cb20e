"""A library's analyzer and codec."""

from dataclasses import replace

import pytest
from stored import files, found

from wenmai import Analyzer, Document, Library, UsageError, WenmaiWarning
from wenmai.index import codecs, register_codec
from wenmai.library import settings


class Spelling(Analyzer):
    """Takes one spelling for another of the same length."""

    version = 1

    def words(self, source):
        document = Document(source) if isinstance(source, str) else source
        return super().words(replace(document, text=document.text.replace("grey", "gray")))


class Renamed(codecs.VariableByte):
    name = "mine"


def test_settings_are_kept_and_only_rebuild_changes_them(tmp_path):
    Library(tmp_path, analyzer=Analyzer(stopwords=["oak"]), codec="vbyte").add(Document("the oak", "a"))
    library = Library(tmp_path)
    library.add(Document("the elm", "b"))
    assert (found(library, "the"), library.analyzer.stopwords) == (["a", "b"], {"oak"})
    for other in ({"analyzer": Analyzer()}, {"codec": "pfor"}):
        with pytest.raises(UsageError, match="rebuild"):
            Library(tmp_path, **other).add("fir")
    info = library.rebuild(analyzer=Analyzer())
    assert (info.codec, info.stopwords, found(library, "oak")) == ("vbyte", "built-in", ["a"])


@pytest.fixture
def cut_otherwise(tmp_path):
    """A library from a segmenter that took 桥梁 for 乔木."""
    real_words = Analyzer.words

    def words(self, source):
        return real_words(self, replace(source, text=source.text.replace("桥梁", "乔木")))

    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(settings.installed_versions(), "rjieba", "0.0.1")
        patch.setattr(Analyzer, "words", words)
        Library(tmp_path).add(Document("桥梁检测", "a"))
    return Library(tmp_path)


def test_each_word_maker_has_a_version():
    assert all(settings.installed_versions().values())


@pytest.mark.parametrize("write", [Library.upgrade, lambda library: library.add("elm")])
def test_another_segmenter_version_is_indexed_again(write, cut_otherwise):
    with pytest.warns(WenmaiWarning, match="being indexed again"):
        write(cut_otherwise)
    assert cut_otherwise.info().versions == settings.installed_versions()
    assert found(cut_otherwise, "桥梁") == ["a"]


def test_another_version_is_searched_in_memory_with_one_notice(cut_otherwise, shell):
    notices, before = [], files(cut_otherwise.path)
    library = Library(cut_otherwise.path, on_notice=notices.append)
    assert found(library, "桥梁") == found(library, "检测") == ["a"]
    assert [notice.code for notice in notices] == ["library.indexed_in_memory"]
    assert "`wenmai rebuild`" in shell.run("search", library.path, "桥梁").stderr
    assert files(library.path) == before


def test_another_release_with_the_same_analysis_keeps_its_segments(tmp_path, monkeypatch):
    with monkeypatch.context() as earlier:
        earlier.setitem(settings.installed_versions(), "wenmai", "0.0.1")
        Library(tmp_path).add(Document("oak", "a"))
    monkeypatch.delattr("wenmai.library.batches.segment_of")
    library, before = Library(tmp_path), files(tmp_path)
    library.upgrade()
    assert (found(library, "oak"), files(tmp_path)) == (["a"], before)


def test_segmented_text_that_was_indexed_with_its_punctuation_is_out_of_date():
    own = Analyzer(segmented=True, stopwords=["的"])
    for analyzer in (own, Analyzer(segmented=True), Analyzer(stopwords=["的"])):
        today = settings.Settings.of(analyzer, "any")
        assert today.is_current(analyzer)
        earlier = replace(today, versions=settings.installed_versions())
        assert earlier.is_current(analyzer) == (analyzer is not own)


def test_a_users_own_analyzer(tmp_path, monkeypatch):
    library = Library(tmp_path, analyzer=Spelling())
    library.add(Document("grey heron", "a"))
    assert found(library, "gray") == ["a"]
    before = files(tmp_path)
    with pytest.raises(UsageError, match="Spelling"):
        Library(tmp_path).search("gray")
    assert (len(list(Library(tmp_path))), files(tmp_path)) == (1, before)
    monkeypatch.setattr(Spelling, "version", 2)
    with pytest.warns(WenmaiWarning):
        Library(tmp_path, analyzer=Spelling()).upgrade()
    assert library.info().versions["analyzer"] == "2"


def test_a_users_own_codec(tmp_path):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(codecs, "_codecs", dict(codecs._codecs))
        register_codec(Renamed())
        Library(tmp_path, codec="mine").add(Document("oak", "a"))
        assert found(Library(tmp_path), "oak") == ["a"]
    library = Library(tmp_path)
    with pytest.raises(UsageError, match="codec mine"):
        library.search("oak")
    library.rebuild(codec="pfor")
    assert found(library, "oak") == ["a"]


def test_tags_that_are_indexed_as_words_get_one_notice(shell):
    tagged = "苹果/n 很/d 好吃/a 。/w\n我们/r 喜欢/v 水果/n 。/w\n"
    result = shell.run("index", "plain", shell.file("tagged.txt", tagged), "--lines")
    assert (result.exit_code, result.stderr.count("--segmented")) == (0, 1)
    assert not Library("plain").info().segmented
    assert shell.run("index", "cut", "tagged.txt", "--segmented").stderr == ""
    assert shell.run("index", "plain", shell.file("speed.txt", "It ran at 9 km/h and/or more.")).stderr == ""
