import csv
import json
import tempfile
from io import BytesIO

import pytest
from copying.texts import BRIDGE, ENTRY, FERRY, PHARMACY, STRAW, size
from python_calamine import CalamineWorkbook
from zipping import zipped

from wenmai import Document, check
from wenmai.api.library import LibraryError
from wenmai.web.jobs import ENDED_JOBS_KEPT

ESSAY = f"{STRAW}\n{PHARMACY}\n{BRIDGE}"
CHINESE = {"Accept-Language": "zh"}


@pytest.fixture
def start(client):
    """Each side is a dict of names and texts."""

    def post(submissions, data=None, **sides):
        sides["submissions"] = submissions
        files = [(side, (name, text.encode())) for side in sides for name, text in sides[side].items()]
        return client.post("/api/checks", files=files, data=data)

    return post


@pytest.fixture
def checked(start, finish):
    def run(*args, **sides):
        job = finish(start(*args, **sides))
        assert job["state"] == "done", job
        return f"/api/checks/{job['id']}"

    return run


def test_a_class_zip_is_checked_member_by_member(client, finish):
    packed = zipped({"li.zip": zipped({"a.txt": ESSAY}), "wu.zip": zipped({"b.txt": PHARMACY}), "yu.txt": ""})
    job = finish(client.post("/api/checks", files=[("submissions", ("class.zip", packed))]))
    overview = client.get(f"/check/{job['id']}").text
    for shown in (">li.zip/a.txt<", ">wu.zip/b.txt<", "yu.txt", "the file is empty"):
        assert shown in overview


def test_uploads_and_the_library_are_sources_and_no_upload_is_left(
    app, client, library, checked, tmp_path, monkeypatch
):
    library.add(Document(BRIDGE, id="held"))
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    submissions = {"a.txt": ESSAY, "b.txt": PHARMACY, "c.pdf": "junk"}
    address = checked(submissions, {"library": True}, archive={"old.txt": STRAW, "empty.txt": ""})
    report = client.get(address).json()
    first, _, unread = report["documents"]
    assert {source["id"] for source in first["sources"]} == {"held", "old.txt", "b.txt"}
    assert (first["ratio"], unread["ratio"], unread["status"]) == (1, None, "unreadable")
    assert (report["archive"], report["archive_failures"][0]["id"]) == (2, "empty.txt")
    app.state.services.jobs.close()  # waits for the clean-up
    assert (len(library), list(scratch.glob("wenmai-*"))) == (1, [])


def test_the_options_reach_the_check(client, library, checked):
    library.add(Document(STRAW, id="unused"))
    text = f"{FERRY}\n{ESSAY}\n参考文献\n{ENTRY}"
    address = checked(
        {"a.txt": text, "b.txt": text},
        {"only_against": True, "include": ["references"]},
        archive={"old.txt": BRIDGE},
        template={"form.txt": FERRY},
        authors={"名单.csv": "文件,作者\na.txt,某甲\nold.txt,某甲\nz.txt,某乙\n"},
    )
    record = client.get(f"{address}/documents/1").json()
    assert [part["reason"] for part in record["excluded"]] == ["template"]
    assert (record["copied"], record["copied_without_own"]) == (size(BRIDGE), 0)
    assert client.get(address, headers=CHINESE).json()["notices"] == ["作者名单中的 z.txt 不在这些文档之中"]


def test_an_upload_on_both_sides_is_asked_about(client, checked):
    files = {"a.txt": STRAW, "b.txt": BRIDGE}
    for archive in (files, files | {"b.txt": BRIDGE + FERRY}):
        asked = client.get(checked(files, archive=archive)).json()["documents"]
        assert [d["same_as"] for d in asked] == [["archive:a.txt"], ["archive:b.txt"]]


def test_rows_on_both_sides_that_name_their_authors_are_themselves(client, checked):
    files = {"class.csv": f"id,author,text\na,Ann,{STRAW}\nb,Bo,{BRIDGE}"}
    address = checked(files, archive=files)
    found = [(d["id"], [s["id"] for s in d["sources"]]) for d in client.get(address).json()["documents"]]
    assert found == [("a", []), ("b", [])]
    assert "not compared with themselves" in client.get(f"{address}/export").text
    (notice,) = client.get(address, headers=CHINESE).json()["notices"]
    assert (notice.startswith("比对库中有 2 篇"), notice.endswith("：a、b")) == (True, True)
    assert notice in client.get(address.replace("/api/checks", "/check"), headers=CHINESE).text


def test_rows_get_the_ids_that_the_command_gives(client, checked):
    tables = {"a.csv": f"id,text\n7,{STRAW}\n8,{BRIDGE}\n", "b.csv": f"id,text\n7,{FERRY}\n"}
    assert [d["id"] for d in client.get(checked(tables)).json()["documents"]] == ["a.csv:7", "8", "b.csv:7"]


def test_the_report_names_the_library_without_its_path(client, library, checked):
    library.add(Document(BRIDGE, id="held"))
    address = checked({"new/a.txt": ESSAY}, {"library": True}, archive={"old/x.txt": STRAW})
    page = client.get(f"{address}/export").text
    assert ("old, the library" in page, str(library.path) in page) == (True, False)


def test_dismissing_and_restoring_move_the_figures_and_the_downloads(client, checked):
    address = checked({"a.txt": ESSAY}, archive={"x.txt": STRAW, "y.txt": BRIDGE})

    def copied(action, **selection):
        return client.post(f"{address}/documents/1/{action}", json=selection).json()["copied"]

    assert copied("dismiss", passages=[1]) == size(BRIDGE)
    assert copied("dismiss", sources=["x.txt", "y.txt"]) == 0
    assert copied("restore", sources=["x.txt", "y.txt"]) == size(BRIDGE)

    def download(format):
        return client.get(f"{address}/export", params={"format": format}).content

    (row,) = csv.DictReader(download("csv").decode("utf-8-sig").splitlines())
    assert (row["Characters shared"], row["Notes"]) == (str(size(BRIDGE)), "1 passage dismissed")
    header, cells = (
        CalamineWorkbook.from_filelike(BytesIO(download("xlsx")))
        .get_sheet_by_index(0, load_merged_cells=False)
        .to_python()
    )
    assert cells[header.index("Characters shared")] == size(BRIDGE)
    assert json.loads(download("jsonl"))["dismissed"] == [1]
    page = download("html").decode()
    assert (BRIDGE in page, STRAW in page, "data-dismiss" in page) == (True, False, False)
    assert copied("restore", passages=[1]) == size(STRAW, BRIDGE)


def test_what_does_not_exist_is_refused(client, checked):
    address = checked({"a.txt": STRAW, "b.txt": STRAW})
    for number, selection in [(0, {}), (3, {}), (1, {"passages": [2]}), (1, {"sources": ["a.txt"]})]:
        assert client.post(f"{address}/documents/{number}/dismiss", json=selection).status_code == 404
    assert client.delete(address).status_code == 204
    paths = (address, f"{address}/export", address.replace("/api/checks", "/check"), "/api/checks/other")
    assert [client.get(path).status_code for path in paths] == [404] * 4


def test_a_check_needs_something_to_compare(client, start):
    assert start({}).status_code == 422
    refused = start({"a.txt": STRAW}, {"only_against": True, "library": True})
    assert (refused.status_code, "nothing to compare with" in refused.text) == (400, True)


@pytest.mark.parametrize(
    ("side", "error"),
    [
        ({"template": {"form.txt": ""}}, "无法读取模板 form.txt：文件是空的"),
        ({"authors": {"t.csv": "x,y\n1,2\n"}}, "t.csv 中没有找到作者；表格需要“文件”和“作者”两列"),
    ],
)
def test_a_bad_template_or_table_stops_the_check(client, start, finish, side, error):
    id = finish(start({"a.txt": STRAW, "b.txt": STRAW}, **side))["id"]
    assert client.get(f"/api/jobs/{id}", headers=CHINESE).json()["error"] == error
    assert client.get(f"/api/checks/{id}").status_code == 409


def test_an_unreadable_row_is_named_in_the_readers_language(client, checked):
    table = f"id,text\n1,{STRAW}\n2,x,y,z\n"
    address = checked({"a.csv": table}, archive={"b.csv": table})
    shown = client.get(address.replace("/api/checks", "/check"), headers=CHINESE).text
    assert ("a.csv，第 2 行" in shown, "b.csv，第 2 行" in shown) == (True, True)


def test_namesakes_are_two_students_and_lock_files_are_nobody(client, finish, start):
    files = [("submissions", (name, STRAW.encode())) for name in ("a.txt", "a.txt", "class/~$a.docx")]
    report = client.get(f"/api/checks/{finish(client.post('/api/checks', files=files))['id']}").json()
    assert [(d["id"], d["ratio"]) for d in report["documents"]] == [("a.txt", 1), ("a (2).txt", 1)]
    assert start({"~$a.docx": "lock"}).status_code == 400


def test_failed_checks_push_out_no_stored_one(client, start, finish, checked):
    address = checked({"a.txt": STRAW, "b.txt": STRAW}, {"name": "第一次/作业"})
    for _ in range(ENDED_JOBS_KEPT + 2):
        assert finish(start({"a.txt": STRAW}, template={"form.txt": ""}))["state"] == "failed"
    (listed,) = client.get("/api/checks").json()["checks"]
    assert (f"/api/checks/{listed['id']}", listed["name"], listed["documents"]) == (address, "第一次/作业", 2)
    assert client.get(address).json()["date"] == listed["date"].replace("Z", "+00:00")
    assert "/" not in client.get(f"{address}/export").headers["content-disposition"]


def test_the_page_and_python_share_a_review(client, library, finish):
    stored = library.checks.add(check({"ann": ESSAY}, {"old": ESSAY, "x": STRAW}), "Owls")
    address = f"/api/checks/{stored.id}"
    assert client.post(f"{address}/documents/1/settle", json={"same": True}).json()["copied"] == size(STRAW)
    for mark in ({"reviewed": True}, {"note": "Seen."}):
        client.post(f"{address}/documents/1/review", json=mark).raise_for_status()
    assert client.patch(address, json={"name": " "}).status_code == 400
    assert client.patch(address, json={"name": "Voles"}).json()["name"] == "Voles"
    job = finish(client.post(f"{address}/again", files=[("submissions", ("bo.txt", FERRY.encode()))]))
    assert (job["state"], job["details"]["check"]) == ("done", stored.id)
    ann, late = library.checks.get("Voles").report
    assert (ann.settled, ann.reviewed, ann.note, late.id) == (True, True, "Seen.", "bo.txt")
    assert client.post(f"{address}/documents/1/dismiss?run=1", json={"passages": [1]}).status_code == 409
    assert client.delete("/api/checks/Voles").status_code == 404  # a route takes only an id


def test_a_late_file_replaces_its_namesake_only_if_asked(client, finish, checked):
    address = checked({"a.txt": STRAW}, archive={"x.txt": STRAW})

    def ratios(text, **data):
        finish(client.post(f"{address}/again", files=[("submissions", ("a.txt", text.encode()))], data=data))
        return [document["ratio"] for document in client.get(address).json()["documents"]]

    assert ratios(FERRY, replace=True) == [0]
    assert ratios(FERRY) == [0]
    assert "in the check already" in client.get(address).json()["notices"][0]
    assert ratios(STRAW) == [0, 1]


def test_an_id_given_ahead_never_replaces_a_check_or_leaves_the_folder(library):
    report, id = check({"ann": STRAW, "bo": STRAW}), library.checks.new_id()
    assert library.checks.add(report, "First", id=id).id == id
    for bad in (id, "../other"):
        with pytest.raises(LibraryError, match="new_id"):
            library.checks.add(report, "Second", id=bad)
    assert [listed.name for listed in library.checks] == ["First"]


def test_a_damaged_check_is_listed_and_can_be_deleted(client, library):
    id = library.checks.add(check({"ann": STRAW, "bo": STRAW})).id
    (library.path / "checks" / f"{id}.sqlite").write_bytes(b"not a check" * 100)
    assert "Damaged" in client.get("/check").text
    assert client.get(f"/api/checks/{id}").json()["code"] == "reviews.damaged"
    assert (client.delete(f"/api/checks/{id}").status_code, len(library.checks)) == (204, 0)
