"""Sentence models small enough to build in a test."""

import json

import numpy as np

# The words of one entry share a vector, at right angles to every other entry's. Any other word adds nothing.
_MEANINGS = """
owl owls 猫头鹰, bird birds 鸟 候鸟 鸟类, cat cats 猫, dog dogs 狗, fish 鱼, bee bees 蜜蜂,
horse horses 马, mouse mice 老鼠, hunt hunts hunting 捕猎 捕食, night nights 夜晚 夜间 晚上,
morning 早晨 早上, winter 冬天 冬季, summer 夏天 夏季, spring 春天 春季, autumn 秋天 秋季,
wetland wetlands marsh 湿地, river rivers 河 河流, lake lakes 湖 湖泊, sea ocean 海 海洋,
mountain mountains 山, forest forests woods 森林, tree trees 树 树木, flower flowers 花, water 水,
rain rains 雨 下雨, snow 雪, wind 风, storm storms typhoon 台风 风暴, flood floods 洪水, fire 火 火灾,
sun solar 太阳 太阳能, moon 月亮, star stars 星星, weather 天气, bridge bridges 桥 大桥 桥梁,
road roads 道路 公路, train trains railway 火车 铁路, car cars automobile 汽车, ship ships boat boats 船,
plane planes aircraft 飞机, city cities town 城市, village villages 村庄, house houses home 房子 房屋,
school schools 学校, teacher teachers 老师 教师, student students pupil 学生, book books 书,
library libraries 图书馆, museum museums 博物馆, doctor doctors physician 医生, hospital hospitals 医院,
medicine drug drugs 药 药物, illness disease 疾病, child children 孩子 儿童, farmer farmers 农民,
rice 水稻 大米, wheat 小麦, tea 茶, coffee 咖啡, bread 面包, apple apples 苹果, food 食物, eat eats 吃,
drink drinks 喝, sleep sleeps 睡觉, money 钱 资金, bank banks 银行, price prices cost 价格,
market markets 市场, tax taxes 税, buy buys purchase 买 购买, sell sells 卖 出售, refund refunds 退款,
order orders 订单, delivery shipping 配送 快递, password passwords 密码, account accounts 账户 账号,
forget forgot forgotten 忘记, change reset 修改 重置, computer computers 电脑 计算机,
phone phones telephone 手机 电话, battery batteries 电池, electricity power 电力, factory factories 工厂,
worker workers 工人, law laws 法律, court courts 法院, government 政府, music 音乐, football soccer 足球,
build builds built 建造 修建, repair repairs repaired 修理 维修, grow grows growth 增长 生长,
fall falls fell 下降, open opens opened 开放, close closes closed 关闭, big large 大型 巨大,
small little 小型, fast quick 快速, slow 缓慢, cold 寒冷, hot 炎热, old ancient 古老, new 新
"""
MEANINGS = [entry.split() for entry in _MEANINGS.split(",")]
_SPECIAL = ["[UNK]", "[CLS]", "[SEP]"]
_LINEAR = ["attention.self.query", "attention.self.key", "attention.self.value", "attention.output.dense"]
_LINEAR += ["intermediate.dense", "output.dense"]
_NORMS = ["attention.output.LayerNorm", "output.LayerNorm"]


def write_json(path, value):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(value), encoding="utf-8")


def module(kind, path):
    return {"type": f"sentence_transformers.models.{kind}", "path": path}


def write_tiny_model(folder, *, noise=0.0, seed=0, most_tokens=128):
    """A BERT whose layers change nothing, unless `noise` gives them weights. Returns the folder."""
    from safetensors.numpy import save_file
    from scipy.linalg import hadamard

    width, layers, chance = 128, 2 if noise else 1, np.random.default_rng(seed)
    words = [word for entry in MEANINGS for word in entry]
    rows = [0] * len(_SPECIAL) + [row for row, entry in enumerate(MEANINGS, 1) for _ in entry]
    meanings = hadamard(width).astype(float)
    meanings[0] = 0

    def random(*shape):
        return noise * chance.normal(size=shape)

    weights = {
        "embeddings.word_embeddings.weight": meanings[rows],
        "embeddings.position_embeddings.weight": 4 * random(512, width),
        "embeddings.token_type_embeddings.weight": random(2, width),
    }
    prefixes = [f"encoder.layer.{layer}." for layer in range(layers)]
    for name in (prefix + name for prefix in prefixes for name in _LINEAR):
        weights |= {f"{name}.weight": random(width, width), f"{name}.bias": random(width)}
    for name in ["embeddings.LayerNorm", *(prefix + name for prefix in prefixes for name in _NORMS)]:
        weights |= {f"{name}.weight": 1 + random(width), f"{name}.bias": random(width)}
    config = {"model_type": "bert", "num_hidden_layers": layers, "num_attention_heads": 2}
    write_json(folder / "config.json", config | {"max_position_embeddings": 512})
    write_json(folder / "modules.json", [module("Transformer", ""), module("Pooling", "1_Pooling")])
    write_json(folder / "1_Pooling/config.json", {"pooling_mode_mean_tokens": True})
    write_json(folder / "sentence_bert_config.json", {"max_seq_length": most_tokens})
    write_json(folder / "tokenizer.json", _tokenizer(words))
    save_file(
        {name: value.astype(np.float32) for name, value in weights.items()}, folder / "model.safetensors"
    )
    return folder


def _tokenizer(words):
    chinese = sorted((word for word in words if not word.isascii()), key=len, reverse=True)
    pattern = {"Regex": "|".join([*chinese, "[a-z0-9]+", "."])}
    split = {"type": "Split", "pattern": pattern, "behavior": "Isolated", "invert": False}
    vocabulary = {word: number for number, word in enumerate(_SPECIAL + words)}
    return {
        "version": "1.0",
        "added_tokens": [],
        "normalizer": {"type": "Lowercase"},
        "pre_tokenizer": {"type": "Sequence", "pretokenizers": [{"type": "WhitespaceSplit"}, split]},
        "post_processor": {"type": "BertProcessing", "cls": ["[CLS]", 1], "sep": ["[SEP]", 2]},
        "model": {"type": "WordLevel", "unk_token": "[UNK]", "vocab": vocabulary},
    }
