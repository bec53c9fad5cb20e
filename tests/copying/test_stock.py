import pytest
from copying.texts import STRAW

from wenmai import check
from wenmai.copying import matching

OUTLINES = (
    "本文共分为五章，结构安排如下。第一章为绪论，介绍选题的研究背景和意义以及国内外研究现状。"
    "第二章介绍秸秆还田的相关理论基础。第三章分析田间试验。第五章总结全文的主要工作并对未来研究方向进行展望。",
    "全文分为六个部分，组织如下。第一章是绪论，主要阐述本课题的研究背景与意义，梳理国内外的研究现状。"
    "第二章阐述桥梁加固所需的相关理论。第四章给出裂缝模型。第六章总结本文工作，指出不足，并展望未来的研究方向。",
)
THANKS = (
    "We would like to thank the anonymous reviewers for their helpful comments and suggestions on an earlier "
    "draft. This work was supported in part by the National Science Foundation under a grant for harbours.",
    "The authors thank three anonymous reviewers, whose helpful suggestions and comments improved an early "
    "draft a lot. Our research was partly funded by a bridge grant from the National Science Foundation.",
)


@pytest.mark.parametrize("texts", [OUTLINES, THANKS], ids=["outline", "thanks"])
def test_stock_wording_is_not_rewording_but_can_be_copied(texts, monkeypatch):
    assert check(texts)[0].ratio == check(texts[:1], texts[1:])[0].ratio == 0
    assert check([texts[0], texts[0] + STRAW])[0].ratio == 1
    monkeypatch.setattr(matching, "is_stock", lambda _: False)
    assert [passage.kind for passage in check(texts[:1], texts[1:])[0].passages] == ["reworded"]
