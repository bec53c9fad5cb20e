"""Make the frozen library of the current format: `python tests/library/freeze.py`, once for each format."""

import sys
from datetime import date
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

from wenmai import Analyzer, Block, Document, Library, Role, Span, check
from wenmai.core.document import Context, HiddenText, Origin, RunningHead, TagSide
from wenmai.core.messages import Message
from wenmai.library.schema import current_format
from wenmai.library.vectors import pack_model, stored_model
from wenmai.library.writer import Writer, writing
from wenmai.reading.formats import ReadOptions

FROZEN = Path(__file__).with_name("frozen")
MODEL = "/shelf/tiny-model"
ANALYZER = Analyzer(stopwords=["the", "的"], dictionary=["潮汐电站"])
DOCUMENTS = [
    Document(
        "Tidal power\n\nThe barrage holds back 9 km² of water.\n\nTurbines turn on the ebb.",
        "tides.pdf",
        "Tidal power",
        Origin("/shelf/tides.pdf"),
        blocks=(Block(0, 11, Role.TITLE), Block(13, 51), Block(53, 78)),
        pages=(0, 53, 78),
        unread_pages=(3,),
        superscripts=(Span(40, 41),),
        running_heads=(RunningHead(2, "Coastal Notes"),),
        modified=1_620_000_000_123_456_789,
    ),
    Document(
        "潮汐電站利用漲潮和落潮發電。\n海灣的堤壩攔住了海水。",
        "7",
        "潮汐",
        Origin("/shelf/能源.xlsx", 1, "海洋"),
        sentences=(Span(0, 14), Span(15, 26)),
        contexts=(Context("tides.pdf", "The station runs on both tides.", 3),),
        tag_side=TagSide.NONE,
        metadata={"year": 2021, "built": date(2021, 5, 4), "tags": ["海洋", None], "serial": 2**70},
    ),
    Document("Herons wait on the barrage.\0\ud83d", "note", blocks=(Block(0, 29),)),
]
STRAW = "连续三年的田间试验表明，秸秆还田能够明显提高土壤有机质含量，并减少春季灌溉用水。"
FERRY = "渡口每天清晨六点开船，遇到大雾就停航半日，两岸的菜农因此改用冷藏车运货。"
OWLS = "Barn owls hunt voles over rough grass, and find them by sound on the darkest nights."
RYE = "Rye bread needs a hot oven, a long rest and a baker who does not mind a sticky dough."
TASK = "Describe one thing that you noticed this term, and say why it may matter to a farmer."
ANN = Document(
    f"{TASK}\n{STRAW}\n{FERRY}",
    "ann.docx",
    origin=Origin("/class/ann.docx"),
    hidden=(HiddenText(90, 4),),
    unread_pictures=(100,),
)


def add_reviewed_check(library):
    """With every kind of decision, and run a second time."""
    report = check(
        [ANN, Document(OWLS, "bo"), Document(RYE, "cy")],
        {"straw": STRAW, "ferry": FERRY, "draft": OWLS},
        template=TASK,
        authors={"ann.docx": "Ann Ash", "straw": "Ann Ash"},
    )
    stored = library.checks.add(report, "期中论文", notices=[Message("inputs.nested_library", name="old")])
    stored.dismiss("ann.docx", passages=[2])
    stored.mark_reviewed("ann.docx", note="已面谈。")
    stored.settle("bo", same=True)
    stored.mark_reviewed("cy")
    stored.run_again({"di": RYE})


def freeze(folder, model):
    """As a writer leaves it if killed before its last step: in several segments, one with a removed text."""
    library = Library(folder, analyzer=ANALYZER)
    library.add([*DOCUMENTS[:2], Document("A draft about gulls.", "note")])
    library.set_meaning(model=model)
    with writing(library.path, 0, None) as writer:
        writer.set_reading(DOCUMENTS[1].origin.path, ReadOptions(text_field="正文"))
        writer.commit()
    library.correct("tides.pdf", authors=["Ann Ash"], year=2020)
    add_reviewed_check(library)
    with patch.object(Writer, "finish"):
        library.add(DOCUMENTS[2])
    with writing(library.path, 0, None) as writer:  # so that it names no folder of this machine
        writer.set_model(pack_model(stored_model(writer.catalog)._replace(name=MODEL)))
        writer.commit()


if __name__ == "__main__":
    sys.path.append(str(FROZEN.parents[1]))
    from tiny_models import write_tiny_model

    target = FROZEN / f"format-{current_format()}"
    target.mkdir(parents=True)  # refuses to make one again
    with TemporaryDirectory() as scratch, patch.dict("os.environ", WENMAI_CACHE=scratch):
        freeze(target, write_tiny_model(Path(scratch, "model")))
    for lock in list(target.rglob("writer.lock")):
        lock.unlink()
