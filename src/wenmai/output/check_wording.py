"""The words of the copy check's report and class table, in Chinese and English."""

from wenmai.core.messages import Face, worded

LANGUAGES = ("zh", "en")

# An English phrase with a "|" has its singular first, chosen by the value n.
_PHRASES = {
    "title": ("查重报告", "Copy check report"),
    "student-title": ("个人查重报告", "Individual copy check report"),
    "product": ("文脉 wenmai", "wenmai 文脉"),
    "and": ("、", ", "),
    "colon": ("：", ": "),
    "caution": (
        "本报告列出文档之间相同或相近的文字，供人工复核。文字重合不等于抄袭，也不能说明谁先谁后。",
        "This report lists text that documents have in common, for a person to review. "
        "Shared text does not prove misconduct, or show which document came first.",
    ),
    # Controls
    "print-overview": ("打印总览", "Print overview"),
    "print-all": ("打印全部", "Print everything"),
    "print-document": ("打印本篇", "Print this document"),
    "print": ("打印", "Print"),
    "back": ("返回总表", "Back to the table"),
    "export": ("导出 {format}", "Export {format}"),
    "filter": ("按文件名、作者或题目筛选", "Filter by name, author or title"),
    "no-rows": ("没有符合条件的文档。", "No document fits the filter."),
    "more": ("其余 {n:,} 项", "{n:,} more"),
    "whole-passage": ("展开余下部分", "Show the rest of this passage"),
    "compare": ("查看对照", "Show side by side"),
    # Amounts and places
    "documents": ("{n:,} 篇", "1 document|{n:,} documents"),
    "characters": ("{n:,} 字", "1 character|{n:,} characters"),
    "fraction": ("{part:,} / {n:,} 字", "{part:,} of {n:,} characters"),
    "places": ("{n:,} 处", "1 place|{n:,} places"),
    "page": ("第 {page} 页", "p. {page}"),
    "pages": ("第 {page} 页", "pp. {page}"),
    "offsets": ("第 {start:,}–{end:,} 字符", "characters {start:,}–{end:,}"),
    # What was compared with what
    "date": ("检测日期", "Date"),
    "check-name": ("检测名称", "Check"),
    "classmates": ("同批送检的其他 {n:,} 篇文档", "1 other submission|{n:,} other submissions"),
    "gaps-count": (
        "比对库中有 {n:,} 篇文档未能完整读取，复制比可能偏低。",
        "1 document of the archive was not read in full, so figures may be too low."
        "|{n:,} documents of the archive were not read in full, so figures may be too low.",
    ),
    "another-submission": ("其他送检文档 {number}", "Another submission {number}"),
    "unnamed-source": ("未具名文档 {number}", "Unnamed document {number}"),
    "about-privacy": (
        "其他同学的文档只以编号表示，编号仅在本报告内有效；文中出现的同学姓名和学号以“某”或“X”代替。",
        "Classmates' work is numbered for this report alone, and not named. "
        "Where the text has a classmate's name or number, it is shown as X or 某.",
    ),
    "submitted": ("送检文档", "Submitted"),
    "compared-with": ("比对范围", "Compared with"),
    "each-other": ("送检文档相互比对", "Each other"),
    "archive-of": ("比对库中的 {n:,} 篇文档", "An archive of 1 document|An archive of {n:,} documents"),
    "also-archived": (
        "其中 {n:,} 篇就是送检文档本身，不与自己比对。",
        "1 of them is a submission, and was not compared with itself."
        "|{n:,} of them are submissions, and were not compared with themselves.",
    ),
    "not-each-other": ("送检文档之间未作比对。", "The submissions were not compared with each other. "),
    "nothing-else": (
        "未检索互联网或任何其他数据库。",
        "Neither the web nor any other database was searched.",
    ),
    "left-out": ("不计入检测", "Left out"),
    "nothing": ("无", "Nothing"),
    "archive": ("比对库", "archive"),
    "unchecked-heading": (
        "以下文档未能检测，没有复制比",
        "These documents were not checked, and have no percentage",
    ),
    "archive-gaps": (
        "比对库中以下内容未参与比对，复制比可能偏低",
        "These parts of the archive were not compared, so figures may be too low",
    ),
    "reason-cover": ("封面", "Cover"),
    "reason-declaration": ("声明", "Declarations"),
    "reason-contents": ("目录", "Contents"),
    "reason-running-heads": ("页眉页脚", "Running heads"),
    "reason-references": ("参考文献", "References"),
    "reason-template": ("模板文字", "Template text"),
    # A document's state
    "needs-review": ("需复核", "Needs review"),
    "none-found": ("未见重合", "Nothing found"),
    "not-checked": ("未能检测", "Not checked"),
    "status-checked": ("已检测", "Checked"),
    "status-unreadable": ("无法读取", "Could not be read"),
    "status-nothing-to-check": ("没有可检测的正文", "No text left to check"),
    "status-no-sources": ("没有可比对的文档", "Nothing to compare with"),
    "about-unreadable": (
        "文件无法读取，因此没有复制比。请重新导出后再检测；扫描件须先做文字识别（OCR）。",
        "The file could not be read, so it has no percentage. Export it again, or run OCR if it is a scan.",
    ),
    "about-nothing-to-check": (
        "除去不计入检测的部分后没有正文，因此没有复制比。请打开原文件核对。",
        "No text remains once the excluded parts are left out, so there is no percentage. "
        "Look at the file itself.",
    ),
    "about-no-sources": (
        "没有其他可读取的文档供比对，因此没有复制比。",
        "There was no other readable document to compare it with, so it has no percentage.",
    ),
    "about-none-found": (
        "共检测 {n:,} 字，在比对范围内未发现重合的片段。",
        "No shared passage was found in the {n:,} characters that were checked.",
    ),
    "unread-count": ("{n:,} 页未能读取", "1 page not read|{n:,} pages not read"),
    "about-unread": (
        "{pages}没有可读取的文字，可能是扫描图片。各项数字均不含这部分内容。",
        "There is no readable text on {pages}, as happens with scans. The figures cover only the rest.",
    ),
    "maybe-same": ("比对库中或已有此文", "May be archived already"),
    "maybe-same-heading": (
        "比对库中可能已有以下文档：可能是同一篇，也可能是整篇照抄",
        "The archive may hold these already: each is the same work, or a whole copy of someone else's",
    ),
    "about-maybe-same": (
        "可能是本文自己的存档或旧稿，也可能是被整篇照抄的他人作品，须人工确认。",
        "It may be this very work or a draft of it, or someone else's that was copied whole. "
        "Only a person can tell.",
    ),
    "with-and-without": ("计入为 {ratio}，不计入为 {without}", "{ratio} with it, {without} without"),
    "full-stop": ("。", ". "),
    "same-elsewhere": (
        "这些文字大多还见于其他来源，因此不计入它也仍算重合。",
        "Other sources have most of that text too, so it counts either way.",
    ),
    "settled_as": ("确认结果", "Settled as"),
    "settled-open": ("尚未确认", "Not settled"),
    "settled-dismissed": ("未作确认，已排除", "Dismissed without being settled"),
    "settled-same-work": ("已确认是同一篇，不计入", "Settled as the same work, and not counted"),
    "settled-other-work": ("已确认是他人作品，照常计入", "Settled as someone else's work, and counted"),
    "review_note": ("复核意见", "Reviewer's note"),
    "look-again": ("需再次复核", "Needs another look"),
    "reviewed": ("已复核", "Reviewed"),
    "dismissed-count": ("已排除 {n:,} 个片段", "1 passage dismissed|{n:,} passages dismissed"),
    "about-dismissed": (
        "复核时排除了 {n:,} 个片段，各项数字均不含这些片段。",
        "A reviewer dismissed 1 passage, which counts in no figure."
        "|A reviewer dismissed {n:,} passages, which count in no figure.",
    ),
    "sources-cut": ("来源未全部列出", "Not all sources listed"),
    "about-sources-cut": (
        "至少 {n:,} 篇送检文档有这段文字，这里只列出其中一部分。"
        "如果是统一发放的文字，请把它作为模板重新检测。",
        "At least {n:,} submissions have this text, and only some of them are listed. "
        "If everyone was given it, check again with it as the template.",
    ),
    "disguised": ("异常字符", "Unusual characters"),
    "about-disguised": (
        "这类字符可能用于规避检测，也可能来自排版或格式转换。比对时已按正常文字处理。",
        "These can be used to evade a check, but can also come from typesetting or conversion. "
        "The check reads through them.",
    ),
    "trick-traditional": ("夹杂繁体字", "Mixed-in traditional characters"),
    "trick-look-alike": ("形近字符", "Look-alike characters"),
    "trick-zero-width": ("不可见字符", "Invisible characters"),
    "unread-pictures": ("{n:,} 张图片未识别", "1 picture not read|{n:,} pictures not read"),
    "about-unread-pictures": (
        "有 {n:,} 张图片未经文字识别（OCR）。如果图中有文字，各项数字均不含这些文字，请打开原文件查看。",
        "1 picture was not read by OCR. Any text in it is in no figure, so look at the file itself."
        "|{n:,} pictures were not read by OCR. Any text in them is in no figure, so look at the file itself.",
    ),
    "about-trick-hidden": (
        "文件中有读者看不见的文字（白色、极小或被隐藏），共 {n:,} 字。"
        "检测的只是看得见的文字。以下摘录的是它旁边的正文。",
        "The file has 1 character that a reader cannot see. Only what can be seen was checked. "
        "The text beside it is quoted here."
        "|The file has {n:,} characters that a reader cannot see, as they are white, tiny or hidden. "
        "Only what can be seen was checked. The text beside them is quoted here.",
    ),
    "about-trick-picture": (
        "这些文字由 OCR 从图片中识别，已一并检测。",
        "This text was read from pictures by OCR, and checked.",
    ),
    "trick-hidden": ("隐藏文字", "Hidden text"),
    "trick-picture": ("图片中的文字", "Text in a picture"),
    "trick-spaces": ("字间空格", "Inserted spaces"),
    # The class table's columns
    "class-table": ("检测总表", "Class table"),
    "document": ("文档", "Document"),
    "document-title": ("题目", "Title"),
    "authors": ("作者", "Authors"),
    "status": ("状态", "Status"),
    "position": ("重合位置", "Position"),
    "ratio": ("总文字复制比", "Shared text"),
    "ratio_without_cited": ("去除引用", "Without cited"),
    "ratio_without_own": ("去除本人文献", "Without own work"),
    "ratio_without_same": ("去除疑似同一篇", "Without the same work"),
    "same_as": ("疑似同一篇", "May be the same work as"),
    "largest_source_ratio": ("单篇最大", "Largest source"),
    "largest_source": ("单篇最大来源", "Largest source's name"),
    "checked": ("检测字数", "Characters checked"),
    "copied": ("重合字数", "Characters shared"),
    "copied_without_cited": ("去除引用后重合字数", "Characters shared, without cited"),
    "copied_without_own": ("去除本人文献后重合字数", "Characters shared, without own work"),
    "copied_from_largest_source": ("单篇最大重合字数", "Characters shared with the largest source"),
    "excluded": ("不计入字数", "Characters left out"),
    "passages": ("片段数", "Passages"),
    "notes": ("备注", "Notes"),
    # Groups
    "groups": ("文字重合的文档组", "Groups that share text"),
    "groups-rule": (
        "两篇文档的重合文字达到其中一篇的 {share} 或 {n:,} 字，即归入同一组。排列顺序不表示先后。",
        "Two documents are linked when they share {share} of either one, or {n:,} characters. "
        "Their order means nothing.",
    ),
    "group": ("第 {number} 组", "Group {number}"),
    "no-groups": ("没有送检文档达到这一标准。", "No two submissions are linked."),
    "first": ("文档甲", "Document A"),
    "second": ("文档乙", "Document B"),
    "of-first": ("占甲", "Of A"),
    "of-second": ("占乙", "Of B"),
    "more-sharers": ("另有 {n:,} 篇，这里不再列出。", "The other {n:,} are not named here."),
    "more-links": (
        "另有 {n:,} 对，见各篇的相似来源。",
        "{n:,} more pairs are listed under each document's sources.",
    ),
    # One document
    "about-position": ("从左到右为全文的开头至结尾", "The whole text, from start to end"),
    "sources": ("相似来源", "Sources"),
    "chapters": ("各章复制比", "By chapter"),
    "opening": ("（开头部分）", "(Opening)"),
    "passages-heading": ("片段对照", "Passages"),
    "marked": ("黄底文字", "Marked words"),
    "about-marked": ("为两侧不同之处", " differ between the two sides"),
    "passage-number": ("片段 {number}", "Passage {number}"),
    "this-document": ("本文", "This document"),
    "share-with": (
        "以下 {n:,} 篇送检文档的这段文字都与 {source} 重合",
        "These {n:,} share this passage with {source}",
    ),
    "as-above": ("两侧文字与上方 {source} 的对照相同", "Both sides read as for {source}, above"),
    "needs-script": ("须启用 JavaScript 才能显示", "This needs JavaScript"),
    "also-in": ("此处文字也见于", "This text is also in"),
    "kind-verbatim": ("文字相同", "Verbatim"),
    "kind-edited": ("略有改动", "Lightly edited"),
    "kind-reworded": ("改写", "Reworded"),
    "kind-paraphrased": ("意思相同", "Paraphrased"),
    "kind-translated": ("翻译", "Translated"),
    "cited": ("已标引用", "Quoted or cited"),
    "partly-cited": ("部分标有引用", "Partly quoted or cited"),
    "own": ("本人文献", "Same author"),
    # How to read the figures
    "method": ("指标说明", "How to read the figures"),
    "about-checked": (
        "汉字、字母和数字的个数，不含标点、空格和不计入检测的部分。它是下列各项比例的分母。",
        "Han characters, letters and digits, less the parts left out. Every share below is a share of these.",
    ),
    "about-ratio": (
        "与任一来源重合的文字所占的比例。同一处文字见于多个来源时只计一次。",
        "Text that any source has too. Text that is in several sources counts once.",
    ),
    "about-kind-verbatim": (
        "逐字相同，不论大小写、简繁体、空格和标点。",
        "The same words in the same order, whatever their case, script, spacing and punctuation.",
    ),
    "about-kind-edited": (
        "大部分文字相同，少数字词有增删或替换。",
        "Mostly the same words, with a few changed.",
    ),
    "about-kind-reworded": (
        "措辞有较大改动，证据较弱，请对照原文判断。各类之和即总文字复制比。",
        "Much of the wording differs. This is weaker evidence, so read both sides. "
        "The kinds add up to the shared text.",
    ),
    "about-kind-paraphrased": (
        "措辞不同，但模型认为连续几句的意思和顺序都与来源一致。请对照原文判断。",
        "Other words, but a model finds that several sentences say the same in one order. Read both sides.",
    ),
    "about-kind-translated": (
        "模型认为连续几句是来源的译文。请对照原文判断。",
        "A model finds that several sentences in a row translate the source. Read both sides.",
    ),
    "about-ratio_without_cited": (
        "不计加了引号或标有引用的重合文字。引用是否恰当，仍须人工判断。",
        "The same, less text in quotation marks or with a citation. "
        "Whether the citation is apt is for you to judge.",
    ),
    "about-ratio_without_own": (
        "不计作者本人的其他文献。作者未知的文档没有此项。",
        "The same, less the sources by the document's own author. It needs the author to be known.",
    ),
    "about-largest_source_ratio": (
        "与重合最多的那一篇来源重合的文字所占的比例。",
        "Text shared with the one source that has the most of it.",
    ),
    "no-equivalence": (
        "各项数字只针对上述比对范围，与任何商业查重系统的结果均不可等同。",
        "The figures hold only for the documents compared here, "
        "and do not equal those of any commercial service.",
    ),
}


class ReportWording:
    """`face` says whose options an error's advice names."""

    def __init__(self, language: str, face: Face = "command") -> None:
        self._language, self._place = language, LANGUAGES.index(language)
        self._face: Face = face

    def __call__(self, key: str, **values: object) -> str:
        phrase = _PHRASES[key][self._place]
        if "|" in phrase:
            phrase = phrase.split("|")[0 if values.get("n") == 1 else -1]
        return phrase.format_map(values)

    def cause(self, error: str) -> str:
        return worded(error, self._face, self._language)
