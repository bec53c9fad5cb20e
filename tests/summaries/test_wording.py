import pytest
from samples import BATTERIES, MARSH

import wenmai
from wenmai.summaries.candidates import SentenceTable
from wenmai.summaries.wording import Wording
from wenmai.text.analyzer import default_analyzer
from wenmai.text.batch import Batch
from wenmai.text.documents import as_document


def wording(text):
    return Wording(SentenceTable(Batch(default_analyzer(), [as_document(text)])))


def chosen(text, count):
    return [sentence.text for sentence in wenmai.summarize(text, count).sentences]


@pytest.mark.parametrize(
    ("sentence", "leans"),
    [
        ("This makes the pump slower.", True),
        ("However, the pump is slower.", True),
        ("It applies to every pump.", True),
        ("因此，水泵需要更换。", True),
        ("（2）其中三台水泵已经停用。", True),
        ("At this stage the pump is slower.", True),
        ("Fortunately, the pump is new.", True),
        ("As noted above, the pump is new.", True),
        ("针对这些问题，厂方更换了水泵。", True),
        ("具体而言，三台水泵已经停用。", True),
        ("The third is the oldest pump.", True),
        ("In this paper we compare two pumps.", False),
        ("One pump is slower.", False),
        ("在河口有三台水泵。", False),
        ("This paper compares two pumps.", False),
        ("This Agreement starts in May.", False),
        ("It is hard to repair a pump.", False),
        ("Butter prices rose in May.", False),
        ("该文比较了两种水泵。", False),
    ],
)
def test_an_opening_that_needs_the_sentence_before(sentence, leans):
    assert wording(sentence).leans_back.tolist() == [leans]


@pytest.mark.parametrize(
    ("text", "opening"),
    [
        (BATTERIES, "新能源汽车的动力电池回收有很多难处，比如："),
        (BATTERIES, "新能源汽车动力电池回收的名单见 https://example.org/list 页面。"),
        (BATTERIES, "动力电池回收稳步推进。"),
        (MARSH, "The salt marsh protects the town from floods in these ways:"),
        (BATTERIES, "欢迎了解新能源汽车动力电池的回收，以及回收的难处。"),
        (MARSH, "Salt Marsh and Sea Wall."),
    ],
)
def test_lead_ins_addresses_and_run_in_headings_are_passed_over(text, opening):
    title, body = text.split("\n\n", 1)
    between = "\n\n" if opening[-1] in ":：" else " "
    text = f"{title}\n\n{opening}{between}{body}"
    assert opening in [sentence.text for sentence in wenmai.list_sentences(text).sentences]
    assert opening not in chosen(text, 3)


def test_minutes_give_their_decisions():
    decisions = [
        "The members agreed to close the north gate at dusk.",
        "The committee approved a budget for two new benches.",
    ]
    paragraphs = [
        "# Garden committee meeting",
        "The chair welcomed everyone to the hall.",
        "Several neighbours spoke about noise near the north gate.",
        decisions[0],
        "The treasurer went through the budget for benches.",
        decisions[1],
        "Tea was served afterwards in the kitchen.",
    ]
    assert set(decisions) < set(chosen("\n\n".join(paragraphs), 3))


def test_a_contract_gives_its_obligations_and_not_its_glossary():
    rent = "The Tenant shall pay rent of $900 on the first day of each month."
    paragraphs = [
        "# Lease agreement",
        '"Premises" means the flat that the Tenant leases under this Agreement.',
        '"Term" means the time for which the Tenant leases the Premises.',
        '"Landlord" means the party that leases the Premises to the Tenant.',
        "Headings are only for ease of reading.",
        rent,
        "The Landlord must keep the roof and the boiler in repair.",
        "Either party may terminate with two months of notice.",
    ]
    summary = chosen("\n\n".join(paragraphs), 3)
    assert rent in summary
    assert not any("means" in sentence for sentence in summary)


def test_a_report_gives_its_figures_and_not_its_pledges():
    pledge = "我们坚持正确方向，坚决贯彻上级会议精神，牢记使命，坚定信心，奋力谱写全县发展新篇章。"
    result = "全县生产总值达到320亿元，比上年增长6.1%。"
    rest = [
        "粮食产量达到41万吨，茶叶出口增长12%。",
        "新建学校3个，改造老旧小区26个。",
        "县医院的新楼在年底投入使用。",
        "河道治理工程完成，水质明显好转。",
        "全县发展仍有短板，山区的道路还不够通畅。",
        "游客人数增长9%，民宿增加到80家。",
    ]
    summary = chosen("\n\n".join([pledge, result, *rest]), 2)
    assert result in summary
    assert pledge not in summary


def test_a_chinese_paper_gives_no_sentence_of_its_english_abstract():
    english = (
        "Abstract: This paper studies battery recycling. We show that workshops outbid licensed plants. "
        "We propose a deposit on each battery. The results show that a deposit doubles battery recycling. "
        "We describe how the deposit is returned."
    )
    title, body = BATTERIES.split("\n\n", 1)
    summary = chosen(f"{title}\n\n摘要：本文研究动力电池的回收。\n\n{english}\n\n{body}", 5)
    assert len(summary) == 5
    assert not any(sentence.isascii() for sentence in summary)


def flagged(text, rule):
    found = wording(text)
    return [sentence for sentence, flag in zip(found._table.texts, rule(found), strict=True) if flag]


REPORT = [f"第{number}片区新建学校{number}个，改造老旧小区{number + 9}个。" for number in range(1, 45)]


@pytest.mark.parametrize("label", ["名词解释", "## 有关词语解释", "《工作报告》注释"])
def test_closing_notes_are_back_matter(label):
    note = "两新行动：指全县的设备更新和以旧换新，涉及学校20个。"
    assert flagged("\n\n".join([*REPORT, label, note]), Wording.back_matter) == [note]
    assert flagged("\n\n".join([label, note, *REPORT]), Wording.back_matter) == []


def test_back_matter_ends_at_the_next_heading():
    note = "两新行动：指全县的设备更新和以旧换新，涉及学校20个。"
    text = "\n\n".join([*REPORT, "## 名词解释", note, "## 明年的安排", "明年新建学校5个，改造小区8个。"])
    assert flagged(text, Wording.back_matter) == [note]


def test_only_a_papers_appendix_is_back_matter():
    last = "本文研究了邻县的学校，并且比较了两地的小区。"
    body = "\n\n".join(["## 1 引言", *REPORT, "## 附录A 外文资料", last])
    assert flagged(f"# 学校研究\n\n摘要：本文研究全县的学校。\n\n{body}", Wording.back_matter) == [last]
    assert flagged(f"# 学校名录\n\n{body}", Wording.back_matter) == []


def test_praise_of_the_year_is_a_slogan():
    praise = "2024年是落实规划的关键一年，也是全县极不平凡的一年。"
    assert flagged("\n\n".join([praise, *REPORT]), Wording.slogans) == [praise]


def test_a_law_gives_its_purpose():
    purpose = "第一条 为了保护河道，防止水患，制定本条例。"
    articles = [
        "第二条 沿河单位应当依照本条例清理河道。",
        "第三条 任何人不得违反规定向河道倾倒垃圾。",
        "第四条 采砂的单位应当按规定支付费用，并且承担修复河道的责任。",
        "第五条 有前款行为的单位，应当依照本条例赔偿损失。",
        "第六条 水务部门应当按规定每年检查堤防。",
    ]
    summary = chosen("\n\n".join(["# 河道管理条例", purpose, *articles]), 2)
    assert purpose in summary
    assert articles[3] not in summary


def test_minutes_pass_over_housekeeping_and_decisions_not_yet_taken():
    decision = "The members agreed to close the north gate at dusk."
    paragraphs = [
        "# Garden weekly sync",
        "The moderator read the agenda for the garden and the gate.",
        "We should make a decision on the garden gate at some point.",
        "Several neighbours spoke about noise near the north gate.",
        decision,
    ]
    assert chosen("\n\n".join(paragraphs), 1) == [decision]


def test_a_fragment_is_as_doubtful_as_whole_sentences_are_usual():
    whole, fragment = "The pump at the north gate is new.", "- Spare parts for the old pump"
    doubts = [wording("\n\n".join([whole] * count + [fragment] * 3)).doubtful() for count in (0, 2, 12)]
    assert [own[-1] for own in doubts] == pytest.approx([0, 0.5, 1])
    assert doubts[1][0] == 0


def test_half_of_a_quotation():
    half = "“我们已经修好了三台水泵。"
    assert flagged(f"“水泵都是新的。”\n\n{half}\n\n厂长没有再说别的。", Wording.half_quoted) == [half]


def test_a_papers_own_address_in_brackets_is_no_aside():
    news = "河口日报（www.example.org）从水务局获悉，三台水泵已经停用。"
    notice = "水泵的名单可以在 www.example.org 查到，每月都会更新。"
    assert flagged(f"{news}\n\n{notice}", lambda found: found.cues["aside"]) == [notice]


def test_a_paragraph_of_news_about_a_meeting_is_not_minutes():
    opening, decision = "县政府昨天召开会议。", "会议决定在河口新建三台水泵。"
    for between, expected in (("", []), ("\n\n", [decision])):
        text = opening + between + decision
        assert flagged(text, lambda found: found.in_minutes(found.cues["decides"])) == expected


@pytest.mark.parametrize(
    ("text", "aim"),
    [
        (MARSH, "This policy seeks to keep the marsh wide enough to protect the town."),
        (BATTERIES, "本课题将比较两种回收动力电池的办法。"),
    ],
)
def test_a_text_gives_what_it_is_for_however_late(text, aim):
    assert aim in chosen(f"{text}\n\n{aim}", 3)


def test_a_long_report_passes_over_a_topic_sentence_without_figures():
    topic = "过去一年，各片区新建学校，改造老旧小区，面貌不断改善。"
    assert topic not in chosen("\n\n".join([topic, *REPORT]), 3)
