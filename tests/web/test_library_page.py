import hashlib

import misbehaving
from playwright.sync_api import expect
from reading.scans import TEXT, saved, snippet
from samples import EXAMPLES
from web.browsers import needs_chromium
from zipping import write_zip, zipped

from wenmai import Document, Library
from wenmai.core import limits
from wenmai.core.document import Origin
from wenmai.web.pages.library import PAGE_SIZE


def send(client, *files, **data):
    return client.post("/api/documents", files=[("files", file) for file in files], data=data)


def states(job):
    return [file["state"] for file in job["details"]["files"]]


def test_an_upload_never_replaces_another_document(client, finish, library):
    library.add(Document("Herons nest in the reeds.", id="notes.txt"))
    other, same = ("notes.txt", b"Otters fish at dusk."), ("notes.txt", b"Herons nest in the reeds.")
    (first,) = finish(send(client, other))["details"]["files"]
    assert (first["state"], first["renamed_as"]) == ("added", "notes (2).txt")
    assert states(finish(send(client, other))) == states(finish(send(client, same))) == ["unchanged"]
    assert {one.id: one.text for one in library} == {
        "notes.txt": "Herons nest in the reeds.",
        "notes (2).txt": "Otters fish at dusk.",
    }


def test_a_changed_table_adds_its_changed_rows_beside_the_old(client, finish, library):
    finish(send(client, ("t.csv", b"id,text,year\n1,Herons nest.,2020\n2,Otters fish.,2021\n")))
    finish(send(client, ("t.csv", b"id,text,year\n1,Herons nest.,2020\n2,Otters fish.,2022\n")))
    assert {one.id: str(one.metadata["year"]) for one in library} == {
        "1": "2020",
        "2": "2021",
        "t.csv:2": "2022",
    }


def test_uploads_get_the_ids_that_the_command_gives(client, finish, library, tmp_path, monkeypatch):
    uploads = {
        "a.csv": b"id,text\n1,Herons nest.\nx,Otters fish.\n",
        "b.csv": b"id,text\n1,Herons nest.\n",
        "c.csv": b"text\nVoles dig.\n",
        "d.txt": b"Owls hunt.",
    }
    monkeypatch.chdir(tmp_path)
    for name, content in uploads.items():
        (tmp_path / name).write_bytes(content)
    indexed = Library("indexed")
    indexed.index(list(uploads))
    assert states(finish(send(client, *uploads.items()))) == ["added"] * 4
    assert library.ids() == indexed.ids() == ["d.txt", "c.csv:1", "b.csv:1", "x", "a.csv:1"]
    for upload in uploads.items():
        assert states(finish(send(client, upload))) == ["unchanged"]


def test_rows_that_an_older_release_stored_are_already_here(client, finish, library):
    content = b"id,text\nx,Herons nest.\ny,Otters fish.\n"
    path = f"upload:{hashlib.sha256(content).hexdigest()[:16]}/t.csv"
    rows = [("t.csv:x", "Herons nest."), ("t.csv:y (2)", "Otters fish.")]
    library.add(Document(text, id, origin=Origin(path, row)) for row, (id, text) in enumerate(rows, 1))
    library.add(Document("Another row.", "t.csv:y"))
    assert (states(finish(send(client, ("t.csv", content)))), len(library)) == (["unchanged"], 3)


def test_the_same_upload_with_other_options_replaces_nothing(client, finish, library):
    table = ("t.csv", b"text,reply\nWhen is high water?,At noon.\n")
    for field in ("", "reply", "", "reply"):
        finish(send(client, table, text_field=field))
    assert {one.id: one.text for one in library} == {
        "t.csv:1": "When is high water?",
        "t.csv:1 (2)": "At noon.",
    }


def test_a_bad_row_is_named_and_the_rest_are_stored(client, finish, library):
    job = finish(send(client, ("t.jsonl", b'{"text": "One."}\n{"text": \n{"text": "Three."}\n')))
    (file,) = job["details"]["files"]
    assert (file["added"], file["problem_count"], len(library)) == (2, 1, 2)
    assert file["problems"][0].startswith("row 2: ")


def test_reading_options_apply_and_a_wrong_one_is_refused(client, finish, library):
    finish(send(client, ("a.txt", "湿地\n候鸟\n".encode("gb18030")), lines="true", encoding="gb18030"))
    assert [one.text for one in library] == ["湿地", "候鸟"]
    assert send(client, ("a.txt", b"a"), encoding="nonsense").status_code == 400


def test_a_parser_that_crashes_or_hangs_costs_one_file(client, finish, library, monkeypatch):
    finish(send(client, ("first.txt", b"Herons nest.")))
    misbehaving.install(monkeypatch)
    job = finish(send(client, ("a.txt", b"One."), ("crash.pdf", b"%PDF-1"), ("b.txt", b"Two.")))
    assert states(job) == ["added", "failed", "added"]
    monkeypatch.setattr(limits, "WORKER_SECONDS", 0.3)
    (hung,) = finish(send(client, ("hang.pdf", b"%PDF-1")))["details"]["files"]
    assert hung["problems"] == ["it was stopped after 0.3 seconds without progress"]
    assert len(library) == 3


def test_a_zip_gives_way_to_its_members_and_one_that_crashes_costs_only_itself(client, finish, monkeypatch):
    misbehaving.install(monkeypatch)
    inner = zipped({"crash.txt": "Three.", "d.txt": "Four."})
    packed = zipped({"a.txt": "One.", "b.txt": "", "crash.txt": "Two.", "li.zip": inner})
    job = finish(send(client, ("x.zip", packed), ("cut.zip", packed[:-30]), ("z.txt", b"Five.")))
    crashed = ["the process that was working on it crashed"]
    assert [(file["name"], file["state"], file["problems"]) for file in job["details"]["files"]] == [
        ("x.zip/a.txt", "added", []),
        ("x.zip/b.txt", "failed", ["the file is empty"]),
        ("x.zip/crash.txt", "failed", crashed),
        ("x.zip/li.zip/crash.txt", "failed", crashed),
        ("x.zip/li.zip/d.txt", "added", []),
        ("cut.zip", "failed", ["it is not a zip, or is damaged or cut short; download or pack it again"]),
        ("z.txt", "added", []),
    ]


def test_a_zip_is_removed_as_one_file(client, finish, library):
    packed = zipped({"a.txt": "One.", "li.zip": zipped({"b.txt": "Two."})})
    finish(send(client, ("x.zip", packed), ("z.txt", b"Three.")))
    assert states(finish(send(client, ("x.zip", packed)))) == ["unchanged"] * 2
    whole, *others = client.get("/api/files").json()["files"]
    assert (whole["name"], whole["documents"], len(others)) == ("x.zip", 2, 3)
    finish(client.post("/api/documents/remove", json={"files": [whole["key"]], "total": 2}))
    assert library.ids() == ["z.txt"]


def test_an_upload_gets_its_vectors(client, library, finish, tiny_model):
    library.set_meaning(model=tiny_model)
    assert states(finish(send(client, ("a.txt", b"Owls hunt.")))) == ["added"]
    assert (library.info().passages, library.ids("猫头鹰")) == (1, [])  # the list's filter goes by words


def test_a_plain_form_can_upload(client):
    response = client.post("/documents", files={"files": ("a.txt", b"One.")}, follow_redirects=False)
    job = response.headers["location"].removeprefix("/?job=")
    assert f'data-open="{job}"' in client.get(response.headers["location"]).text


def test_the_filter_goes_by_name_or_title_and_not_by_text(client, library):
    library.add(
        [
            Document("Otters fish.", id="a", title="Coastal wetlands"),
            Document("A wetland.", id="b"),
            Document("Herons nest.", id="My-Wetland.txt"),
            Document("候鸟回来了。", id="d", title="滨海濕地"),
        ]
    )

    def passing(filter):
        return [
            one["id"] for one in client.get("/api/documents", params={"filter": filter}).json()["documents"]
        ]

    assert passing("WETLAND") == ["My-Wetland.txt", "a"]
    assert (passing("湿地"), passing('"'), passing("")) == (["d"], [], ["d", "My-Wetland.txt", "b", "a"])


def test_a_removal_by_filter_must_know_how_many_it_removes(client, library):
    library.add(["One.", "Two."])
    for removal in ({}, {"ids": []}, {"filter": "", "total": 1}):
        assert client.post("/api/documents/remove", json=removal).status_code == 409
    assert len(library) == 2


def test_a_preview_needs_no_total(client, library):
    library.add({"oak": "One.", "elm": "Two."})
    assert client.post("/api/documents/remove/preview", json={"filter": "oak"}).json()["documents"] == 1
    assert client.post("/api/documents/remove/preview", json={"filter": "oak", "total": 2}).status_code == 409


def files(client, filter=""):
    return {one["name"]: one for one in client.get("/api/files", params={"filter": filter}).json()["files"]}


def test_a_file_is_removed_alone_whatever_its_rows_are_called(client, finish, library, tmp_path):
    (indexed := tmp_path / "reports.csv").write_text("id,text\nx,Owls hunt.\ny,Bats fly.\n")
    library.index(indexed)
    library.add("Of no file.")
    finish(send(client, ("reports.csv", b"text\nHerons nest.\nOtters fish.\n")))
    finish(send(client, ("reports.csv", b"text\nVoles dig.\n")))
    found = files(client, "reports.csv")
    sizes = {name: file["documents"] for name, file in found.items()}
    assert sizes == {str(indexed.resolve()): 2, "reports.csv": 2, "reports (2).csv": 1}

    removal = {"files": [found["reports.csv"]["key"]]}
    assert client.post("/api/documents/remove", json=removal | {"total": 1}).status_code == 409
    assert finish(client.post("/api/documents/remove", json=removal))["details"] == {"removed": 2}
    assert finish(client.post("/api/documents/remove", json=removal))["details"] == {"removed": 0}
    finish(client.post("/api/documents/remove", json={"files": [found[str(indexed.resolve())]["key"]]}))
    assert {one.text for one in library} == {"Of no file.", "Voles dig."}
    preview = client.post("/api/documents/remove/preview", json={"total": 2}).json()
    assert (preview["documents"], preview["without_file"], preview["file_count"], len(library)) == (
        2,
        1,
        1,
        2,
    )


def test_a_confirmation_names_the_files_and_one_file_can_be_removed(page, library):
    page.goto("/")
    tables = {
        "reports.csv": b"text\nHerons nest.\nOtters fish.\n",
        "<b>annual-reports.csv": b"text\nA.\nB.\nC.\n",
    }
    page.get_by_label("Choose files").set_input_files(
        [{"name": name, "mimeType": "text/csv", "buffer": content} for name, content in tables.items()]
    )
    expect(page.get_by_text("5 documents added")).to_be_visible()
    page.get_by_text("Remove a whole file").click()
    expect(page.locator("#files li")).to_have_count(2)

    page.goto("/?filter=reports.csv")
    dialog = page.get_by_role("dialog")
    page.get_by_role("button", name="Remove all 5").click()
    expect(dialog.locator("li")).to_have_text(
        ["<b>annual-reports.csvall 3 documents", "reports.csvall 2 documents"]
    )
    page.keyboard.press("Escape")
    page.get_by_label("Select reports.csv:1").check()
    page.get_by_role("button", name="Remove selected").click()
    expect(dialog.locator("li")).to_have_text(["reports.csv1 of its 2 documents"])
    page.keyboard.press("Escape")
    page.get_by_role("button", name="Remove file reports.csv").click()
    expect(dialog.locator("li")).to_have_text(["reports.csvall 2 documents"])
    dialog.get_by_role("button", name="Remove").click()
    expect(page.locator("#held")).to_have_text("3 documents")
    expect(page.locator("#files li")).to_have_count(1)
    assert {one.id.partition(":")[0] for one in library} == {"<b>annual-reports.csv"}


def test_files_and_a_folder_are_added_and_a_bad_file_says_why(page, library, tmp_path):
    page.goto("/?lang=zh")
    expect(page.get_by_text("文库还是空的")).to_be_visible()
    (tmp_path / "坏.pdf").write_bytes(b"%PDF-1.4 cut short")
    page.get_by_label("选择文件", exact=True).set_input_files(
        [EXAMPLES / "zh/湿地与候鸟.txt", tmp_path / "坏.pdf"]
    )
    expect(page.get_by_text("已添加 1 篇文档 · 1 个文件无法读取")).to_be_visible()
    expect(page.get_by_text("PDF 已损坏或不完整")).to_be_visible()

    (tmp_path / "notes/inner").mkdir(parents=True)
    (tmp_path / "notes/inner/a.txt").write_text("Herons nest.")
    (tmp_path / "notes/.hidden").write_text("Not a document.")
    needs_chromium("choose a folder")
    page.get_by_label("选择文件夹").set_input_files(tmp_path / "notes")
    expect(page.locator("#held")).to_have_text("共 2 篇文档")
    assert [one.id for one in library] == ["湿地与候鸟.txt", "notes/inner/a.txt"]


def test_a_folder_can_be_dropped(page, library):
    page.goto("/")
    needs_chromium("use the DevTools protocol")
    browser = page.context.new_cdp_session(page)
    data = {"items": [], "files": [str(EXAMPLES / "en")], "dragOperationsMask": 1}
    for step in ("dragEnter", "dragOver", "drop"):
        browser.send("Input.dispatchDragEvent", {"type": step, "x": 400, "y": 500, "data": data})
    expect(page.get_by_text("documents added")).to_be_visible()
    assert [one.id for one in library] == sorted(f"en/{path.name}" for path in (EXAMPLES / "en").iterdir())


def test_a_mixed_folder_is_searchable_with_nothing_unexplained(page, tmp_path):
    folder = tmp_path / "mixed"
    own = zipped({"报告.txt".encode("gbk"): "白鹭在芦苇里筑巢。", "__MACOSX/._a": b"\0", "blank.txt": ""})
    write_zip(folder / "class.zip", {"li.zip": own, "wu.md": "# Otters\n\nThey fish at dusk."})
    (folder / "clip.mp4").write_bytes(b"\0\0\0\x18ftypmp42" + bytes(range(256)) * 8)
    (folder / "t.csv").write_text("text\nOwls hunt.\nVoles dig.\n")
    page.goto("/")
    needs_chromium("choose a folder")
    page.get_by_label("Choose a folder").set_input_files(folder)
    expect(page.get_by_text("4 documents added · 2 files could not be read")).to_be_visible()
    expect(page.locator(".import li")).to_contain_text(
        [
            "mixed/class.zip/li.zip/blank.txtNot readthe file is empty",
            "mixed/class.zip/li.zip/报告.txtAdded",
            "mixed/class.zip/wu.mdAdded",
            "mixed/clip.mp4Not readit is video or sound",
            "mixed/t.csvAdded2 documents",
        ]
    )
    expect(page.locator(".import li")).to_have_count(5)
    page.goto("/search?q=白鹭")
    expect(page.locator(".hit")).to_contain_text(["芦苇"])


def test_an_import_survives_a_reload_lets_search_work_and_can_be_cancelled(page, library, monkeypatch):
    library.add("Herons nest in the reeds.")
    misbehaving.install(monkeypatch)
    page.goto("/")
    page.get_by_label("Choose files").set_input_files({"name": "hang.pdf", "mimeType": "a/b", "buffer": b"1"})
    expect(page.locator(".files .badge")).to_have_text("Reading")
    page.goto("/search?q=heron")
    expect(page.locator(".hit")).to_have_count(1)
    page.goto("/")
    page.get_by_role("button", name="Cancel").click()
    expect(page.locator(".files .badge")).to_have_text("Not finished")
    assert len(library) == 1


def test_documents_are_paged_filtered_and_removed_after_a_confirmation(page, library):
    library.add(Document(f"Text {n}.", id=f"{'odd' if n % 2 else 'even'}-{n}") for n in range(PAGE_SIZE + 1))
    page.goto("/")
    page.get_by_role("link", name="Next").click()
    page.get_by_label("Select even-0").check()
    page.get_by_role("button", name="Remove selected").click()
    page.get_by_role("dialog").press("Escape")
    expect(page.get_by_role("dialog")).to_have_count(0)
    assert "even-0" in library
    page.get_by_role("button", name="Remove selected").click()
    page.get_by_role("dialog").get_by_role("button", name="Remove").click()
    expect(page.locator("tbody tr")).to_have_count(PAGE_SIZE)
    assert "even-0" not in library

    page.get_by_label("Filter by title or name").fill("odd")
    page.keyboard.press("Enter")
    page.get_by_role("button", name="Remove all 13").click()
    page.get_by_role("dialog").get_by_role("button", name="Remove").click()
    expect(page.get_by_text("No title or name matches")).to_be_visible()
    assert {one.id[:4] for one in library} == {"even"}


def test_a_picture_is_read_unless_ocr_is_off(client, finish, library):
    picture = ("ferry.png", saved(snippet(), "PNG"))
    (refused,) = finish(send(client, picture, ocr="off"))["details"]["files"]
    assert refused["problems"] == ["it is a picture; OCR is turned off under Reading options"]
    (added,) = finish(send(client, picture))["details"]["files"]
    assert added["problems"] == ["page 1 was read by OCR, which may make mistakes"]
    assert [(one.text, one.ocr_pages) for one in library] == [(TEXT, (1,))]
