"""Stored checks: their reviews, and running them again with late submissions."""

import hashlib
import pickle
import shutil
from dataclasses import replace
from pathlib import Path

import pytest
from copying.texts import BRIDGE, FERRY, PHARMACY, STRAW, TIDES
from zipping import zipped

import wenmai
from wenmai import Library, LibraryError, UsageError
from wenmai.api.inputs import Upload
from wenmai.api.reviews import CheckChangedError, NoSuchCheckError
from wenmai.core.messages import Message, worded

OWN = "我在假期里帮外婆整理菜园，学会了分辨几种常见的杂草，也记住了浇水的时辰。"
OTHER = "图书馆新开了一间自习室，靠窗的位置总是最早被人占去，晚来的只好坐在门边。"
ANN = "\n".join([STRAW, OWN, BRIDGE])
ARCHIVE = {"straw": STRAW, "bridge": BRIDGE, "ferry": FERRY}


@pytest.fixture
def checks(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Library("school", on_notice=lambda _: None).checks


@pytest.fixture
def stored(checks):
    return checks.add(wenmai.check({"ann": ANN, "bo": OTHER}, ARCHIVE), "Essay")


def reopened():
    return Library("school").checks.get("Essay")


def again(stored, late=(), **options):
    """The report, and the codes of the notices."""
    notices = []
    return stored.run_again(late, on_notice=notices.append, **options), [notice.code for notice in notices]


def sources(passages):
    return [passage.source for passage in passages]


def write(name, text):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_bytes(text.encode() if isinstance(text, str) else text)
    return Path(name)


def upload(name, text):
    data = text.encode() if isinstance(text, str) else text
    digest = hashlib.sha256(data).hexdigest()
    return Upload(name, write(f"uploads/{digest}", data).absolute(), len(data), digest)


def test_a_report_comes_back_whole(checks):
    write("class/ann.txt", ANN.replace("秸秆", "秸\u200b秆\u200b") + "\n" + TIDES)
    write("class/broken.docx", b"PK\3\4 cut short")
    report = wenmai.check(Path("class"), ARCHIVE | {"tides": TIDES + "\ud83d"}, on_error=lambda _: None)
    notice = Message("copying.no_sources", id="ann")
    checks.add(pickle.loads(pickle.dumps(report)), "Essay", notices=[notice])
    stored = reopened()
    assert replace(stored.report, name="", date=None) == report
    assert (stored.report.name, stored.report.date.tzinfo is not None) == ("Essay", True)
    for kept, told in [(stored.report[1].error, report[1].error), (stored.notices[0], notice)]:
        assert worded(kept, "page", "zh") == worded(told, "page", "zh") != told


def test_decisions_outlast_a_restart_and_can_be_undone(stored):
    ratio = stored.report[0].ratio
    stored.dismiss("ann", passages=[1])
    stored.dismiss(0, sources=["straw", "bridge"])
    stored.mark_reviewed("ann", note="已面谈。")
    ann = reopened().report[0]
    assert (ann.ratio, ann.reviewed, ann.note) == (0, True, "已面谈。")
    assert sources(reopened().restore("ann", sources=["straw", "bridge"]).passages) == ["bridge"]
    assert reopened().restore("ann", passages=[1]).ratio == ratio
    assert reopened().mark_reviewed("ann", False).note == "已面谈。"


def test_what_was_dismissed_before_storing_can_be_restored(checks):
    report = wenmai.check({"ann": ANN}, ARCHIVE)
    stored = checks.add(report.without(sources=[("ann", "straw")]))
    assert (stored.name, sources(stored.report[0].passages)) == ("ann", ["bridge"])
    assert stored.restore("ann", sources=["straw"]) == report[0]


def test_two_reviewers_keep_each_others_decisions(stored):
    other = reopened()
    stored.dismiss("ann", passages=[1])
    assert other.dismiss("ann", passages=[2]).ratio == 0


def test_settling(checks):
    stored = checks.add(wenmai.check({"ann": ANN}, {"draft": ANN}), "Essay")
    states = [stored.settle("ann", same=same) for same in (False, None, True)]
    states.append(stored.restore("ann", sources=["draft"]))
    assert [(d.ratio, d.settled) for d in states] == [(1, True), (1, False), (0, True), (1, False)]


@pytest.mark.parametrize(
    "mistake",
    [
        lambda stored: stored.dismiss("cy", passages=[1]),
        lambda stored: stored.dismiss("ann", passages=[9]),
        lambda stored: stored.dismiss("ann", sources=["ferry"]),
        lambda stored: stored.settle("bo", same=True),
        lambda stored: stored.mark_reviewed("ann", note="x" * 10_001),
        lambda stored: stored.rename(" "),
    ],
)
def test_a_mistake_changes_nothing(stored, mistake):
    def decide():
        with stored.together():
            stored.mark_reviewed("bo")
            mistake(stored)

    with pytest.raises(UsageError):
        decide()
    assert stored.report == reopened().report == stored.found


def test_listing_naming_and_removing(checks, stored):
    report = wenmai.check({"ann": ANN}, ARCHIVE)
    later = [checks.add(report, "Quiz").id for _ in range(22)]
    stored.mark_reviewed("bo")
    stored.rename("论文")
    assert [check.id for check in checks] == [*reversed(later), stored.id]
    assert [(c.name, c.documents, c.reviewed) for c in checks][-1] == ("论文", 2, 1)
    with pytest.raises(UsageError, match=later[0]):
        checks.remove("Quiz")
    checks.remove("论文")
    for use in (
        lambda: checks.get(stored.id),
        lambda: stored.mark_reviewed("bo"),
        lambda: checks.get("../x"),
    ):
        with pytest.raises(NoSuchCheckError):
            use()
    assert Library("school").info().checks == len(checks) == 22


def test_a_late_check_is_the_check_of_everyone_without_the_earlier_files(checks):
    texts = {
        "ann.txt": f"{ANN}\n{PHARMACY}",
        "bo.txt": f"{OTHER}\n{FERRY}",
        "cy.txt": f"{OWN}\n{PHARMACY}\n{FERRY}",
    }
    files = [upload(*each) for each in texts.items()]
    Library("school").add({"ferry": FERRY})
    archive = [upload("old.zip", zipped({"straw.txt": STRAW})), upload("bridge.txt", BRIDGE), Path("school")]
    options = {"template": [upload("task.txt", PHARMACY)], "authors": {"ann.txt": "Ann", "bridge.txt": "Ann"}}
    everyone = wenmai.check(files, archive, **options)
    checks.add(wenmai.check(files[:2], archive, **options), "Essay")
    shutil.rmtree("uploads")
    shutil.move("school", "moved")
    stored = Library("moved").checks.get("Essay")
    for late in ([upload("cy.txt", texts["cy.txt"])], ()):
        report, _ = again(stored, late)
        assert (report.documents, report.archive) == (everyone.documents, everyone.archive)
    assert any(passage.own for passage in report[0].passages)


def test_a_dismissal_follows_its_passage_and_new_matches_need_another_look(stored):
    stored.dismiss("ann", passages=[2])
    for name in ("ann", "bo"):
        stored.mark_reviewed(name, note="Seen.")
    (ann, bo, _), _ = again(stored, {"cy": f"{OWN}\n{PHARMACY}"})
    assert (sources(ann.passages), [(p.number, p.source) for p in ann.dismissed]) == (
        ["straw", "cy"],
        [(3, "bridge")],
    )
    assert [(d.reviewed, d.look_again, d.note) for d in (ann, bo)] == [
        (False, True, "Seen."),
        (True, False, "Seen."),
    ]
    assert again(reopened())[0][0].look_again
    assert not reopened().mark_reviewed("ann").look_again


def test_a_changed_file_replaces_its_text_and_keeps_what_still_applies(checks):
    write("class/ann.txt", ANN), write("class/bo.txt", OTHER)
    stored = checks.add(wenmai.check(Path("class"), ARCHIVE), "Essay")
    stored.dismiss("ann.txt", passages=[1])
    stored.mark_reviewed("ann.txt")
    write("class/ann.txt", f"{FERRY}\n{TIDES}\n{ANN}")
    (ann, _), told = again(stored, Path("class"))
    assert (sources(ann.passages), sources(ann.dismissed), ann.look_again) == (
        ["ferry", "bridge"],
        ["straw"],
        True,
    )
    assert told == ["reviews.already_there", "reviews.replaced"]


@pytest.mark.parametrize(("replacing", "texts"), [(False, [ANN, OTHER]), (True, [OTHER])])
def test_a_namesake_replaces_nobody_unless_asked(checks, replacing, texts):
    stored = checks.add(wenmai.check([upload("essay.txt", ANN)], ARCHIVE), "Essay")
    report, _ = again(stored, [upload("essay.txt", OTHER)], replace=replacing)
    assert [document.text for document in report] == texts


def test_a_dismissed_classmate_stays_so_under_another_id_but_not_with_new_text(checks):
    stored = checks.add(
        wenmai.check([upload("ann.txt", ANN), upload("essay.txt", f"{OWN}\n{TIDES}")]), "Essay"
    )
    stored.dismiss("ann.txt", sources=["essay.txt"])
    (ann, second, third), _ = again(stored, [upload("essay.txt", f"{OTHER}\n{BRIDGE}")])
    assert (sources(ann.dismissed), sources(ann.passages)) == ([second.id], [third.id])

    stored = checks.add(wenmai.check({"ann": ANN, "bo": f"{OWN}\n{TIDES}"}))
    stored.dismiss("ann", sources=["bo"])
    (ann, _), _ = again(stored, {"bo": f"{OWN}\n{TIDES}\n{FERRY}\n{PHARMACY}\n{STRAW}"}, replace=True)
    assert ann.passages[0].start == 0


def test_a_settled_question_is_asked_again_only_about_another_document(checks):
    library = Library("school")
    library.add({"draft": ANN})
    stored = checks.add(wenmai.check({"ann": ANN}, library), "Essay")
    stored.settle("ann", same=True)
    assert [(d.ratio, d.settled) for d in again(stored)[0]] == [(0, True)]
    library.add({"someone's": ANN + "。"})
    assert [(d.ratio, d.settled, sources(d.dismissed)) for d in again(stored)[0]] == [(1, False, ["draft"])]


def test_an_unreadable_file_keeps_its_place_until_it_is_mended(checks):
    broken, quiet = upload("ann.docx", b"PK\3\4 cut short"), {"on_error": lambda _: None}
    stored = checks.add(wenmai.check([broken], [upload("straw.txt", STRAW)], **quiet), "Essay")
    stored.mark_reviewed(0, note="Asked for another copy.")
    assert [d.status for d in again(stored, [broken], **quiet)[0]] == ["unreadable"]
    (ann,), _ = again(stored, {"ann.docx": ANN})
    assert (sources(ann.passages), ann.look_again, ann.note) == (
        ["straw.txt"],
        True,
        "Asked for another copy.",
    )


def test_an_archive_that_is_gone_is_asked_for_and_its_dismissals_follow_it(checks):
    write("old/straw.txt", STRAW)
    stored = checks.add(wenmai.check({"ann": ANN}, Path("old")), "Essay")
    stored.dismiss("ann", sources=["old/straw.txt"])
    shutil.move("old", "new")
    with pytest.raises(UsageError, match="no longer there"):
        stored.run_again({"bo": OTHER})
    assert reopened().run == 1
    again(stored, against=Path("new"))
    report, _ = again(stored)
    assert (sources(report[0].dismissed), report.archive_names) == (["new/straw.txt"], ("new",))

    streamed = checks.add(wenmai.check({"ann": ANN}, iter([STRAW])))
    with pytest.raises(UsageError, match="iterator"):
        streamed.run_again()


def test_a_late_row_with_an_earlier_number_and_text_is_another_authors(checks):
    rows = [wenmai.Document(ANN, "1", metadata={"author": name}) for name in ("Ann", "Bo")]
    report, _ = again(checks.add(wenmai.check(rows[:1], ARCHIVE)), rows[1:])
    assert [(d.authors, d.ratio) for d in report] == [(("Ann",), 1), (("Bo",), 1)]


def test_a_withdrawn_submission_takes_only_its_own_review_along(stored):
    stored.dismiss("ann", passages=[1])
    stored.mark_reviewed("bo", note="Seen.")
    again(stored, withdraw=["ann"])
    assert [(d.id, d.reviewed, d.note) for d in reopened().report] == [("bo", True, "Seen.")]
    with pytest.raises(UsageError, match="delete the check"):
        stored.run_again(withdraw=["bo"])


@pytest.mark.parametrize("from_library", [False, True])
def test_a_later_run_tells_twins_apart_as_the_first_did(checks, from_library):
    library, twin = Library("school"), upload("essay.txt", ANN)
    library.index(twin)
    given = [library] if from_library else [twin, twin, upload("bo.txt", OTHER)]
    report = wenmai.check(given, [library, upload("straw.txt", STRAW)], on_notice=lambda _: None)
    assert again(checks.add(report))[0].documents == report.documents


def test_a_run_from_another_folder_names_the_sources_as_before(checks, monkeypatch):
    write("old/straw.txt", STRAW), write("bridge.txt", BRIDGE)
    stored = checks.add(wenmai.check({"ann": ANN}, wenmai.read("old/", "bridge.txt")))
    before = stored.report
    monkeypatch.chdir("old")
    report, _ = again(stored)
    assert (report.documents, report.archive) == (before.documents, before.archive)


def test_a_decision_made_during_a_run_is_kept_and_one_from_before_it_is_refused(checks, stored):
    stale = reopened()
    stored.run_again({"cy": OWN}, on_progress=lambda _: stale.dismiss("ann", sources=["straw"]))
    assert sources(reopened().report[0].dismissed) == ["straw"]
    for use in (lambda: stale.dismiss("ann", passages=[2]), lambda: checks.get(stored.id, run=1)):
        with pytest.raises(CheckChangedError):
            use()


def test_only_a_whole_report_goes_only_into_a_library(checks):
    report = wenmai.check({"ann": ANN}, ARCHIVE)
    with pytest.raises(UsageError):
        checks.add(wenmai.CheckReport(report.documents))
    write("papers/a.txt", OWN)
    with pytest.raises((UsageError, LibraryError), match="not a library"):
        Library("papers").checks.add(report)
    assert (list(checks), Path("school").exists()) == ([], False)
