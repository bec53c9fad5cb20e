"""What a sentence-transformers model's own files say of its parts, its prompts and its tokenizer."""

import json
from dataclasses import dataclass
from typing import Any, NamedTuple

from wenmai.core.errors import ReadError
from wenmai.vectors.embeddings.model_files import ModelFiles

FAMILIES = ("bert", "camembert", "distilbert", "mpnet", "roberta", "xlm-roberta")
# These number a text's tokens from after the padding token's id.
_OFFSET_POSITIONS = ("camembert", "mpnet", "roberta", "xlm-roberta")
# For a model that states no limit of its own, or a very high one: attention's cost is quadratic.
_MOST_TOKENS = 512
# Each mode, by its key in older files, in the order in which they are joined.
_POOLING = {
    "pooling_mode_cls_token": "cls",
    "pooling_mode_max_tokens": "max",
    "pooling_mode_mean_tokens": "mean",
    "pooling_mode_mean_sqrt_len_tokens": "mean_sqrt_len_tokens",
    "pooling_mode_weightedmean_tokens": "weightedmean",
    "pooling_mode_lasttoken": "lasttoken",
}


class Step(NamedTuple):
    """A Dense or Normalize module, after the pooling."""

    kind: str
    folder: str
    config: dict[str, Any]


@dataclass(frozen=True)
class ModelConfig:
    name: str
    folder: str
    family: str
    layers: int
    heads: int
    activation: str
    epsilon: float
    first_position: int
    most_tokens: int
    pooling: list[str]
    pools_prompt: bool
    steps: list[Step]
    kept_dimensions: int | None
    query_prompt: str
    document_prompt: str
    # A tokenizer.json.
    tokenizer: str


def unsupported(name: str, part: str) -> ReadError:
    return ReadError(name, "vectors.model_unsupported", part=part)


def read_config(files: ModelFiles) -> ModelConfig:
    """Without modules.json it is a plain encoder, which sentence-transformers gives mean pooling."""
    modules = [(_kind(files, module["type"]), module["path"]) for module in files.json("modules.json")]
    kinds = [kind for kind, _ in modules]
    if modules and (kinds[:2] != ["Transformer", "Pooling"] or set(kinds[2:]) - {"Dense", "Normalize"}):
        raise unsupported(files.name, " + ".join(kinds))
    folder = modules[0][1] if modules else ""
    encoder = files.json(folder, "config.json", needed=True)
    family = _family(files, encoder)
    # The oldest models name this file after their family.
    wrappers = (files.json(folder, f"sentence_{kind}_config.json") for kind in ("bert", family) if modules)
    wrapper: dict[str, Any] = next(filter(None, wrappers), {})
    whole = files.json("config_sentence_transformers.json") if modules else {}
    pooling = files.json(modules[1][1], "config.json", needed=True) if modules else {}
    tokens = files.json(folder, "tokenizer_config.json")
    first_position = encoder.get("pad_token_id", 1) + 1 if family in _OFFSET_POSITIONS else 0
    stated_tokens = wrapper.get("max_seq_length") or tokens.get("model_max_length") or _MOST_TOKENS
    return ModelConfig(
        name=files.name,
        folder=folder,
        family=family,
        layers=encoder.get("n_layers") or encoder["num_hidden_layers"],
        heads=encoder.get("n_heads") or encoder["num_attention_heads"],
        activation=encoder.get("hidden_act") or encoder.get("activation", "gelu"),
        epsilon=float(encoder.get("layer_norm_eps", 1e-12)),
        first_position=first_position,
        most_tokens=int(
            min(stated_tokens, encoder["max_position_embeddings"] - first_position, _MOST_TOKENS)
        ),
        pooling=_pooling_modes(files, pooling),
        pools_prompt=pooling.get("include_prompt", True),
        steps=[
            Step(kind, path, files.json(path, "config.json", needed=True) if kind == "Dense" else {})
            for kind, path in modules[2:]
        ],
        kept_dimensions=whole.get("truncate_dim"),
        query_prompt=_prompt(whole, "query"),
        document_prompt=_prompt(whole, "document", "passage", "corpus"),
        tokenizer=_tokenizer(files, folder, tokens, lower=wrapper.get("do_lower_case", False)),
    )


def _kind(files: ModelFiles, module: str) -> str:
    if not module.startswith("sentence_transformers."):
        raise ReadError(files.name, "vectors.model_has_code")
    return module.rpartition(".")[2]


def _family(files: ModelFiles, encoder: dict[str, Any]) -> str:
    if "AutoModel" in encoder.get("auto_map", ()):
        raise ReadError(files.name, "vectors.model_has_code")
    if (family := encoder.get("model_type")) not in FAMILIES:
        raise unsupported(files.name, f"model_type={family}")
    for key, usual in (("position_embedding_type", "absolute"), ("is_decoder", False)):
        if encoder.get(key, usual) != usual:
            raise unsupported(files.name, f"{key}={encoder[key]}")
    return str(family)


def _pooling_modes(files: ModelFiles, pooling: dict[str, Any]) -> list[str]:
    modes = pooling.get("pooling_mode") or [mode for key, mode in _POOLING.items() if pooling.get(key)]
    modes = [modes] if isinstance(modes, str) else modes or ["mean"]
    if set(modes) - set(_POOLING.values()):
        raise unsupported(files.name, f"pooling_mode={'+'.join(modes)}")
    return list(modes)


def _prompt(whole: dict[str, Any], *names: str) -> str:
    prompts = whole.get("prompts") or {}
    return next(filter(None, map(prompts.get, [*names, whole.get("default_prompt_name")])), "")


def _tokenizer(files: ModelFiles, folder: str, config: dict[str, Any], lower: bool) -> str:
    tokenizer = files.json(folder, "tokenizer.json") or _word_pieces(files, folder, config)
    if lower:
        steps = filter(None, [{"type": "Lowercase"}, tokenizer.get("normalizer")])
        tokenizer["normalizer"] = {"type": "Sequence", "normalizers": list(steps)}
    return json.dumps(tokenizer | {"padding": None, "truncation": None}, ensure_ascii=False)


def _word_pieces(files: ModelFiles, folder: str, config: dict[str, Any]) -> dict[str, Any]:
    """BERT's tokenizer, for an older model that has only its vocab.txt."""
    path = files.find(folder, "vocab.txt") or files.need(folder, "tokenizer.json")
    kind = config.get("tokenizer_class") or "BertTokenizer"
    if not kind.startswith(("BertTokenizer", "DistilBertTokenizer")):
        raise unsupported(files.name, kind)
    pieces = path.read_text(encoding="utf-8").removesuffix("\n").split("\n")
    ids = {piece: number for number, piece in enumerate(pieces)}
    flags = dict.fromkeys(("single_word", "lstrip", "rstrip", "normalized"), False)
    specials = [piece for piece in ("[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]") if piece in ids]
    return {
        "version": "1.0",
        "added_tokens": [
            {"id": ids[piece], "content": piece, "special": True, **flags} for piece in specials
        ],
        "normalizer": {
            "type": "BertNormalizer",
            "clean_text": True,
            "handle_chinese_chars": config.get("tokenize_chinese_chars", True),
            "strip_accents": config.get("strip_accents"),
            "lowercase": config.get("do_lower_case", True),
        },
        "pre_tokenizer": {"type": "BertPreTokenizer"},
        "post_processor": {
            "type": "BertProcessing",
            "cls": ["[CLS]", ids["[CLS]"]],
            "sep": ["[SEP]", ids["[SEP]"]],
        },
        "model": {
            "type": "WordPiece",
            "unk_token": "[UNK]",
            "continuing_subword_prefix": "##",
            "max_input_chars_per_word": 100,
            "vocab": ids,
        },
    }
