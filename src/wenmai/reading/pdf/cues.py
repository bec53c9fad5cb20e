"""The few signs in the wording that are needed to tell where paragraphs begin and end."""

import re

from wenmai.text.scripts import HAN

_SENTENCE_END = re.compile(r"""[.!?。！？．…:：][)）"'”’」』]*(?:\s?[\[［][\d\s,，–-]+[\]］]|\d{1,2})?$""")
_CLAUSE_END = re.compile(r"[.!?;:。！？．；：]\W{0,2}$")
starts_entry = re.compile(r"[\[［〔【]\s*(\d{1,3})\s*[\]］〕】]|(\d{1,3})(?:[.．](?!\d)|\s)").match
starts_item = re.compile(
    r"[•·▪■●◆◦►➢①-⑳]|[-–*]\s|[(（]?(?:\d{1,2}|[a-z]|[一二三四五六七八九十])\s?[)）]|\d{1,2}[.．、](?!\d)"
    r"|[一二三四五六七八九十]+、"
).match
starts_section = re.compile(
    rf"\d{{1,2}}(?:[.．]\s?\d{{1,2}})*(?:[.．]?\s+[A-Z{HAN}]|[.．]\d{{1,2}}[{HAN}])|第.{{1,3}}[章节節]"
).match
starts_caption = re.compile(
    r"(?:Fig(?:ure|\.)?|FIG(?:URE|\.)?|Table|TABLE|Algorithm)\s*(?:[A-Z]?\d+(?:[.-]\d+)*|[IVX]+)[a-z]?"
    r"(?:\s?[:：|—]|\.(?!\d)|\s*$|\s+[A-Z])"
    r"|[图圖表]\s*\d+(?:[.．-]\d+)*(?:[\s:：]|$)"
).match
starts_field = re.compile(
    r"[\[【]?(?:摘\s*要|关键[词字]|關鍵[詞字]|中图法?分类号|收稿日期|基金项目|作者简介|通[信讯]作者)[\s:：\]】]"
    r"|(?:Abstract|ABSTRACT|Key\s?[wW]ords|KEY\s?WORDS|Index Terms)\b"
).match
starts_appendix = re.compile(r"Appendi|APPENDI|Acknowledg|ACKNOWLEDG|附[录錄]|致[谢謝]").match
_REFERENCES = re.compile(
    r"[\W\d]*+(?:references?|bibliography|literaturecited|workscited|主?要?[参參]考文[献獻](?:\W*references\W*)?)\W*",
    re.IGNORECASE,
)


def ends_sentence(text: str) -> bool:
    if not text or text[-1].isalpha():
        return False
    return text[-1] in ".。" or bool(_SENTENCE_END.search(text))


def ends_clause(text: str) -> bool:
    return bool(_CLAUSE_END.search(text[-4:]))


def is_references_heading(text: str) -> bool:
    if not 4 <= len(text) < 40 or not _REFERENCES.fullmatch(text.replace(" ", "")):
        return False
    return not (text.islower() and text.endswith("."))  # the end of a sentence


def is_bracketed_entry(text: str) -> bool:
    return not text[0].isdigit() and bool(starts_entry(text))


def entry_number(text: str) -> int | None:
    match = starts_entry(text)
    return int(match[1] or match[2]) if match else None
