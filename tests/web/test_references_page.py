"""Reference managers on the page: an export is uploaded with its papers, and the lists are downloaded."""

from wenmai import Document

PAPER = (
    "Cooling the Soil\n\nAnn Ash\n\nAbstract\n\nWe shade it.\n\n1 Introduction\n\nBark works better [1].\n\n"
    "References\n\n[1] Roe, B. Bark mulch in young orchards. Soil Notes, 2018, 6(2): 11-19.\n"
)


def test_both_lists_download(page, library):
    library.add(Document(PAPER, "soil"))
    for view, link, name, line in [
        ("held", "BibTeX", "papers.bib", "author = {Ash, Ann},"),
        ("missing", "GB/T 7714", "missing.gbt.txt", "[1] ROE B. Bark mulch in young orchards[J]. Soil Notes"),
    ]:
        page.goto(f"/papers?view={view}")
        with page.expect_download() as download:
            page.get_by_role("link", name=link).click()
        assert download.value.suggested_filename == name
        assert line in download.value.path().read_text(encoding="utf-8")


def test_an_uploaded_export_describes_its_papers(client, finish):
    export = "@book{k, title={<b>Shade</b>}, year={2020}, file={PDF:files/1/Shade 2020.txt:text/plain}}"
    files = [("files", ("a.bib", export.encode())), ("files", ("files/1/Shade 2020.txt", PAPER.encode()))]
    job = finish(client.post("/api/documents", files=files))
    assert "failed" not in [file["state"] for file in job["details"]["files"]]
    (paper,) = client.get("/api/papers").json()["papers"]
    assert (paper["title"], paper["year"]) == ("<b>Shade</b>", 2020)
    assert "<b>Shade" not in client.get("/papers").text
