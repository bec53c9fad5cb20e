"""A sentence model's vectors, against a plain definition in NumPy."""

import json
import pickle
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from safetensors.numpy import load_file, save_file
from scipy.special import erf, softmax
from tiny_models import MEANINGS, module, write_json, write_tiny_model
from tokenizers import Tokenizer, Truncation

from wenmai import Analyzer
from wenmai.runtime.parallel import map_in_order
from wenmai.vectors.embeddings import load_model, load_sentence_model
from wenmai.vectors.embeddings.tokenizer import ModelTokenizer, read_vocabulary

WORDS = [word for entry in MEANINGS for word in entry]
TEXTS = [" ".join(np.random.default_rng(size).choice(WORDS, size)) for size in (*range(40), 90, 126)]


@pytest.fixture
def folder(tmp_path):
    return write_tiny_model(tmp_path / "model", noise=0.1)


def encode(folder, texts=TEXTS, **options):
    return load_sentence_model(folder, download=False).encode(texts, **options)


def plain_tokens(folder, texts, bias=lambda head, size: 0):
    """BERT as its paper has it, in 64-bit floats."""
    weights = {name: value.astype(float) for name, value in load_file(folder / "model.safetensors").items()}
    tokenizer = Tokenizer.from_file(folder / "tokenizer.json").compile()

    def linear(x, name):
        return x @ weights[f"{name}.weight"].T + weights[f"{name}.bias"]

    def norm(x, name):
        x = (x - x.mean(axis=1, keepdims=True)) / x.std(axis=1, keepdims=True)
        return x * weights[f"{name}.LayerNorm.weight"] + weights[f"{name}.LayerNorm.bias"]

    words, places, types = (
        weights[f"embeddings.{kind}_embeddings.weight"] for kind in ("word", "position", "token_type")
    )
    for text in texts:
        ids = list(tokenizer.encode(text).ids)
        x = norm(words[ids] + places[: len(ids)] + types[0], "embeddings")
        for at in ("encoder.layer.0", "encoder.layer.1"):
            parts = (np.hsplit(linear(x, f"{at}.attention.self.{n}"), 2) for n in ("query", "key", "value"))
            heads = [
                softmax(q @ k.T / 8 + bias(head, len(x)), axis=1) @ v
                for head, q, k, v in zip((0, 1), *parts, strict=True)
            ]
            x = norm(x + linear(np.hstack(heads), f"{at}.attention.output.dense"), f"{at}.attention.output")
            wide = linear(x, f"{at}.intermediate.dense")
            x = norm(x + linear(wide * (1 + erf(wide / 2**0.5)) / 2, f"{at}.output.dense"), f"{at}.output")
        yield x


def assert_same_directions(found, expected):
    expected = np.array(expected) / np.linalg.norm(expected, axis=1, keepdims=True)
    assert found.dtype == np.float32
    assert (found * expected).sum(axis=1) == pytest.approx(1, abs=0.003)


POOLING = {
    "cls": lambda x: x[0],
    "max": lambda x: x.max(axis=0),
    "mean": lambda x: x.mean(axis=0),
    "mean_sqrt_len_tokens": lambda x: x.sum(axis=0) / len(x) ** 0.5,
    "weightedmean": lambda x: np.average(x, axis=0, weights=np.arange(len(x)) + 1),
    "lasttoken": lambda x: x[-1],
}


@pytest.mark.parametrize("modes", [["mean"], ["cls"], ["weightedmean"], list(POOLING)])
def test_vectors_are_those_of_the_plain_definition(folder, modes):
    write_json(folder / "1_Pooling/config.json", {"pooling_mode": modes})
    expected = [np.hstack([POOLING[mode](x) for mode in modes]) for x in plain_tokens(folder, TEXTS)]
    assert_same_directions(encode(folder), expected)


def test_normalize_and_dense_follow_in_their_order(folder):
    steps = [("Transformer", ""), ("Pooling", "1_Pooling"), ("Normalize", "2"), ("Dense", "3")]
    write_json(folder / "modules.json", [module(*step) for step in steps])
    write_json(folder / "3/config.json", {"activation_function": "torch.nn.modules.activation.Tanh"})
    weight = np.random.default_rng(0).normal(size=(16, 128)).astype(np.float32)
    save_file(
        {"linear.weight": weight, "linear.bias": np.ones(16, np.float32)}, folder / "3/model.safetensors"
    )
    means = [x.mean(axis=0) for x in plain_tokens(folder, TEXTS)]
    assert_same_directions(encode(folder), [np.tanh(weight @ x / np.linalg.norm(x) + 1) for x in means])


@pytest.mark.parametrize("pooled", [True, False])
def test_queries_and_documents_get_their_own_prompts(folder, pooled):
    prompts = {"query": "owl cat ", "passage": "tea "}
    write_json(folder / "config_sentence_transformers.json", {"prompts": prompts})
    write_json(folder / "1_Pooling/config.json", {"pooling_mode": "mean", "include_prompt": pooled})
    assert load_sentence_model(folder, download=False).room == 124
    for prompt, skipped in zip(prompts.values(), (3, 2), strict=True):
        tokens = plain_tokens(folder, [prompt + text for text in TEXTS[:9]])
        expected = [x[0 if pooled else skipped :].mean(axis=0) for x in tokens]
        assert_same_directions(encode(folder, TEXTS[:9], query=skipped == 3), expected)


def renamed(folder, names):
    weights = load_file(folder / "model.safetensors")
    for old, new in names.items():
        weights = {name.replace(old, new): value for name, value in weights.items()}
    return weights


def save_as(folder, weights, family):
    """For a family whose first position is 2."""
    name = "embeddings.position_embeddings.weight"
    save_file(weights | {name: np.roll(weights[name], 2, axis=0)}, folder / "model.safetensors")
    config = json.loads((folder / "config.json").read_bytes())
    write_json(folder / "config.json", config | {"model_type": family, "pad_token_id": 1})


def test_distilbert_is_bert_under_other_names(folder):
    expected = [x.mean(axis=0) for x in plain_tokens(folder, TEXTS)]
    names = {
        "encoder": "distilbert.transformer",
        "self.query": "q_lin",
        "self.key": "k_lin",
        "self.value": "v_lin",
        "attention.output.dense": "attention.out_lin",
        "attention.output.LayerNorm": "sa_layer_norm",
        "intermediate.dense": "ffn.lin1",
        "output.dense": "ffn.lin2",
        "output.LayerNorm": "output_layer_norm",
    }
    weights = renamed(folder, names)
    types = weights.pop("embeddings.token_type_embeddings.weight")
    weights["embeddings.position_embeddings.weight"] += types[0]
    save_file(weights, folder / "model.safetensors")
    config = {"model_type": "distilbert", "n_layers": 2, "n_heads": 2, "max_position_embeddings": 512}
    write_json(folder / "config.json", config)
    assert_same_directions(encode(folder), expected)


def test_mpnet_adds_a_score_for_each_distance(folder):
    table = 3 * np.random.default_rng(0).normal(size=(32, 2)).astype(np.float32)
    starts = [*range(9), 12, 16, 23, 32, 46, 64, 91]

    def bias(head, size):
        ahead = np.subtract.outer(range(size), range(size)).T
        return table[np.searchsorted(starts, abs(ahead), "right") - 1 + 16 * (ahead > 0), head]

    expected = [x.mean(axis=0) for x in plain_tokens(folder, TEXTS, bias)]
    names = {f"self.{name}": f"attn.{name[0]}" for name in ("query", "key", "value")}
    names |= {"attention.output.dense": "attention.attn.o", "attention.output.Layer": "attention.Layer"}
    weights = renamed(folder, names) | {"encoder.relative_attention_bias.weight": table}
    save_as(folder, weights, "mpnet")
    assert_same_directions(encode(folder), expected)


def test_xlm_r_counts_positions_from_after_its_padding(folder):
    expected = encode(folder)
    save_as(folder, renamed(folder, {}), "xlm-roberta")
    assert (encode(folder) == expected).all()


def test_a_vector_depends_on_its_text_alone(folder):
    together = encode(folder)
    for threads in (1, 3):
        model = load_sentence_model(folder, download=False, threads=threads)
        assert (model.encode(TEXTS[::-1] * 2) == np.vstack([together[::-1]] * 2)).all()
    assert (np.vstack([model.encode([text]) for text in TEXTS]) == together).all()


def test_workers_give_the_same_bits(folder, monkeypatch, tmp_path):
    model = load_sentence_model(folder, download=False)
    together = model.encode(TEXTS)
    assert len(pickle.dumps(model)) < 1000
    halves = map_in_order(model.encode, [TEXTS[:30], TEXTS[30:]], jobs=2, weight=lambda _: 10**6, slow=True)
    assert (np.vstack(list(halves)) == together).all()
    monkeypatch.setenv("WENMAI_CACHE", str(tmp_path / "another-machine"))
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        assert (pool.submit(model.encode, TEXTS).result() == together).all()


def test_odd_texts_have_vectors_too(folder):
    assert encode(folder, []).shape == (0, 128)
    vectors = encode(folder, ["", "\ud800\0", "owl " * 126, "owl " * 126 + "tea " * 5000])
    assert np.linalg.norm(vectors, axis=1) == pytest.approx(1)
    assert (vectors[2] == vectors[3]).all()


def test_a_long_text_is_pooled_and_not_cut_off(tmp_path):
    model = load_model(write_tiny_model(tmp_path, most_tokens=10))
    vectors = model.embed(["owl " * 24 + "tea " * 8, "…", "茶"], Analyzer())
    expected = [(3 / 10**0.5, 1 / 10**0.5), (0, 0), (0, 1)]
    assert vectors @ model.encode(["owl", "tea"]).T == pytest.approx(np.array(expected), abs=0.06)


def unigram():
    chance = np.random.default_rng(0)
    drawn = {"".join(chance.choice(list("▁ab湿地f<"), size)) for size in chance.integers(1, 5, 400)}
    specials = ["<s>", "</s>", "<unk>", "<mask>"]
    entries = [[piece, -1 - 9 * chance.random()] for piece in sorted(drawn)]
    vocabulary = [*([piece, 0.0] for piece in specials[:3]), *entries, ["<mask>", 0.0]]
    flags = dict.fromkeys(("single_word", "lstrip", "rstrip", "normalized"), False) | {"special": True}
    ids = (0, 1, 2, len(vocabulary) - 1)
    return {
        "version": "1.0",
        "added_tokens": [
            {"id": n, "content": piece, **flags} for n, piece in zip(ids, specials, strict=True)
        ],
        "normalizer": {"type": "NFKC"},
        "pre_tokenizer": {"type": "Metaspace", "replacement": "▁", "add_prefix_space": True},
        "post_processor": {"type": "BertProcessing", "cls": ["<s>", 0], "sep": ["</s>", 1]},
        "model": {"type": "Unigram", "unk_id": 2, "vocab": vocabulary},
    }


UNIGRAM = json.dumps(unigram())
VOCABULARY, WHOLE = read_vocabulary(UNIGRAM), Tokenizer.from_str(UNIGRAM).compile()


@settings(max_examples=150)
@given(st.lists(st.sampled_from([*"ab ａ湿地ﬀ鸟\0\n▁", "<mask>", "＜s＞", "<0x61>", "<unk>"]), max_size=25))
def test_a_tokenizer_made_for_one_text_gives_the_same_tokens(parts):
    text = "".join(parts)
    assert ModelTokenizer(VOCABULARY).ids(text, 16) == list(WHOLE.encode(text, truncation=Truncation(16)).ids)
    assert ModelTokenizer(VOCABULARY).count(text) == len(WHOLE.encode(text).ids) - 2


def test_one_query_does_not_need_the_whole_vocabulary():
    tokenizer = ModelTokenizer(VOCABULARY._replace(whole=b""))
    assert tokenizer.ids("ab 湿地", 16) == list(WHOLE.encode("ab 湿地").ids)
