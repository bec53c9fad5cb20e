"""`wenmai text` on each format, over a peer that gives only the bare text. CPU time of the whole process.

The files are made here from Chinese and English news: many with one article each, and one with thousands.
`speed_defaults.py` has the PDFs. The status is 1 if a ratio is past its target.
"""

import io
import sys
import tempfile
import zipfile
from email.message import EmailMessage
from html import escape
from pathlib import Path

import xlsxwriter
from common import arguments, load, process_cost

SMALL_FILES, ARTICLES_IN_THE_LARGE = 1000, 4000
OPEN_XML = "http://schemas.openxmlformats.org"
RELATIONS = f"{OPEN_XML}/officeDocument/2006/relationships"


def zipped(parts):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for path, content in parts.items():
            archive.writestr(path, content)
    return file.getvalue()


def links(kind, *targets):
    found = (
        f'<Relationship Id="r{n}" Type="{RELATIONS}/{kind}" Target="{t}"/>' for n, t in enumerate(targets)
    )
    return f'<Relationships xmlns="{OPEN_XML}/package/2006/relationships">{"".join(found)}</Relationships>'


def each(pattern, texts):
    return "".join(pattern.format(escape(text)) for text in texts)


def runs(pattern, text):
    """Word and PowerPoint keep a paragraph in several runs, each with its own properties."""
    return each(pattern, (text[start : start + 40] for start in range(0, len(text), 40)))


def txt(articles, encoding="utf-8"):
    return "\n\n".join(line for lines in articles for line in lines).encode(encoding, "ignore")


def markdown(articles):
    return txt([f"## {lines[0][:20]}", *lines] for lines in articles)


def html(articles):
    menu = each('<li><a href="/{0}">{0}</a></li>', map(str, range(30)))
    body = "".join(each("<h2>{}</h2>", [lines[0][:20]]) + each("<p>{}</p>", lines) for lines in articles)
    head = '<head><meta charset="utf-8"/><title>News</title></head>'
    return f"<html>{head}<body><nav><ul>{menu}</ul></nav><div>{body}</div></body></html>".encode()


def docx(articles):
    look = '<w:rPr><w:rFonts w:hint="eastAsia"/><w:sz w:val="24"/></w:rPr>'
    run = f'<w:r>{look}<w:t xml:space="preserve">{{}}</w:t></w:r>'
    spacing = '<w:pPr><w:spacing w:line="360"/><w:ind w:firstLine="480"/></w:pPr>'
    body = "".join(f"<w:p>{spacing}{runs(run, line)}</w:p>" for lines in articles for line in lines)
    whole = (
        f'<w:document xmlns:w="{OPEN_XML}/wordprocessingml/2006/main"><w:body>{body}</w:body></w:document>'
    )
    return zipped({"_rels/.rels": links("officeDocument", "word/document.xml"), "word/document.xml": whole})


def pptx(articles):
    names = f'xmlns:p="{OPEN_XML}/presentationml/2006/main" xmlns:a="{OPEN_XML}/drawingml/2006/main"'
    run, slides = '<a:r><a:rPr sz="1800"><a:latin typeface="Arial"/></a:rPr><a:t>{}</a:t></a:r>', {}
    for number, lines in enumerate(articles):
        body = "".join(f"<a:p>{runs(run, line)}</a:p>" for line in lines)
        shapes = f"<p:spTree><p:sp><p:txBody>{body}</p:txBody></p:sp></p:spTree>"
        slides[f"ppt/slides/slide{number}.xml"] = f"<p:sld {names}><p:cSld>{shapes}</p:cSld></p:sld>"
    ids = "".join(f'<p:sldId id="{256 + n}" r:id="r{n}"/>' for n in range(len(slides)))
    main = f'<p:presentation {names} xmlns:r="{RELATIONS}"><p:sldIdLst>{ids}</p:sldIdLst></p:presentation>'
    parts = {
        "_rels/.rels": links("officeDocument", "ppt/presentation.xml"),
        "ppt/presentation.xml": main,
        "ppt/_rels/presentation.xml.rels": links("slide", *(path[4:] for path in slides)),
    }
    return zipped(parts | slides)


def epub(articles):
    chapters = {
        f"c{start}.xhtml": html(articles[start : start + 20]) for start in range(0, len(articles), 20)
    }
    items = each('<item id="{0}" href="{0}" media-type="application/xhtml+xml"/>', chapters)
    root = '<rootfile full-path="a.opf"/>'
    spine = each('<itemref idref="{}"/>', chapters)
    parts = {
        "mimetype": "application/epub+zip",
        "META-INF/container.xml": f"<container><rootfiles>{root}</rootfiles></container>",
        "a.opf": f"<package><manifest>{items}</manifest><spine>{spine}</spine></package>",
    }
    return zipped(parts | chapters)


def xlsx(articles):
    with xlsxwriter.Workbook(file := io.BytesIO(), {"in_memory": True}) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["number", "text"])
        for number, line in enumerate((line for lines in articles for line in lines), 1):
            sheet.write_number(number, 0, number)
            sheet.write_string(number, 1, line)
    return file.getvalue()


def mail(articles):
    message = EmailMessage()
    message["From"], message["To"] = "Lin <lin@example.org>", "Ash <ash@example.org>"
    message["Date"], message["Subject"] = "Mon, 3 Mar 2025 09:00:00 +0800", articles[0][0][:20]
    message.set_content(txt(articles).decode(), cte="base64")
    return bytes(message)


def folder_zip(articles):
    return zipped({f"{number}.txt": txt([lines]) for number, lines in enumerate(articles)})


def peer(modules, text):
    """A script that writes each file's text as a line of JSON, as `wenmai text` does."""
    return f"""
import json, sys, {modules}
for path in sys.argv[1:]:
    data = open(path, "rb").read()
    print(json.dumps({text}, ensure_ascii=False))
"""


ANYDOC = peer("anydoc", "anydoc.to_markdown(path)")
# The extension, the writer, the peer, and the targets for the small files and the large one.
FORMATS = {
    "UTF-8 text": ("txt", txt, peer("io", "data.decode()"), 13, 10),
    "GBK text": ("txt", lambda articles: txt(articles, "gbk"), peer("io", "data.decode('gbk')"), 16, 10),
    "Markdown": ("md", markdown, peer("pyromark", "pyromark.html(data.decode())"), 14, 10),
    "HTML": ("html", html, peer("lxml.html", "lxml.html.fromstring(data).text_content()"), 9, 9),
    "DOCX": ("docx", docx, ANYDOC, 5, 2.5),
    "PPTX": ("pptx", pptx, ANYDOC, 13, 5),
    "EPUB": ("epub", epub, ANYDOC, 6, 3.5),
    "XLSX": (
        "xlsx",
        xlsx,
        peer(
            "python_calamine",
            "python_calamine.load_workbook(path).get_sheet_by_index(0, load_merged_cells=False).to_python()",
        ),
        18,
        9,
    ),
    "Mail": (
        "eml",
        mail,
        peer("email", "email.message_from_bytes(data).get_payload(decode=True).decode()"),
        9,
        4.5,
    ),
    "Zip": (
        "zip",
        folder_zip,
        peer("zipfile", "[z.read(n).decode() for z in [zipfile.ZipFile(path)] for n in z.namelist()]"),
        9,
        9,
    ),
}


def measure(name, paths, script, target):
    ours, theirs = (
        min((process_cost(*command, *paths) for _ in range(2)), key=lambda cost: cost.cpu)
        for command in (("-m", "wenmai", "text", "--jobs", 1, "--format", "jsonl"), ("-c", script))
    )
    ratio = ours.cpu / theirs.cpu
    print(f"{name}: {ours.cpu:.2f} s, {ratio:.1f} times the peer's {theirs.cpu:.2f} s (at most {target})")
    return ratio <= target


def articles_in(data):
    """Each as its paragraphs, without the control codes that XML cannot hold."""
    chinese, english = (load(data / f"news/{language}.jsonl") for language in ("zh", "en"))
    texts = [row["text"] for pair in zip(chinese[::8], english[::8], strict=False) for row in pair]
    parts = (text.replace("\n    ", "\n\n").split("\n\n" if text.isascii() else "\n") for text in texts)
    cleaned = (["".join(filter(str.isprintable, " ".join(part.split()))) for part in each] for each in parts)
    return [kept for lines in cleaned if (kept := list(filter(None, lines)))]


def main():
    articles, held = articles_in(arguments(__doc__).data), []
    for name, (extension, write, script, small_target, large_target) in FORMATS.items():
        with tempfile.TemporaryDirectory() as folder:
            large, *small = (Path(folder, f"{number}.{extension}") for number in range(SMALL_FILES + 1))
            large.write_bytes(write(articles[:ARTICLES_IN_THE_LARGE]))
            for path, lines in zip(small, articles, strict=False):
                path.write_bytes(write([lines]))
            held.append(measure(f"{name}, {SMALL_FILES:,} small files", small, script, small_target))
            held.append(measure(f"{name}, one large file", [large], script, large_target))
    sys.exit(not all(held))


if __name__ == "__main__":
    main()
