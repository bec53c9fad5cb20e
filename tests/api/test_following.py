import pytest

from wenmai import Library, UsageError, follow
from wenmai.library.disk import write_lock


@pytest.fixture
def library(tmp_path):
    return Library(tmp_path / "library", wait=0)


@pytest.fixture
def inbox(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (folder := tmp_path / "inbox").mkdir()
    (folder / "a.txt").write_text("Herons nest.")
    return folder


@pytest.fixture
def steps(library, inbox):
    found = follow(library, "inbox", seconds=0)
    assert until(found).added == 1
    return found


def until(steps, state="current"):
    return next(step for step, _ in zip(steps, range(10), strict=False) if step.state == state)


def texts(library):
    return {one.id.replace("\\", "/"): one.text for one in library}


def test_new_and_changed_files_are_indexed_and_deleted_ones_stay(library, inbox, steps):
    (inbox / "a.txt").write_text("Herons fish at dusk.")
    (inbox / "b.txt").write_text("Owls hunt.")
    (inbox / "c.txt.crdownload").write_text("Half a")
    step = until(steps)
    assert (step.added, step.replaced, step.files) == (2, 1, 2)
    (inbox / "b.txt").unlink()
    assert [name[-5:] for name in until(steps).gone] == ["b.txt"]
    assert texts(library) == {"inbox/a.txt": "Herons fish at dusk.", "inbox/b.txt": "Owls hunt."}
    library.index("inbox", prune=True)
    assert until(steps).gone == ()


def test_a_file_that_is_growing_waits(library, inbox, steps):
    for words in range(1, 4):
        (inbox / "a.txt").write_text("Owls " * words)
        assert next(steps).waiting == 1
        assert texts(library) == {"inbox/a.txt": "Herons nest."}
    until(steps)
    assert texts(library)["inbox/a.txt"].split() == ["Owls"] * 3


def test_an_unreadable_version_keeps_the_earlier_one(library, inbox, steps):
    (inbox / "a.txt").write_text("")
    assert len(until(steps).failures) == len(until(steps).failures) == 1
    assert texts(library) == {"inbox/a.txt": "Herons nest."}
    (inbox / "a.txt").write_text("Owls hunt.")
    assert (until(steps).failures, texts(library)) == ((), {"inbox/a.txt": "Owls hunt."})


def test_a_busy_library_gets_the_file_later(library, inbox, steps):
    (inbox / "b.txt").write_text("Owls hunt.")
    with write_lock(library.path, 0, None):
        assert until(steps, "busy").waiting == 1
    assert until(steps).added == len(library) == 2


def test_a_vanished_folder_loses_nothing(library, inbox, steps):
    away = inbox.rename(inbox.with_name("away"))
    step = until(steps)
    assert (step.missing, step.gone, len(library)) == (("inbox",), (), 1)
    (away / "b.txt").write_text("Owls hunt.")
    away.rename(inbox)
    step = until(steps)
    assert (step.missing, step.added, step.replaced) == ((), 2, 0)


def test_an_export_describes_a_paper_that_comes_after_it(library, inbox, steps):
    (inbox / "all.bib").write_text("@article{k, title={Bark mulch}, year={2018}, file={bark.txt}}")
    until(steps)
    (inbox / "bark.txt").write_text("Soil Notes\n\nThe plots were sampled each week.")
    until(steps)
    assert library.correct(str(inbox.relative_to(inbox.parent) / "bark.txt")).year == 2018


def test_a_library_inside_the_folder_is_not_read(inbox):
    assert until(follow(inbox / "library", inbox, seconds=0)).files == 1


def test_what_is_no_folder_of_files_is_refused_at_once(library, inbox):
    library.create()
    for folders in ([], ["nowhere"], [""], ["inbox/a.txt"], [library.path]):
        with pytest.raises(UsageError):
            follow(library, *folders)
