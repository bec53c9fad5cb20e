"""Source code and commands that nothing marks as such: no fence, style or tag."""

import re
from collections.abc import Sequence

from wenmai.text.lazy import LazyPattern
from wenmai.text.paragraphs import is_closed
from wenmai.text.scripts import FIRST_WIDE

_LONGEST_LINE = 300
_LONGEST_GAP = 8  # lines that show little, between two that are surely code

# Code that does not start in lower case has one of these signs or openings.
_SIGN = LazyPattern(r"[(){}\];=_]")
_OPENINGS = ("$", "%", "#", ">>>", '"', "'", "SELECT ", "INSERT ", "DELETE ", "CREATE ", "DROP ", "ALTER ")
# These hold plain words, so their opening has to tell.
_COMMAND = LazyPattern(
    r"""(?:[$%]\ |sudo\ )*(?:
        (?:pip3?|npm|pnpm|yarn|conda|brew|apt|apt-get|yum|cargo|gem)\ (?:-\S+\ )*
            (?:install|i|add|run|update|upgrade|build|create|init|activate)\b
        | git\ (?:clone|checkout|commit|push|pull|add|init|merge|rebase|remote|config|reset|log|status)\b
        | (?:docker|kubectl|systemctl)
            \ (?:run|build|exec|pull|ps|get|apply|compose|start|stop|restart|enable)\b
        | (?:curl|wget|cd|ls|mkdir|chmod|rm|cp|mv|tar|ssh|grep|python3?|gcc|java)
            \ (?:--?[a-zA-Z]|\S*[/.]\w)
    ) | \$\ [a-z./][\w./-]*(?:\ [^$]*)?\Z | sudo\ [a-z] | >>>\ [a-z] | \#!/
    | \#(?:include\ *[<"]|define\ [A-Z_]|ifn?def\ |pragma\ |endif\b)
    | SELECT\ .*(?:\ FROM\ |[*_]|\w\(|[a-z],\Z) | select\ .*\ from\ \w+(?:\ where\ .*)?;\Z
    | (?:INSERT\ INTO|DELETE\ FROM|(?:CREATE|ALTER|DROP)\ (?:TABLE|INDEX|DATABASE))\ \w
    | UPDATE\ \w+\ SET\b""",
    re.ASCII,
)
_STATEMENT = LazyPattern(
    r"""(?:async\ )?(?:def\ \w+\(.*[:,(]|class\ \w+(?:\(.*\))?:)\Z
    | import\ (?:static\ )?[\w.*]+(?:\ as\ \w+|;)?\Z | from\ [\w.]+\ import\ | import\ .*["'];?\Z
    | (?:package|using|use|using\ namespace)\ [\w.:]+;\Z | @[a-z]\w*(?:\.\w+)*\(.*\)\Z
    | (?:export\ )?(?:var|let|const|val|auto)\ (?:mut\ )?(?:\w+(?::\ ?\S+)?|[\[{].*[\]}])\ *[=;]
    | (?:function|func|fn)\b\ *\w*\(
    | (?:if|for|while|switch)\ *\(.*(?:[{};]|[=<>!&|(.].*\))\Z
    | (?:for\ .+\ in|if|elif|while|with)\ .*[(=<>\[_].*:\Z
    | (?:else|try|finally|except(?:\ \w*(?:Error|Exception).*)?):\Z
    | return(?:\ \S+|\ .*(?:\w\(.*\)|[=+*(.].*;))?\Z
    | (?:public|private|protected|static|void|int|char|bool|double|float)\ .*(?:\w\(.*[{;)]|=.*;)\Z
    | [\])}{;,\ ]+\Z | [A-Za-z_}$.\#@(].*[\w)>\]"'=:]\ ?(?<![_^])\{(?:\ ?\})?\Z
    | (?:\#\ *|await\ |new\ )?[A-Za-z_$][\w.$]+\((?!\w+\)\ |e?s\)|[^()]*\)\ ?:?=.*[^;]\Z).*[(\[{),;]\Z
    | [A-Za-z_][\w.\[\]'"]{2,}(?:,\ ?\w+)*\ *[-+:]?=\ *
        (?:["'\[{]|(?:new\ |await\ )?[A-Za-z_][\w.]+[(\[]|.*;\Z)
    | [a-z]\w*(?:\.[a-z_]\w+|_[a-z]{3})\w*\ [-+*]?=\ \S+\Z | \w+\ =\ [a-z]\w+\.[a-z_]\w+\(
    | [A-Za-z_*$](?=.*;\Z).*(?:\w::\w|\w->\w|\+\+|\ <<\ |\w\.\w+\(|\(\)|[a-z]\ [-+]?=\ )
    | ["']{2}\ ?:\ ?(?:["'\[{]|(?:-?[\d.]+|true|false|null),?\Z)""",
    re.ASCII,
)
_STRING = LazyPattern(r"""(?<![\w)])[rfbu]?(?:"[^"]*"|'[^']*'|`[^`]*`)""", re.ASCII)
_COMMENT = LazyPattern(r"(?<=[\s;{])(?://|/\*|\#\ |\#(?=[^\x00-\x7f])).*|(?<=;)\ *%.*")
_WORDS_IN_A_ROW = LazyPattern(
    r"""(?<![\w.])(?:(?!(?:in|if|else|for|not|and|or|is|as|new|int|void|static|final|const|class|public
        |private|return|async|await|extends|implements|throws|import|export|default|function|pub|mut)\b)
        [A-Za-z][a-z]*,?\ (?:(?:in|for|and|or|is|as|not)\ )?){3}[a-z]{2,}\b(?![(._\[])""",
    re.ASCII,
)
# What is code if it stands next to code.
_FRAGMENT = LazyPattern(
    r"""// | /\* | \*/ | (?:break|continue|pass|end|fi|done|else|do|then);?\Z
    | (?:FROM|WHERE|ORDER\ BY|GROUP\ BY|(?:LEFT\ |INNER\ )?JOIN|VALUES|LIMIT)\b.*[a-z\d]
    | [A-Za-z_][\w.\[\]]*(?:,\ \w+)*\ ?[-+*/:]?=\ ?\S | (?:return|raise|yield|throw|assert|print|echo)\b
    | [.@]?[a-z_][\w.]*\( | [a-z_*][^,]*;\Z | [})\]] | (?:if|elif|for|while|with|case|except)\ .*:\Z""",
    re.ASCII,
)
_LEAD_IN = LazyPattern(r"[A-Z\d] | \#\# | == | [->]\ [A-Z]")


def may_hold_code(text: str) -> bool:
    """A quick look at a whole text. Without these signs, only a whole block can be code."""
    return "=" in text or "{" in text or "_" in text or (";" in text and ");" in text)


def is_code(line: str) -> bool:
    """Whether a trimmed line is code by its own wording."""
    if line[0] >= FIRST_WIDE:
        return False
    if line.startswith("//"):
        return True
    if not (line[0].islower() or line.startswith(_OPENINGS) or _SIGN.search(line)):
        return False
    bare = _bare(line if len(line) <= _LONGEST_LINE else line[:_LONGEST_LINE].rstrip("."))
    if not bare.isascii() or not bare:
        return False
    if _COMMAND.match(bare):
        return not (bare[-1] in ".?!:," and bare[-2].isalpha())
    if bare[-1] == "." or not _may_be_a_statement(bare):
        return False
    return _STATEMENT.match(bare) is not None and not _WORDS_IN_A_ROW.search(bare)


def _may_be_a_statement(line: str) -> bool:
    """What every form of `_STATEMENT` needs, and most lines of prose lack."""
    has_sign = "(" in line or "=" in line or ";" in line or "{" in line or line[-1] == ":"
    return has_sign or not line[0].isalpha() or line.startswith(("import ", "from ", "return"))


def _bare(line: str) -> str:
    """Without the strings' contents and the comment, which may be in any language."""
    if '"' in line or "'" in line or "`" in line:
        line = _STRING.compiled.sub('""', line)
    if "/" in line or "#" in line or "%" in line:
        line = _COMMENT.compiled.sub("", line).rstrip()
    return line


def _could_be_code(line: str) -> bool:
    if line.startswith(("//", "/*", "# ", "*/")):
        return True
    bare = _bare(line[:_LONGEST_LINE])
    return bare.isascii() and not (is_closed(bare) and bare[0].isalpha()) and not _WORDS_IN_A_ROW.search(bare)


def _is_fragment(line: str) -> bool:
    return _FRAGMENT.match(line) is not None and _could_be_code(line)


def code_lines(lines: Sequence[str], starts_a_block: Sequence[bool]) -> list[bool]:
    """Which of these consecutive, trimmed lines are code."""
    runs: list[list[int]] = []
    for index in (index for index, line in enumerate(lines) if is_code(line)):
        if runs and index - runs[-1][-1] <= _LONGEST_GAP and _bridges(lines[runs[-1][-1] + 1 : index]):
            runs[-1].append(index)
        else:
            runs.append([index])
    found = [False] * len(lines)
    for run in runs:
        start, end = run[0], run[-1] + 1
        while start and not found[start - 1] and _is_fragment(lines[start - 1]):
            start -= 1
        while end < len(lines) and _is_fragment(lines[end]):
            end += 1
        # A line of a wrapped sentence may look like code by chance.
        opens = not start or starts_a_block[start] or _ends_a_clause(lines[start - 1])
        closes = end == len(lines) or starts_a_block[end] or not lines[end][0].islower()
        if len(run) > 1 or (opens and closes):
            found[start:end] = [True] * (end - start)
    return found


def _bridges(gap: Sequence[str]) -> bool:
    """A heading or a lead-in between two listings starts with a capital, a number or a marker."""
    return all(_is_fragment(line) or (_could_be_code(line) and not _LEAD_IN.match(line)) for line in gap)


def _ends_a_clause(line: str) -> bool:
    return is_closed(line) or line[-1] == ":" or line[-1] >= FIRST_WIDE
