"""The query language.

Every string is a query: whatever is not an operator is read as words.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum
from functools import cache
from typing import TypeAlias

from wenmai.core import limits
from wenmai.core.document import Span
from wenmai.core.errors import LimitError, UsageError
from wenmai.core.messages import Message
from wenmai.search.filters import Filter, find_field

_TITLE_FIELDS = ("title", "标题", "標題")
_PLUS, _MINUS, _COLON = "+＋", "\\-－−", ":："
_OPENERS = '"“”＂「『'
_QUOTED = '["“”＂][^"“”＂]*+["“”＂] | 「[^「」]*+」 | 『[^『』]*+』'
_OPEN, _CLOSE = "(（", ")）"
_LETTERS = rf"[^\s{_OPENERS}{_OPEN}{_CLOSE}]"
# Brackets with no space in them belong to the word that they touch, as in f(x) and id:a(1).txt.
_INNER = rf"[{_OPEN}] {_LETTERS}*+ [{_CLOSE}]"
_PIECE = re.compile(
    rf"""
    (?P<operator> AND | OR | NOT ) (?! {_LETTERS} )
    | (?P<close> [{_CLOSE}] )
    | (?: (?<![^\s{_OPEN}]) (?P<sign> [{_PLUS}{_MINUS}] ) (?![\s{_PLUS}{_MINUS}{_CLOSE}]) )?
      (?: (?<![^\s{_PLUS}{_MINUS}{_OPEN}]) (?P<field> [^\W\d][\w.-]{{0,63}}+ ) [{_COLON}] (?!//) )?
      (?: (?P<quoted> {_QUOTED} )
        | (?P<bare> (?: [^\s{_OPEN}{_CLOSE}] | (?<=[{_COLON}]) {_INNER} ) (?: {_LETTERS}++ | {_INNER} )*+ )
        | (?P<open> [{_OPEN}] ) )""",
    re.VERBOSE,
)
# Chinese has no spaces, so a colon may also follow a whole clause, or lead into one.
_LONGEST_CHINESE_FIELD = 8
_SENTENCE_MARK = re.compile("[，。！？；]")


class Need(Enum):
    OPTIONAL = "optional"
    REQUIRED = "required"
    EXCLUDED = "excluded"


@dataclass(frozen=True, slots=True)
class Clause:
    """Free words if optional; otherwise words that must, or must not, stand together in this order."""

    text: str
    need: Need = Need.OPTIONAL
    in_title: bool = False
    quoted: bool = False  # if so, no compound or synonym stands for it
    span: Span | None = field(default=None, compare=False)  # in the query


class Join(Enum):
    AND = "AND"
    OR = "OR"
    LIST = "list"  # side by side, as in a query without operators


@dataclass(frozen=True, slots=True)
class Group:
    join: Join
    members: tuple["Node", ...]
    need: Need = Need.OPTIONAL


Node: TypeAlias = Clause | Filter | Group


@dataclass(frozen=True, slots=True)
class Query:
    """A hit meets the `filters`, `groups` and strict `clauses`. A group's words are free clauses too."""

    clauses: tuple[Clause, ...] = ()
    filters: tuple[Filter, ...] = ()
    notes: tuple[Message, ...] = ()
    groups: tuple[Group, ...] = ()
    loose: tuple[Span, ...] = ()  # the words that are wanted and not quoted, which may hold a slip
    has_or: bool = False  # if so, a hit holds a word of the query, however close it is in meaning
    false_filters: tuple[str, ...] = ()  # such as year:>=2020 without that field; as words they mean nothing

    @property
    def all_filters(self) -> list[Filter]:
        """Also those in groups."""
        nodes: list[Node] = [*self.filters, *self.groups]
        for node in nodes:
            nodes += node.members if isinstance(node, Group) else ()
        return [node for node in nodes if isinstance(node, Filter)]

    @property
    def phrases(self) -> list[str]:
        """What is wanted in the text word for word."""
        return [c.text for c in self.clauses if c.quoted and not (c.in_title or is_excluded(c))]


def check_query(text: object) -> None:
    if not isinstance(text, str):
        raise UsageError("search.not_a_string", kind=type(text).__name__)
    if len(text) > limits.QUERY_CHARACTERS:
        raise LimitError("search.long_query", count=len(text), limit=limits.QUERY_CHARACTERS)


def plain(text: str) -> Query:
    """A query in which no character is an operator."""
    check_query(text)
    return Query((Clause(text),))


def parse(text: str, field_names: Callable[[], Sequence[str]]) -> Query:
    """`name:value` is a filter only if there is such a field, so `10:30` and `Note:this` are words."""
    check_query(text)
    parser = _Parser(text, cache(field_names))
    nodes = parser.listed()
    clauses: list[Clause] = []
    filters, groups = [], []
    for node in (part for whole in nodes for part in _conjuncts(whole)):
        if isinstance(node, Filter):
            filters.append(node)
        elif isinstance(node, Group):
            groups.append(node)
            clauses += [replace(clause, need=Need.OPTIONAL) for clause in _wanted(node)]
        elif clauses and _is_free(clauses[-1]) and _is_free(node):
            clauses[-1] = Clause(f"{clauses[-1].text} {node.text}")
        else:
            clauses.append(node)
    loose = tuple(c.span for node in nodes for c in _wanted(node) if c.span and not c.quoted)
    notes = tuple(dict.fromkeys(parser.notes))
    false_filters = tuple(parser.false_filters)
    return Query(tuple(clauses), tuple(filters), notes, tuple(groups), loose, parser.has_or, false_filters)


def is_excluded(node: Node) -> bool:
    return node.excluded if isinstance(node, Filter) else node.need is Need.EXCLUDED


def is_optional(node: Node) -> bool:
    return not isinstance(node, Filter) and node.need is Need.OPTIONAL


def _is_free(clause: Clause) -> bool:
    return is_optional(clause) and not clause.quoted


def _needed(node: Node, need: Need) -> Node:
    """A node after `+`, or after `-` or NOT. Two exclusions cancel."""
    excluded = is_excluded(node) != (need is Need.EXCLUDED)
    if isinstance(node, Filter):
        return replace(node, excluded=excluded)
    return replace(node, need=Need.EXCLUDED if excluded else Need.REQUIRED)


def _conjuncts(node: Node) -> Iterator[Node]:
    """A node as the parts of a query without brackets, as far as it can be said so."""
    if isinstance(node, Group) and is_optional(node):
        for member in node.members:
            yield from _conjuncts(member)
    elif isinstance(node, Group) and node.join is Join.AND and node.need is Need.REQUIRED:
        for member in node.members:
            # Side by side, two values of one field would be alternatives.
            strict = Group(Join.OR, (member,)) if isinstance(member, Filter) else member
            yield from _conjuncts(_needed(strict, Need.REQUIRED))
    else:
        yield node


def _wanted(node: Node) -> Iterator[Clause]:
    """The clauses that are under no exclusion."""
    if isinstance(node, Filter) or is_excluded(node):
        return
    if isinstance(node, Clause):
        yield node
    else:
        for member in node.members:
            yield from _wanted(member)


def _joined(join: Join, members: Sequence[Node]) -> Node:
    """A group of free words alone is free too. Any other binds."""
    if len(members) == 1:
        return members[0]
    is_free = join is not Join.AND and all(map(is_optional, members))
    return Group(join, tuple(members), Need.OPTIONAL if is_free else Need.REQUIRED)


class _Parser:
    """NOT binds tightest, then AND, then OR, and words that stand side by side least."""

    def __init__(self, text: str, field_names: Callable[[], Sequence[str]]) -> None:
        self._text, self._field_names = text, field_names
        self.notes: list[Message] = []
        self.false_filters: list[str] = []
        self._pieces = self._balanced(_PIECE.finditer(text))
        self._at, self.has_or = 0, False

    def _balanced(self, pieces: Iterable[re.Match[str]]) -> list[re.Match[str]]:
        """Without the brackets that have no partner, or lie too deep."""
        listed, opened, partners = list(pieces), [], {}
        for place, piece in enumerate(listed):
            if piece["open"]:
                opened.append(place)
            elif piece["close"] and opened:
                partners[opened.pop()] = place
        kept, depth, closing = [], 0, set()
        for place, piece in enumerate(listed):
            if place in partners and depth == limits.QUERY_DEPTH:
                self.notes.append(Message("search.deep_brackets", limit=limits.QUERY_DEPTH))
            elif place in partners or place in closing:
                closing.add(partners.get(place))
                depth += 1 if piece["open"] else -1
                kept.append(piece)
            elif piece["open"] and piece["field"]:
                kept += _PIECE.finditer(self._text, *piece.span("field"))
            elif not (piece["open"] or piece["close"]):
                kept.append(piece)
        return kept

    def listed(self, scope: str | None = None) -> list[Node]:
        """Up to the closing bracket, or the end. `scope` is the field that stands before the bracket."""
        nodes = []
        while self._has(self._at):
            nodes.append(self._chain(Join.OR, lambda: self._chain(Join.AND, lambda: self._negated(scope))))
        self._at += 1
        return nodes

    def _has(self, place: int) -> bool:
        return place < len(self._pieces) and not self._pieces[place]["close"]

    def _takes(self, operator: str) -> bool:
        """Whether the operator comes next, with something after it. If so, it is passed."""
        found = self._has(self._at) and self._pieces[self._at]["operator"] == operator
        found = found and self._has(self._at + 1) and self._pieces[self._at + 1]["operator"] in (None, "NOT")
        self._at += found
        return found

    def _chain(self, join: Join, operand: Callable[[], Node]) -> Node:
        members = [operand()]
        while self._takes(join.value):
            members.append(operand())
            self.has_or |= join is Join.OR
        return _joined(join, members)

    def _negated(self, scope: str | None) -> Node:
        count = 0
        while self._takes("NOT"):
            count += 1
        node = self._piece(scope)
        return _needed(node, Need.EXCLUDED if count % 2 else Need.REQUIRED) if count else node

    def _piece(self, scope: str | None) -> Node:
        piece = self._pieces[self._at]
        self._at += 1
        if piece["operator"]:
            self.notes.append(Message("search.lone_operator", operator=piece[0]))
            return Clause(piece[0].lower())
        name = piece["field"]
        known = name if name and (name.lower() in _TITLE_FIELDS or self._field(name)) else None
        if name and not known and _looks_like_a_field(name, piece["bare"] or ""):
            self.notes.append(Message("search.field_as_words", name=name, written=piece[0].rstrip(_OPEN)))
            if piece["bare"] and not any(map(str.isalpha, piece["bare"])):
                self.false_filters.append(self._text[piece.start("field") : piece.end()])
        if piece["open"]:
            node = _joined(Join.LIST, self.listed(known or scope))
        else:
            node = self._leaf(piece, known or scope, with_name=bool(name and not known and piece["bare"]))
        if sign := piece["sign"]:
            node = _needed(node, Need.REQUIRED if sign in _PLUS else Need.EXCLUDED)
        if name and not known and not piece["bare"] and not is_excluded(node):
            node = _joined(Join.LIST, [Clause(name), node])
        return node

    def _field(self, name: str) -> str | None:
        return find_field(name, self._field_names())

    def _leaf(self, piece: re.Match[str], name: str | None, *, with_name: bool) -> Clause | Filter:
        quoted = bool(piece["quoted"])
        start = piece.start("field" if with_name else "quoted" if quoted else "bare")
        span = Span(start + quoted, piece.end() - quoted)
        value = self._text[slice(*span)]
        in_title = name is not None and name.lower() in _TITLE_FIELDS
        if name and not in_title and (field := self._field(name)):
            return Filter(field, value, literal=quoted)
        return Clause(value, Need.REQUIRED if quoted or in_title else Need.OPTIONAL, in_title, quoted, span)


def _looks_like_a_field(name: str, value: str) -> bool:
    return name.isascii() or (len(name) <= _LONGEST_CHINESE_FIELD and not _SENTENCE_MARK.search(value))
