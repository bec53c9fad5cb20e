"""From a page's pixels to its lines, by RapidOCR's PP-OCRv6 models. This runs in the helper process."""

import math
import socket
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from wenmai.core import limits
from wenmai.core.extras import needing_extra
from wenmai.core.telemetry import switch_off_telemetry
from wenmai.reading.ocr import Bitmap, OcrPage
from wenmai.reading.ocr.metrics import Pixels, evened, measure
from wenmai.runtime.workers import allow, cap_memory

switch_off_telemetry()
# RapidOCR imports urllib3, which would open a socket to try IPv6. The helper has no use for either.
socket.has_ipv6 = False
with needing_extra("ocr", "OCR"):
    import cv2
    import onnxruntime
    import rapidocr
    from rapidocr.utils.process_img import get_rotate_crop_image

# For each line, its four corners, clockwise from the top left.
Boxes: TypeAlias = NDArray[np.float32]

# Lines are found on a smaller copy, a tile at a time, and read from the page itself.
_DETECTION_PIXELS = 2_000_000
_TILE_ASPECT = 2
_SMALLEST_SIDE = 736
_MOST_LINES = 3000  # in a tile
_LINES_SAMPLED, _SAMPLE_ASPECT = 5, 12
# The recogniser's confidence in a line that is kept, and in one of a character or two.
_LEGIBLE, _LEGIBLE_IF_SHORT = 0.7, 0.9
# That which shows that a picture has text at all: in a word, and in a lone character.
_SURE, _SURE_ALONE = 0.9, 0.999
_FEWEST_BYTES = 4  # of UTF-8: four letters, or two Han characters


class _Reading(NamedTuple):
    text: str
    confidence: float
    places: list[float]  # in the crop, of each character but the spaces

    @property
    def is_legible(self) -> bool:
        return self.confidence >= (_LEGIBLE if len(self.text) > 2 else _LEGIBLE_IF_SHORT) and bool(self.text)


def recognise(bitmap: Bitmap) -> OcrPage:
    cap_memory(limits.PDF_MEMORY_BYTES)
    allow(limits.OCR_PAGE_SECONDS)
    page = np.frombuffer(bitmap.pixels, np.uint8).reshape(bitmap.height, bitmap.width)
    page, boxes = _upright(page)
    height = len(page) * bitmap.points
    crops = [get_rotate_crop_image(page, box) for box in boxes]
    readings = _read(crops)
    widths = np.array([crop.shape[1] for crop in crops])
    legible = np.array([reading.is_legible for reading in readings], bool)
    # Foliage and brickwork give a few stray characters, and never a confident word.
    sure = sum(
        len(text.encode()) for text, score, _ in readings if score >= (_SURE if text[1:] else _SURE_ALONE)
    )
    if sure < _FEWEST_BYTES:
        legible[:] = False
    is_long = np.array([crop.shape[1] > 6 * len(crop) for crop in crops], bool)
    illegible = bool((is_long & ~legible).sum() >= 3 and widths[~legible].sum() > widths.sum() / 4)
    straight = _straightened(boxes, page) * bitmap.points
    lines = [
        line
        for i in np.flatnonzero(legible)
        for line in measure(readings[i].text, readings[i].places, crops[i], straight[i])
    ]
    return OcrPage(evened(lines), height, illegible)


@cache
def _engine() -> Any:
    cv2.setNumThreads(0)
    onnxruntime.disable_telemetry_events()  # Windows has a second kind
    # Given no path, RapidOCR would download a model that it misses.
    models = Path(rapidocr.__file__).with_name("models")
    params = {
        "Det.model_path": str(models / "PP-OCRv6_det_small.onnx"),
        "Rec.model_path": str(models / "PP-OCRv6_rec_small.onnx"),
        "Global.log_level": "critical",
        "Global.return_word_box": True,
        "Global.use_preprocess_img": False,
        "Global.use_vertical_padding": False,
        "Det.limit_type": "max",
        "Det.limit_side_len": 2**14,
        "Det.max_candidates": _MOST_LINES,
        # A batch would pad its lines to one width, which costs time.
        "Rec.rec_batch_num": 1,
        # Pages share the cores, and a page's sums must not depend on how many there are.
        "EngineConfig.onnxruntime.intra_op_num_threads": 1,
        "EngineConfig.onnxruntime.inter_op_num_threads": 1,
        "EngineConfig.onnxruntime.enable_cpu_mem_arena": True,
    }
    return rapidocr.RapidOCR(params=params)


def _upright(page: Pixels) -> tuple[Pixels, Boxes]:
    """The page, turned so that its lines run from left to right, and their boxes.

    Vertical Chinese is turned like a sideways page: the recogniser reads characters that lie on their side.
    """
    boxes = _detect(page)
    widths, heights = _sides(boxes)
    if heights[heights > 2 * widths].sum() > widths[widths > 2 * heights].sum():
        page = np.ascontiguousarray(np.rot90(page))
        boxes = _detect(page)
    longest = np.argsort(-_sides(boxes)[0], kind="stable")[:_LINES_SAMPLED]
    crops = [get_rotate_crop_image(page, box) for box in boxes[longest]]
    samples = [crop[:, : _SAMPLE_ASPECT * len(crop)] for crop in crops]
    as_it_is = sum(reading.confidence for reading in _read(samples))
    if as_it_is < 0.97 * len(samples):
        turned = sum(reading.confidence for reading in _read([np.rot90(sample, 2) for sample in samples]))
        if turned > as_it_is:
            page = np.ascontiguousarray(np.rot90(page, 2))
            boxes = _detect(page)
    return page, boxes


def _detect(page: Pixels) -> Boxes:
    """A long screenshot is cut into overlapping tiles, and a line belongs to the one that has its middle."""
    height, width = page.shape
    step = max(_TILE_ASPECT * width, _SMALLEST_SIDE)
    found = []
    for top in range(0, height, step):
        start = max(0, top - step // 10)
        boxes = _detect_in_tile(page[start : top + step + step // 10]) + np.array([0, start], np.float32)
        middles = boxes[:, :, 1].mean(axis=1)
        found.append(boxes[(top <= middles) & (middles < top + step)])
    return np.concatenate(found)


def _detect_in_tile(tile: Pixels) -> Boxes:
    if tile.min() == tile.max():
        return np.empty((0, 4, 2), np.float32)
    area = min(tile.shape) * min(max(tile.shape), 2 * _TILE_ASPECT * min(tile.shape))
    scale = min(math.sqrt(_DETECTION_PIXELS / area), max(1.0, _SMALLEST_SIDE / max(tile.shape)))
    height, width = (max(1, round(side * scale)) for side in tile.shape)
    small = cv2.resize(tile, (width, height), interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC)
    # A margin, as the detector misses type that touches an edge. It takes sides in multiples of 32.
    margin = 16
    padded = np.pad(
        small,
        [(margin, margin + -height % 32), (margin, margin + -width % 32)],
        constant_values=np.median(small),
    )
    boxes = _engine()(padded, use_det=True, use_cls=False, use_rec=False).boxes
    corners = (np.array([] if boxes is None else boxes).reshape(-1, 4, 2) - margin) / scale
    return np.asarray(corners, np.float32)


def _read(crops: Sequence[Pixels]) -> list[_Reading]:
    if not crops:
        return []
    found = _engine().recognize_txt([np.dstack([crop] * 3) for crop in crops])
    readings = []
    for crop, text, score, words in zip(crops, found.txts, found.scores, found.word_results, strict=True):
        steps = [step for word in words.word_cols for step in word]
        places = [(step + 0.5) / words.line_txt_len * crop.shape[1] for step in steps]
        readings.append(_Reading(text.strip(), score, places))
    return readings


def _sides(boxes: Boxes) -> tuple[NDArray[Any], NDArray[Any]]:
    return np.hypot(*(boxes[:, 1] - boxes[:, 0]).T), np.hypot(*(boxes[:, 3] - boxes[:, 0]).T)


def _straightened(boxes: Boxes, page: Pixels) -> Boxes:
    """The boxes, turned about the page's middle by the usual slope of its long lines."""
    widths, heights = _sides(boxes)
    runs = (boxes[:, 1] - boxes[:, 0])[widths > np.maximum(4 * heights, widths.max(initial=0) / 3)]
    if not len(runs):
        return boxes
    angle = float(np.median(np.arctan2(runs[:, 1], runs[:, 0])))
    middle = np.array(page.shape[::-1]) / 2
    x, y = np.moveaxis(boxes - middle, 2, 0)
    cos, sin = math.cos(angle), math.sin(angle)
    turned: Boxes = np.stack([x * cos + y * sin, y * cos - x * sin], axis=2) + middle
    return turned
