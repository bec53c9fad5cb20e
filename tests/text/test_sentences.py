import pytest
from hypothesis import given, seed
from hypothesis import strategies as st

from wenmai.text.sentences import split_sentences

PIECES = [
    *"ab A1.。．!?！？…\"'“”()（）[]《》` \n\u3000\0\ud83d模型,，",
    "e.g.",
    "[4]",
    "他说",
    "The ",
    "Dr. ",
    "''",
]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=40).map("".join) | st.text()


def sentences(text):
    return [text[start:end] for start, end in split_sentences(text)]


@pytest.mark.parametrize(
    "marked",
    [
        "The well ran dry.| Was it the drought?| Nobody knew!| They dug again",
        "The reservoir fell to its lowest\nlevel in years.|\nFarmers pumped at night.",
        "Hardy crops (e.g. Tibetan barley) survive.| Dr. Ash measured a 3.5% loss.",
        "Prof. A. B. Cedar met Ms. Birch in St. Olm.| They left at 5 p.m.| The road was shut.",
        "The dam cost millions.1| A third was borrowed.2,3| They called it “a folly.”14| It stands.",
        "See fig.2 The Weir, and vol.3 Rivers, for python3.11 Users or version.2 of it.",
        "The U.S. Navy bought two.| Both were built in the U.S.| They sank.",
        "Ash et al. (2019) used clay.| So did Birch et al.| We use sand.",
        "See Fig. 3 and Eq. (2) on p. 14.| He said no.| Then he left.",
        "We chose plan B.| It failed.",
        "Quarry Inc. makes tiles, pipes, etc. for export.| Sales rose to 40.| Costs fell.",
        "Visit https://example.org/a.Html?x=1 or write to a.b@example.org.| Replies take a day.",
        '"Why?" she asked.| "Because it rains."| He shut the door.',
        '"Is it far?" Alder asked.| Nobody answered.',
        '"It is late. We must go," she said.| They went.',
        "“It is late. We must go,” she said.| They went.",
        "``It is late. We must go,'' she said.| They went.",
        "The dam held.| (It was new.)| The town slept (or tried to!) until dawn.",
        "The dam (built of clay held.| The town slept.| Dawn came.",
        "We waited... and waited.| Nothing came...| We left.",
        "Salt slows growth.[4]| Trials used gypsum.[5,6]| Yields rose.²| Costs fell [7].| So it goes.",
        "1. Boil the water.| 2. Add the rice.",
        "2.1. Methods are described here.| Version 1.2.3 was used.",
        "the soup was cold.| we sent it back.| was it better?| no.",
        "the flow is steady .| the wall is hot .",
        "The strain grew fast.| mRNA levels rose.",
        "The river fell.|The mill stopped.| Call System.Console to log it.",
        "It shut on Monday.|Engineers found a crack in 2019.|Police sealed it.|Nobody's car was hit.",
        "They met in London.|Officials, however, blamed NASA.|Scientists disagreed.",
        "We use Node.js and os.Path with pandas.Series here.",
        "Then the time.Ticker type is sent to Amazon.Com daily.",
        "Open the notes.Txt file of J.Smith at St.Albans today.",
        "Ask the Acme Inc.Chairman about java.util.Date now.",
        "Write to ann.Smith@example.org or see www.harbour.Works today.",
        "Shares of Zoom! rose today.| Others fell.",
        "雨停了。|你走吗？|快走！|天黑了",
        "站长说：“末班车已经开走了。”|乘客只好步行回家。",
        "“走吧！”他说。|大家出发了。",
        "“路不好走。我们明天再来。”村长告诉记者。|雨还在下。",
        "他喊着“加油！”冲了出去。|观众站了起来。",
        "他問：「你來嗎？」|沒有人回答。",
        '他说:"路通了。"|车队出发了。|"慢点"是他的口头禅。',
        "他读了《谁动了粮仓？》这本书。|书很薄（只有十页！）却有趣。",
        "本文提出一种滴灌模型.|误差降到3.5%以下．|模型已用于两个农场",
        "样本共120份.|2019年又测了pH.|结果见表2.|误差为０．５％．|结论可靠．",
        "盐分抑制根系生长。［1，2］|后来改用石膏[3]。|产量上升。（注：见附表。）|成本下降。",
        "真的吗?|太好了!|我们走吧",
        "请访问www.example.com.cn或打开说明.txt查看。|谢谢。",
        "1.准备材料。|2．加水搅拌。|步骤为：1.加热；2.冷却。",
        "设计师卡尔文.莱恩斯到场。|J.Alder等人也来了。",
        "他……他没来。|桌上有苹果、香蕉、葡萄、橘子、西瓜……等水果。",
        "这座桥（建于去年已经开裂。|工人正在加固。",
    ],
)
def test_sentences_end_at_the_bars(marked):
    assert sentences(marked.replace("|", "")) == [part.strip() for part in marked.split("|")]


def test_a_long_quotation_is_split():
    text = "他说：“" + "今年的雨水比往年多了不少。" * 10 + "”大家点头。"
    found = sentences(text)
    assert len(found) == 11
    assert found[-2].endswith("。”")


def test_offsets_index_the_whole_text():
    text = "Skip me. One ends. Two ends. Skip me."
    assert split_sentences(text, 8, 29) == [(9, 18), (19, 28)]


@pytest.mark.parametrize("text", ["", " \n\u3000"])
def test_white_space_has_no_sentences(text):
    assert split_sentences(text) == []


@seed(0)
@given(TEXTS)
def test_sentences_are_ordered_trimmed_and_cover_the_text(text):
    spans = split_sentences(text)
    offsets = [offset for span in spans for offset in span]
    assert offsets == sorted(offsets)
    assert all(sentence and sentence == sentence.strip() for sentence in sentences(text))
    assert "".join("".join(sentences(text)).split()) == "".join(text.split())


@seed(0)
@given(TEXTS, TEXTS, TEXTS)
def test_what_surrounds_a_block_does_not_matter(before, block, after):
    shift = len(before)
    found = split_sentences(before + block + after, shift, shift + len(block))
    assert found == [(start + shift, end + shift) for start, end in split_sentences(block)]


def test_a_company_s_exclamation_mark_ends_nothing():
    assert split_sentences("Shares of Zap! Inc. rose.") == [(0, 25)]
