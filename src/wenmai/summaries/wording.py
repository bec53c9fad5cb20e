"""What a sentence's wording shows: whether it stands alone, and what kind of thing it says."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, cached_property
from operator import itemgetter, methodcaller
from string import ascii_uppercase

import numpy as np

from wenmai.core.arrays import Flags, Floats, Ints, owners_of, sums_by
from wenmai.core.document import Role
from wenmai.summaries.candidates import USUAL_SHARE, SentenceTable
from wenmai.text.cues import Cues
from wenmai.text.folding import to_codes
from wenmai.text.lazy import LazyPattern

# Matched against sentences in lower case. Each alternative between " | " is a pattern of `Cues`, which is
# fastest with patterns that begin with several plain characters.
CUES = {
    "states its aim": r"this (?:paper|article|work|study|report|thesis)"
    r" | we (?:\w+ ){0,2}(?:present|propos|describ|introduc|show|demonstrat|develop|investigat|report|explor)"
    r" | [本该該]文(?![件化]) | 本研究 | 本次研究 | 本[论論]文 | 本[报報]告 | [笔筆]者",
    "says what it is for": r"this (?:(?<=purpose of this )|(?<=aim of this )|(?<=goal of this )"
    r"|\w+ (?:also )?(?:aims|seeks|establishes|sets out|is intended to)\s)"
    r" | 本(?:[课課][题題]|[项項]目|方案|[计計][划劃])(?:[将將拟擬]|旨在|的目[的标標])",
    "concludes": r"results? (?:show|indicate|suggest) | in conclusion | in summary | outperform"
    r" | [总總]之 | [综綜]上 | [结結]果[表显顯][明示]",
    "points elsewhere": r"section [0-9] | table [0-9] | fig(?:ure|\.) [0-9] | for (?:example|instance)"
    r" | as follows | [图圖表] ?[0-9] | 如下 | 例如 | [下上][图圖表]"
    r" | ed (?:above|below)(?:[,.;)]|\ and\b|\ in\b)",
    "quotes": '["“「]',
    "asks": "[?？]",
    "has brackets": r"[(（\[［]",
    "has figures": r"[0-9][%％万萬亿億元个個家项項户戶] | [$£€¥][0-9]"
    r" | [0-9] [mbp万元](?:illion|ln|er ?cent|ct|(?<![a-z]))",
    "defines": r"is an?\s | 是一[种種个個款套门門类類] | 是指 | 就是",
    "sets a goal": r"目[标標][是为為：] | 旨在",
    # Sentences about the document or its publisher, addresses, and formulas set in a line of prose.
    "aside": r"[仅僅]供[参參]考 | 不[构構]成[^\0\n]{0,6}建[议議] | 不代表本 | 不保[证證][该該本]"
    r" | 立[场場][无無][关關] | [请請][联聯予参參][系繫审審考见見] | 版[权權]所有 | [转轉][载載][请請]"
    r" | [编編](?:者|[辑輯]部)按"
    r" | [扫掃]描?二[维維][码碼] | [点點][击擊](?:查看|[进進]入|下方)"
    r" | all rights reserved | click here | subscribe to | sign up for | contributed to this"
    r" | [本此][章节節] | 第[一二三四五六七八九0-9](?:章|[节節]|部分)"
    r" | organi[sz]ed as follows | rest of th\w+ paper | remainder of th\w+ paper"
    r" | [=∑∏∫∈≤≥≈][^\0]{0,60}[=∑∏∫∈≤≥≈] | :// | www\.(?<![(（]www\.) | @[a-z][\w-]+(?:\.[a-z]| \()",
}
# Matched against folded words, which is quicker still.
_WORDS = {
    "is personal": "i me my you your 我 你 您",
    "directs the reader": "please click thank welcome 请 此处 编者按 译者 译稿 简介 谢谢"
    " 点击 详见 参见 请见 各位 同志们",
    "refers back": "上述 前述 前款 前项 如上 上文 前文 aforementioned aforesaid foregoing",
    "hedges": "should need needs unlikely maybe perhaps might whether 是否 能否 尚未",
    "keeps house": "agenda scribe moderator notetaker adjourned attendees apologies quorum roll"
    " 议程 主持人 记录人 签到 散会 列席",
    "attributes": "said says told added 表示 说 称",
    "is reported": "记者 本报 新华社 reuter reuters correspondent",
    "decides": "agreed decided resolved approved voted adopted rejected accepted appointed elected consensus"
    " decision concluded 决定 同意 批准 议定 商定 决议 审议 确定 否决 表决 任命",
    "obliges": "shall must will agree agrees responsible liable entitled prohibited"
    " 应 应当 应该 应于 应向 应按 须 必须 不得 有权 承担 禁止 严禁",
    "names a party": "agreement contract party parties terms licensee tenant employee"
    " 合同 协议 甲方 乙方 双方 当事人 本法 条例 办法 规定",
    "names a main term": "pay fees rent salary price terminate liability grants license"
    " 支付 租金 出租 租给 出售 价款 工资 报酬 期限 解除 违约金 赔偿",
    "pledges": "贯彻 贯彻落实 学习贯彻 坚持 坚定 坚定不移 坚决 牢记 高举 旗帜 精神 坚强 指导 奋力 谱写 砥砺"
    " 衷心 崇高 敬意 扛 扛起 扛牢 担当 锚定 铸牢 初心 使命 嘱托 奋进 拼搏 攻坚克难 迎难而上 新篇章 方略",
}
_NUMERALS = "一二三四五六七八九十"
_LIST_MARK = rf"(?:[-—–•·*\ ]+ | [(（]?[0-9a-z{_NUMERALS}]{{1,2}}[)）、]\ ?)?"
_CHINESE_LEANS = (
    "因此 因而 所以 于是 於是 但 然而 不过 不過 可是 而 并且 並且 同时 同時 与此 與此 此外 另外 另一 除此"
    " 其中 其次 为此 為此 对此 對此 由此 在此 至此 此时 此時 此后 此後 随后 隨後 然后 然後 接着 否则 否則"
    " 例如 比如 譬如 也就是 换言之 换句话 那么 那麼 上述 前者 后者 後者 这 這 该 該 他 她 它 二是 三是 四是"
    " 五是 其二 其三 再者 再次 最后 最後 进而 進而 从而 從而 反之 相反 同样 同樣 还有 還有 具体而言 具体来说"
)
# An opening that needs the sentence before it: a connective, a pronoun, or a demonstrative that does not
# mean the document itself or the present time.
_LEANS_BACK = LazyPattern(
    rf"""{_LIST_MARK} (?: (?=[A-Z]) (?:
    (?:This|These|That|Those|Such|(?:At|By|Despite|For|From|Given|In|Under|With)\ (?:this|these|those|such))\b
    (?!\ (?:[A-Z]|who|paper|article|work|study|report|thesis|document|post
        |guide|agreement|contract|policy|notice|proposal|proposed|release|project|book|year|month|week
        |results|findings|research|survey|review|chapter|letter|tutorial|meeting))
  | It\b (?!\ (?:is|was|(?:\w+\ be(?:en)?))\ (?:\w+\ ){{1,2}}(?:that|to)\b)
  | (?:He|She|They|His|Her|Their|Its|But|And|Or|So|Yet|Also|Then|Thus|Hence|Therefore|However|Moreover
        |Furthermore|Additionally|Instead|Otherwise|Nevertheless|Nonetheless|Consequently|Similarly|Likewise
        |Finally|Meanwhile|Besides|Accordingly|Specifically|Here|Another|The\ (?:former|latter|above)
        |The\ (?:second|third|fourth|other)\ (?:is|was)
        |Fortunately|Unfortunately|Thankfully|Luckily|Alternatively|Conversely|Lastly|Secondly|Thirdly)\b
  | (?:After\ th(?:at|is)|One|Second|Third|Next|Still|Again|Indeed|Rather|Further),
  | (?:In\ (?:addition|contrast|particular|other\ words|(?:this|that)\ (?:case|way))|As\ a\ result,|As\ such
        |For\ (?:example|instance|this\ reason)|On\ the\ other\ hand|To\ (?:this\ end|do\ (?:so|this))
        |In\ (?:return|turn),|As\ (?:mentioned|noted|discussed|explained)\ (?:above|earlier|before|previ)))
  | (?:[在对對从從] | 对于 | 基于 | 针对 | 通过 | 根据 | 按照) (?:这[些种一个样] | 以上 | 该(?!文))
  | (?:{_CHINESE_LEANS.replace(" ", "|")}) (?<![这這](?=篇)|[该該](?=文)))"""
)
_GLOSSARY_ENTRY = LazyPattern(
    r"""[^"“]{0,12} ["“][^"”]{1,50}["”] [\ ,，:：]*
    (?:(?:shall\ |we\ )?mean|refers?\ to|ha(?:s|ve)\ the|[是系]?指)"""
)
_MEETING = LazyPattern(
    r"""meeting | minutes | council | committee | all.hands | ly\ (?:sync|call)\b
    | 会议 | 會議 | 纪要 | 紀要 | 例会"""
)
_BACK_MATTER = LazyPattern(
    r"""(?:(?:名[词詞]|[术術][语語]|[用词詞][语語])(?:解[释釋]|[说說]明|表) | [注註][释釋解]
    | 附[注註] | 致\s*[谢謝] | (?i:glossary | acknowledge?ments?)) \W*$"""
)
_APPENDIX = LazyPattern(r"\W* (?:附\s*[录錄] | Appendi | APPENDI)")
_PURPOSE = LazyPattern(r"制[定订訂]本 | 特?[订訂签簽]立本 | purpose\ of\ these\ \w+\ is\b")
_PRAISED_YEAR = LazyPattern(r"是[^，。]*(?:一年 | 之年)[，。]")
_CLAUSE = LazyPattern(r"[0-9，,是了] | \b[a-z]{5} | \b(?:is|are|was|were|has|have|had|will|may|can|must)\b")
_ENDS = ".。．!！?？"
_STEM = LazyPattern(r"(?:如下 | 如下所示 | as\ follows) [.。．]$")
_AFTER_THE_END = "\"'”’」』)）]］[［0123456789,，-–"
_HAN = re.compile(r"[\u4e00-\u9fff]")
_OPENING = 80  # characters, in which minutes say what they are
_LABEL_WORDS, _OFFICIAL_LABEL_WORDS, _SCRAP_WORDS = 8, 12, 2
_LEAST_GLOSSARY = 3
_PREAMBLE = 15  # sentences
_LONG_TEXT, _LONGEST_LABEL = 40, 24  # in sentences, and in characters
_MOST_PLEDGES, _PRAISE = 6, 3
_TYPICAL_SHARE = 0.15  # what this share of a text's sentences say is what the text is for


class Wording:
    """Flags for each row of a table. `cues` has those of `CUES` and of the lists of words."""

    def __init__(self, table: SentenceTable) -> None:
        self._table = table
        each = [_by_characters(table.texts[rows]) for rows in table.stretches]
        firsts, lasts, matches = (np.concatenate(own, axis=-1) for own in zip(*each, strict=True))
        self._firsts, self._lasts = firsts, lasts  # the codes of each row's first and last character
        self.cues: dict[str, Flags] = dict(zip(CUES, matches, strict=True))
        for name, counts in word_counts(table, _WORDS):
            self.cues[name] = counts > 0
            if name == "pledges":
                self._pledges = counts

    @cached_property
    def opens_a_paragraph(self) -> Flags:
        outline = self._table.outline
        opens_a_block = np.zeros(len(outline.text) + 1, np.bool_)
        shifts = zip(outline.documents, outline.text_bounds.tolist(), strict=False)
        opens_a_block[[shift + block[0] for document, shift in shifts for block in document.blocks]] = True
        return opens_a_block.take(outline.sentence_starts[self._table.sentences])

    @cached_property
    def leans_back(self) -> Flags:
        """Sentences that need the one before them."""
        firsts = "".join(map(itemgetter(0), _CHINESE_LEANS.split())) + _NUMERALS + "基针通根按"
        possible = ~_is_han(self._firsts) | _among(self._firsts, firsts)
        return self._found(_LEANS_BACK.compiled.match, possible)

    @cached_property
    def chinese(self) -> Flags:
        flags = _is_han(self._firsts)
        return flags | self._found(_HAN.search, ~flags & ~self._found(str.isascii, ~flags))

    def doubtful(self) -> Floats:
        """From 0 to 1 for a sentence that lacks a start or an end: the more so, the more others have it."""
        table, doubts = self._table, np.zeros(len(self._table))
        started = ~self._found(
            lambda text: text[0].islower(), ~self.chinese & ~_among(self._firsts, ascii_uppercase)
        )
        ended, ends = _among(self._lasts, _ENDS), tuple(_ENDS)
        ended |= self._found(lambda text: text.rstrip(_AFTER_THE_END).endswith(ends), ~ended)
        for usual in (started, ended):
            doubts = np.maximum(doubts, ~usual * np.minimum(table.means(usual) / USUAL_SHARE, 1))
        return doubts

    def back_matter(self) -> Flags:
        """A long text's closing notes, glossary and thanks, up to a heading, and a paper's appendices."""
        table, outline = self._table, self._table.outline
        flags = np.zeros(len(outline.roles), np.bool_)
        sizes, numbers = np.diff(outline.sentence_bounds), outline.sentence_documents
        late = 2 * (np.arange(len(flags)) - outline.sentence_bounds[numbers]) >= sizes[numbers]
        short = outline.sentence_ends - outline.sentence_starts <= _LONGEST_LABEL
        labels = np.flatnonzero(late & short & (sizes[numbers] >= _LONG_TEXT))
        headings, abstracts = map(outline.sentences_with, (Role.HEADING, Role.ABSTRACT))
        for label, text in zip(labels.tolist(), outline.sentence_texts(labels), strict=True):
            if text[-1:] in _ENDS:
                continue
            is_appendix = headings[label] and _APPENDIX.match(text)
            if is_appendix or _BACK_MATTER.search(text):
                first, end = outline.sentence_bounds[numbers[label] :][:2]
                if not is_appendix:
                    flags[label + 1 : end] |= headings[label + 1 : end].cumsum() == 0
                elif abstracts[first:end].any():
                    flags[label:end] = True
        return flags[table.sentences]

    def foreign(self) -> Flags:
        """Stray sentences in another language, and an abstract that is not in the language of the body."""
        table = self._table
        in_abstract = table.outline.sentences_with(Role.ABSTRACT)[table.sentences]
        flags = np.zeros(len(table), np.bool_)
        for usual in (self.chinese, ~self.chinese):
            leads_the_body = table.means(usual & ~in_abstract) > table.means(~usual & ~in_abstract)
            flags |= ~usual & ((table.means(usual) >= USUAL_SHARE) | (in_abstract & leads_the_body))
        return flags

    def empty(self) -> Flags:
        """Lead-ins, run-in headings, greetings, scraps, cells of a table and the entries of a glossary."""
        table = self._table
        stems = _among(self._lasts, ":：") | self._found(_STEM.search, self.cues["points elsewhere"])
        short = self.opens_a_paragraph & (table.lengths <= _LABEL_WORDS)
        # An official report sets longer ones, and inside its paragraphs too.
        short = (short | (self.in_report & (table.lengths <= _OFFICIAL_LABEL_WORDS))) & self._runs_on()
        labels = short & ~self._found(_CLAUSE.search, short)
        entries = self._found(_GLOSSARY_ENTRY.match, self.cues["quotes"] & self.in_contract)
        entries &= sums_by(table.documents, entries, 0)[table.documents] >= _LEAST_GLOSSARY
        cells = _among(self._firsts, "|")
        greetings = self._found(methodcaller("startswith", ("欢迎", "歡迎")), _among(self._firsts, "欢歡"))
        return stems | labels | entries | cells | greetings | (table.lengths <= _SCRAP_WORDS)

    def half_quoted(self) -> Flags:
        """Sentences that begin a quotation and do not end it."""
        return self._found(lambda text: "”" not in text and "」" not in text, _among(self._firsts, "“「"))

    def slogans(self) -> Floats:
        """From 0 to 1, how far a sentence is the pledges and thanks of official prose. One is no sign."""
        table = self._table
        preamble = self.chinese & (table.places < _PREAMBLE) & (table.sizes >= _LONG_TEXT)
        praise = self._found(_PRAISED_YEAR.search, preamble & ~self.cues["has figures"])
        # Where pledges are the manner of the whole text, only a figure shows that one has content.
        bare = self.cues["pledges"] & ~self.cues["has figures"] & self.typical("pledges")
        pledges = self._pledges + _PRAISE * (bare + 2 * praise)
        return np.asarray(np.clip((pledges - 1) / _MOST_PLEDGES, 0, 1))

    def purposes(self) -> Flags:
        """The sentence in which a contract or a law says what it is for."""
        return self._found(_PURPOSE.search, self.in_contract & (self._table.places < _PREAMBLE))

    def typical(self, cue: str) -> Flags:
        """The rows of the documents in which a cue is common."""
        return self._table.means(self.cues[cue]) >= _TYPICAL_SHARE

    @cached_property
    def in_contract(self) -> Flags:
        """The rows of contracts, terms and regulations."""
        return self.typical("obliges") & self.typical("names a party")

    @cached_property
    def in_report(self) -> Flags:
        """The rows of long Chinese texts that are full of figures, as official reports are."""
        return self.chinese & (self._table.sizes >= _LONG_TEXT) & self.typical("has figures")

    def in_minutes(self, among: Flags) -> Flags:
        """Which of some rows are in the minutes of a meeting."""
        table = self._table
        flags = np.zeros(len(table.outline.documents), np.bool_)
        for number in set(table.documents[among].tolist()):
            document = table.outline.documents[number]
            if document.title or "\n" in document.text:  # a lone paragraph about a meeting is news
                flags[number] = bool(_MEETING.search((document.title or document.text[:_OPENING]).lower()))
        return among & flags[table.documents]

    def _runs_on(self) -> Flags:
        """Whether the next row is of the same paragraph."""
        flags = np.zeros(len(self._table), np.bool_)
        flags[:-1] = ~self.opens_a_paragraph[1:] & (self._table.places[1:] > 0)
        return flags

    def _found(self, test: Callable[[str], object], among: Flags) -> Flags:
        """Which of some rows pass a test. Narrowing them first with arrays saves most of the time."""
        flags = among.copy()
        flags[among] = _flags(map(test, map(self._table.texts.__getitem__, np.flatnonzero(among).tolist())))
        return flags


def _among(codes: Ints, characters: str) -> Flags:
    return _table_of(characters).take(codes, mode="clip")


@cache
def _table_of(characters: str) -> Flags:
    codes = to_codes(characters)
    table = np.zeros(codes.max() + 2, np.bool_)
    table[codes] = True
    return table


def _is_han(codes: Ints) -> Flags:
    return (codes >= 0x4E00) & (codes <= 0x9FFF)


def _flags(values: Iterable[object]) -> Flags:
    return np.fromiter(map(bool, values), np.bool_)


def word_counts(table: SentenceTable, named: dict[str, str]) -> Iterator[tuple[str, Ints]]:
    """How many words of each list each row has. No word is in two lists."""
    outline = table.outline
    numbered = {word: number for number, words in enumerate(named.values(), 1) for word in words.split()}
    ids = outline.book.ids_of(list(numbered))
    by_form = np.zeros(outline.book.size, np.int8)
    by_form[ids] = list(numbered.values())
    by_entry = by_form.take(outline.forms)
    by_word = np.concatenate(
        [by_entry.take(outline.entries[outline.words_of(own)]) for own in outline.stretches()]
    )
    listed = np.flatnonzero(by_word > 0)
    numbers, sentences = by_word.take(listed), owners_of(listed.searchsorted(outline.sentence_words))
    for number, name in enumerate(named, 1):
        counts = np.bincount(sentences.compress(numbers == number), minlength=len(outline.roles))
        yield name, counts.take(table.sentences)


def _by_characters(texts: Sequence[str]) -> tuple[Ints, Ints, Flags]:
    """Each text's first and last character, and a row of flags for each of the CUES."""
    text, ends = _joined(texts)
    codes = to_codes(text)
    firsts, lasts = codes.take(np.append(0, ends)[:-1]), codes.take(ends - 2)
    # Chinese is slow to put in lower case, and its cues do not need it.
    if text.isascii():
        text = text.lower()
    elif len(others := np.flatnonzero(~_is_han(firsts))):
        texts = list(texts)
        for row in others.tolist():
            texts[row] = texts[row].lower()
        text, ends = _joined(texts)
    cues, patterns = _alternatives()
    found = np.zeros((len(CUES), len(texts)), np.bool_)
    for cue, places in zip(cues, patterns.starts(text), strict=True):
        if places:
            found[cue, ends.searchsorted(np.fromiter(places, np.intp, len(places)), "right")] = True
    return firsts, lasts, found


def _joined(texts: Sequence[str]) -> tuple[str, Ints]:
    """With a NUL between each two, and where each next one starts."""
    return "\0".join(texts), (np.fromiter(map(len, texts), np.intp, len(texts)) + 1).cumsum()


@cache
def _alternatives() -> tuple[list[int], Cues]:
    named = [
        (number, alternative) for number, cue in enumerate(CUES.values()) for alternative in cue.split(" | ")
    ]
    return [number for number, _ in named], Cues([alternative for _, alternative in named])
