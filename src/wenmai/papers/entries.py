"""The fields of one entry of a reference list: its authors, year, title and DOI."""

import re
from typing import NamedTuple

from wenmai.papers.spelling import CAPITAL, PARTICLE, YEAR, find_doi, has_han, name_words, squeeze
from wenmai.text.folding import from_codes, to_codes
from wenmai.text.lazy import LazyPattern
from wenmai.text.scripts import HAN
from wenmai.text.structure.back_matter import TYPE_CODE
from wenmai.text.wraps import unwrap

_WORD = rf"""(?!And\b|AND\b)(?:(?:{PARTICLE})\ ){{0,2}}(?:[dl]'|[ae]l-)?
    [{CAPITAL}](?:[^\W\d_{HAN}]|['~-]|\d(?=[a-z])){{1,30}}+"""
_INITIAL = rf"[{CAPITAL}](?![^\W\d_{CAPITAL}{HAN}])"
_DOTTED = rf"(?:[{CAPITAL}]~?\.\ ?(?:-[A-Za-z]\.\ ?)?){{1,4}}+"
_BARE = rf"{_INITIAL}(?:[\ -]?{_INITIAL}){{0,2}}(?![{CAPITAL}])"
_JUNIOR = r"(?:,?\ ?(?:Jr|Sr|III)\b)?"
_ENDS = rf"""{_JUNIOR}(?=\ ?(?:[,;.:(&"“等]|(?:and|AND)\b|et\ ?al|{YEAR}|\Z))"""
# After "Ann B." a word is a surname, and not a title, only if names or a year could go on from it.
_SURNAME_ENDS = rf"""{_JUNIOR}(?=[.;]
    |(?:,\ |,?\ and\ |,?\ &\ )(?:[{CAPITAL}]|(?:{PARTICLE})\ |[a-z]+\ [A-Z]\.)
    |,?\ ?\(?{YEAR}|,?\ et\ al|,\ (?:["“]|editor)|\Z)"""
# As in "Ash, A. van der".
_PARTICLES_LAST = rf"\ ?(?:{PARTICLE})(?:\ (?:{PARTICLE}))?(?=\ ?[.,;:(&]|\ and\ |\ {YEAR})"
_INITIALS_LAST = rf"{_DOTTED}(?:{_INITIAL}(?=\ ?[,(])|{_PARTICLES_LAST})?"
_MISREAD_O = r"0\.(?!\d)"
# With stops, initials end a name if a comma follows or there are several.
_DOTTED_LAST = rf"{_DOTTED}(?:(?=\ ?[,;(]|and\ )|(?<=\.\ .\.\ )|(?<=\..\.\ ))"
_FORMS = {
    "Ash, A.": rf"{_WORD}(?:\ {_WORD})?\ ?,\ ?(?:{_INITIALS_LAST}|{_BARE}{_ENDS}|{_MISREAD_O}){_JUNIOR}",
    "Ash, Ann": rf"{_WORD},\ {_WORD}(?:\ {_INITIALS_LAST}|(?:\ {_WORD})?(?:{_ENDS}|{_PARTICLES_LAST}))",
    "A. Ash": rf"{_DOTTED}{_WORD}(?:\ {_WORD})?{_ENDS}",
    "Ann B. Ash": rf"{_WORD}(?:\ {_WORD})?\ (?:{_DOTTED}{_WORD}{_SURNAME_ENDS}|[{CAPITAL}]\ {_WORD}{_ENDS})",
    "Ash A": rf"{_WORD}(?:\ {_WORD})?\ (?:{_DOTTED_LAST}|{_BARE}(?:{_ENDS}|{_PARTICLES_LAST}))",
    "Ann Ash": rf"{_WORD}(?:\ {_WORD}){{1,3}}{_ENDS}",
    "Ash": rf"{_WORD}{_ENDS}",
    "An Office": rf"[{CAPITAL}]\w*(?:\ (?:(?:of|for|the|on)\ ){{0,2}}{_WORD}){{1,9}}(?=[.,]?\ \(?{YEAR})",
}
# A list keeps to one style, which is what tells its last name from a title in capitals.
_MAY_FOLLOW: dict[str, tuple[str, ...]] = {
    "An Office": (),
    "Ash, A.": ("Ash, A.", "A. Ash", "Ash A", "Ann B. Ash"),
    "Ash, Ann": ("Ann B. Ash", "A. Ash", "Ann Ash", "Ash, Ann"),
    "A. Ash": ("A. Ash", "Ann B. Ash"),
    "Ann B. Ash": ("Ann B. Ash", "A. Ash", "Ann Ash"),
    "Ash A": ("Ash A", "Ash, A.", "Ann Ash", "Ash"),
    "Ann Ash": ("Ann B. Ash", "A. Ash", "Ash A", "Ann Ash", "Ash"),
    "Ash": ("Ash A", "Ann Ash", "Ash"),
}
_NAMES = {form: LazyPattern(pattern) for form, pattern in _FORMS.items()}
_HAN_NAME = LazyPattern(
    rf"""(?:\[[{HAN}]{{1,3}}\])?
    (?P<name> [{HAN}](?:\ ?[{HAN}]){{1,3}}? | [{HAN}]{{1,8}}(?:·[{HAN}]{{1,8}}){{1,2}}?
      | (?<!.)[{HAN}]{{5,24}}(?=\.) )
    (?=\ ?(?:[,;.:。、(《&]|等|主编|编著|[编著][,.:]|{YEAR}|\Z)|\ [{HAN}]{{2,3}}[\ ,.])"""
)
_BETWEEN = LazyPattern(r"\ ?(?:[,;、]\ ?(?:\.\.\.\ ?|…\ ?)?(?:(?:and|AND)\ |&\ ?)?|(?:and|AND)\ |&\ ?)")
# As in "Ash, A. Birch, B. & Elm, E.". The sign after it tells such a name from a title's first word.
_AFTER_A_LOST_COMMA = LazyPattern(rf"(?<=\.\ ){_WORD},\ {_DOTTED}(?:,\ |&|and\ )")
_CLOSING = LazyPattern(
    r"""(?:[\ ,;]*(?:et\.?\ ?al\b|etal|and\ others|等人?|主编|编著|[编著](?=[,.:])
    |\(?(?:editors?|[Ee]ds?\.)(?![a-z])\)?)){0,2}"""
)
_INITIALS = re.compile(rf"(?:[{CAPITAL}][.~-]*){{1,3}}")
_MOST_NAMES = 100


class Authors(NamedTuple):
    names: tuple[str, ...]
    end: int
    sure: bool  # not mere words in capitals, which a title or a journal's name has too


def read_authors(entry: str, start: int = 0) -> Authors:
    """The list of names at `start` in a half-width entry."""
    names: list[str] = []
    forms: tuple[str, ...] = tuple(_FORMS)
    position = end = start
    sure = False
    while len(names) < _MOST_NAMES:
        if found := _HAN_NAME.compiled.match(entry, position):
            if found["name"].startswith("等"):
                break
            names.append(found["name"].replace(" ", ""))
        elif latin := _latin_name(entry, position, forms):
            form, found = latin
            forms = _MAY_FOLLOW[form] if not names else forms
            sure = sure or "A." in form or form in ("Ann B. Ash", "Ash A")
            names.append(found[0].strip())
        else:
            break
        end = found.end()
        if between := _BETWEEN.compiled.match(entry, end):
            position = between.end()
            if "and" in between[0] or "&" in between[0]:
                forms = (*forms, "Ann Ash")
        elif has_han(names[-1]) and entry.startswith(" ", end):
            position = end + 1
        elif _AFTER_A_LOST_COMMA.compiled.match(entry, end):
            position = end
        else:
            break
    closing = _CLOSING.compiled.match(entry, end)
    assert closing  # every part is optional
    if not names:
        return Authors((), start, False)
    return Authors(tuple(names), closing.end(), sure or closing.end() > end or len(names) > 2)


def _latin_name(entry: str, position: int, forms: tuple[str, ...]) -> tuple[str, re.Match[str]] | None:
    for form in forms:
        if found := _NAMES[form].compiled.match(entry, position):
            return form, found
    return None


def surnames(name: str) -> list[str]:
    """The squeezed words by which a mark could name an author, likeliest first.

    "Chen Xueqi" and "Eric Brill" are written alike, so such a name gives both of its ends.
    """
    if has_han(name):
        return [squeeze(name)]
    family, comma, _ = name.partition(",")
    words = [word for word in family.split() if not _INITIALS.fullmatch(word) and not word.islower()]
    words = [word for word in words if word != "Jr"] or family.split()[:1]
    if len(words) == 1 and not comma and " " not in name:
        # It may have lost the space before a given name or initials.
        without_initials = [name[:-1], name[:-2]] if name.isupper() and len(name) > 2 else []
        words = [*name_words(name)[:1], name, *(word for word in without_initials if len(word) > 1)]
    elif not comma and "." not in name and not words[0].isupper():
        words = [words[-1], words[0]]
    else:
        words = [words[0], words[-1]] if words[0].isupper() else [words[-1], words[0]]
    return list(dict.fromkeys(filter(None, map(squeeze, words))))


LONGEST_ENTRY = 2000  # characters that are looked at; long lists of authors reach half of this

# Besides the full-width forms of ASCII. The last is a full stop as Founder's typesetting fonts give it.
_HALF_WIDTH = dict(zip("\u3000\xa0【〔】〕’∶\U001001b0", "  [[]]':.", strict=True))
_YEAR_AFTER_AUTHORS = LazyPattern(
    rf"""[\ .,:;。]* (?: [(\[]?\ ?(?P<year>{YEAR})(?P<letter>[a-z]?)(?:,\ [A-Z][a-z]+[\ \d]*(?=\)))?
      (?:\ ?[)\]]|年?(?=\ ?[.,:;。《]|\ [{CAPITAL}"“]))
      | \((?i:in\ press|n\.d\.|forthcoming|to\ appear)\) )"""
)
_YEAR_BEFORE_A_TITLE = LazyPattern(
    rf"(?:\.\ |\(|\ (?=\d{{4}}\)))(?P<year>{YEAR})(?P<letter>[a-z]?)[).]{{1,2}}(?=\ [^\d/:]{{12}})"
)
_WORDS_OF_A_TITLE = LazyPattern(rf"\b[a-z]{{2,}}\ [a-z]{{3}}|[a-z]{{3}}\.\ \w{{3}}|[{HAN}]{{5}}|\d{{2}}")
LEADING_YEAR = LazyPattern(rf"\((?P<year>{YEAR})(?P<letter>[a-z]?)\)\ ?")
# Not a page, a part of an address or of an arXiv number, or the day on which a site was visited.
_LOOSE_YEAR = LazyPattern(
    rf"""(?<![\d/–~-])(?<!\d:)(?<!\):)(?<!:\ (?=\d{{4}}[-–]))(?P<year>{YEAR})(?P<letter>[a-z](?![a-z]))?
    (?![\d/]|[-–~]+\d|\.\d{{4,5}}\b)"""
)
# A meeting's name may hold another year than that of its proceedings.
_YEAR_OF_ISSUE = LazyPattern(rf",\ ?(?P<year>{YEAR})(?P<letter>[a-z]?)(?=\ ?[,:.(]|\Z)")
_DATE = LazyPattern(rf"[(\[,\ ](?P<year>{YEAR})(?P<letter>)-\d\d?-\d")
_QUOTED = LazyPattern(
    r"""(?:["“]|``)(.{3,400}?)(?:["”]|'') | 《(.{2,200}?)》(?=[,.。\[(\ ]|\Z) | [‘'](.{3,400}?)'[,.]"""
)
_TITLE_END = LazyPattern(
    rf"""。| // | \.\Z
    | (?<!\bvs)(?<!\be\.g)(?<!\bi\.e)(?<!\b[A-Z]\.[A-Z])(?<!\b[A-Z]\.[A-Z]\.[A-Z])(?<!\bSt)
      \.\ (?![a-z]{{1,3}}\ )
    | (?<=[?!])\ (?=[{CAPITAL}]) | (?<=[{HAN}])\. | \.(?=[{HAN}])
    | (?<=[a-z]{{2}})\.(?=[{CAPITAL}][A-Za-z]|{YEAR})
    | ,\ (?:[Ii]n:?\ [A-Z]|Proc|pp?\.|pages|[Vv]ol\.|\(?{YEAR}) | \ https?:
    | \ \((?:[{CAPITAL}][^()]{{0,120}},\ )?{YEAR}\)"""
)
_COMMA_BEFORE_A_VENUE = LazyPattern(rf",\ ?(?=[{CAPITAL}{HAN}《])")
_JOURNAL_ALONE = LazyPattern(r"(?:[A-Za-z]{1,8}\.\ ?){1,5}(?:[A-Z][a-z]*\ )?\d+\ ?[,(]")  # as in physics
_NO_TITLE = LazyPattern(
    rf"""(?:(?:[{CAPITAL}][^\W\d_]*+\.?|of|and|the|in|&)[\ -]?){{1,9}}(?:\([A-Z][a-z]+\)\ )?
      \d{{1,4}}(?:,\ ?[A-Za-z]?\d[\d–-]*\ \({YEAR}\)|\ \({YEAR}\),?\ \d)
    | in\ Proc | available\ at | https?: | arXiv:"""
)
# After the volume and page, which may themselves look like years.
_YEAR_LAST = LazyPattern(rf"\d\ \((?P<year>{YEAR})(?P<letter>[a-z]?)\)(?![,:]\ ?{YEAR}(?![-–]))")
VISITED = LazyPattern(
    rf"\b(?i:(?:last\ )?(?:accessed|visited)|retrieved)(?:\ on)?:?\ [\w\ .,/-]{{0,16}}?{YEAR}(?:-\d\d-\d\d)?"
)
_FIRST_STOP = LazyPattern(r"\.(?!\ ?[A-Z]\.|,)|。")
_OTHER_HALF = {
    True: LazyPattern(rf"(?<=[\d.)\]])[\ .]*[(\[]?(?=[{CAPITAL}][A-Za-z]+[\ ,]?[{CAPITAL}\ ])"),
    False: LazyPattern(rf"(?<![{HAN}])(?=[{HAN}]\ ?[{HAN}])"),
}
_ANY_YEAR = re.compile(YEAR)


class Fields(NamedTuple):
    authors: tuple[str, ...]
    year: int | None
    letter: str  # the "a" of 2018a
    title: str
    doi: str


def half_width(text: str) -> str:
    """Full-width punctuation, letters and digits as ASCII. Keeps length, and traditional characters."""
    if text.isascii():
        return text
    # On a whole Chinese text, `str.translate` takes several times as long.
    codes = to_codes(text).copy()
    codes[(codes >= ord("！")) & (codes <= ord("～"))] -= ord("！") - ord("!")
    text = from_codes(codes)
    for wide, narrow in _HALF_WIDTH.items():
        text = text.replace(wide, narrow)
    return text


def on_one_line(entry: str) -> str:
    return half_width(unwrap(entry[:LONGEST_ENTRY]))


def read_fields(entry: str) -> Fields:
    """The fields of an entry that is `on_one_line`, without its label."""
    dated = LEADING_YEAR.match(entry)
    authors, position, _ = read_authors(entry, dated.end() if dated else 0)
    after_authors = _YEAR_AFTER_AUTHORS.compiled.match(entry, position) or _year_after_unread_authors(
        entry, position
    )
    if after_authors:
        position = after_authors.end()
    elif not authors:
        position = _past_unread_authors(entry)
    rest = entry[position:].lstrip(" .,:;。")
    title = _title(rest, by_commas=not after_authors and entry.startswith((",", ".,"), position))
    dated = dated or after_authors
    if not (dated and dated["year"]):
        later = without_visit(rest[rest.find(title) + len(title) :])
        dated = (
            _YEAR_LAST.search(later)
            or _YEAR_OF_ISSUE.search(later)
            or _LOOSE_YEAR.search(later)
            or _DATE.search(later)
            or _LOOSE_YEAR.search(without_visit(entry))
        )
    year, letter = (int(dated["year"]), dated["letter"] or "") if dated else (None, "")
    return Fields(authors, year, letter, title, find_doi(entry))


def without_visit(entry: str) -> str:
    """The day on which a site was visited is not the year of the work."""
    return VISITED.compiled.sub("", entry)


def starts_with_names_and_year(entry: str, start: int = 0) -> bool:
    authors = read_authors(entry, start)
    return bool(authors.names and _YEAR_AFTER_AUTHORS.compiled.match(entry, authors.end))


def has_year(text: str) -> bool:
    return _ANY_YEAR.search(text) is not None


def translation_in(entry: str) -> str:
    """The second half of an entry that is given in both languages, or nothing."""
    year = _ANY_YEAR.search(entry)
    if year is None:
        return ""
    for half in _OTHER_HALF[has_han(entry[:4])].compiled.finditer(entry, year.end()):
        rest = entry[half.end() :]
        if year[0] in rest and has_han(rest[:4]) != has_han(entry[:4]) and read_authors(rest).names:
            return rest
    return ""


def _year_after_unread_authors(entry: str, position: int) -> re.Match[str] | None:
    """A misread name stops the list early, but a year with only capitals before it still shows its end."""
    dated = _YEAR_BEFORE_A_TITLE.compiled.search(entry, position)
    if not dated or TYPE_CODE.search(entry[: dated.start()]):
        return None
    between = entry[position : dated.start()]
    return None if _WORDS_OF_A_TITLE.search(between) else dated


def _past_unread_authors(entry: str) -> int:
    """Where the title starts if the names fit no form. An entry may also start with its title."""
    stop, code = _FIRST_STOP.search(entry), TYPE_CODE.search(entry)
    end = code.start() - 2 if code else min(60, len(entry) - 20)
    return stop.end() if stop and stop.end() < end else 0


def _title(rest: str, by_commas: bool) -> str:
    code = TYPE_CODE.search(rest)
    quoted = _QUOTED.match(rest)
    if quoted and not (code and code.start() > quoted.end() + 1):
        title = quoted[quoted.lastindex or 0]
    elif code and not has_year(rest[: code.start()].partition(". ")[2]):
        title = rest[: code.start()]
    else:
        end = _TITLE_END.search(rest)
        title = rest[: end.start()] if end else rest
        if by_commas or (has_han(title) and title.count(",") > 1):
            title = _COMMA_BEFORE_A_VENUE.compiled.split(title, 1)[0]
        if by_commas and (_JOURNAL_ALONE.match(rest) or _NO_TITLE.match(rest)):
            return ""
    title = title.strip(" .,;:")
    return title if sum(map(str.isalpha, title)) > 1 else ""
