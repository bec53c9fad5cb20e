"""From a model's own files to the parts that an `Encoder` runs. This happens once for each model."""

import hashlib
import json
from collections.abc import Callable
from dataclasses import astuple, replace

import numpy as np

from wenmai.core.errors import ReadError, WenmaiError
from wenmai.core.extras import needing_extra
from wenmai.core.messages import Message
from wenmai.vectors.embeddings.encoder import Encoder, Parts
from wenmai.vectors.embeddings.model_cache import RECIPE, Description
from wenmai.vectors.embeddings.model_config import read_config
from wenmai.vectors.embeddings.model_files import HubFiles, ModelFiles, first_line

with needing_extra("semantic", Message("vectors.sentence_model")):
    import huggingface_hub  # noqa: F401

    from wenmai.vectors.embeddings.encoder_graph import build_graph
    from wenmai.vectors.embeddings.tokenizer import read_vocabulary
    from wenmai.vectors.embeddings.weights import Weights


class _CallbackFailed(BaseException):
    """Carries the caller's own error, such as a cancellation, past the handlers of the model's errors."""


def prepare(
    name: str, on_hub: bool, download: bool, report: Callable[[float], None]
) -> tuple[ModelFiles, Description, Parts, Encoder]:
    def tell(share: float) -> None:
        try:
            report(share)
        except Exception as error:
            raise _CallbackFailed(error) from None

    try:
        files = HubFiles(name, download, tell) if on_hub else ModelFiles(name)
        return files, *_prepare(files)
    except _CallbackFailed as failure:
        raise failure.args[0] from None
    except WenmaiError:
        raise
    except Exception as error:  # a damaged file can fail anywhere, and the libraries' errors share no base
        reason = f"{type(error).__name__}: {first_line(error)}"
        raise ReadError(name, "vectors.model_not_loaded", reason=reason) from None


def _prepare(files: ModelFiles) -> tuple[Description, Parts, Encoder]:
    config = read_config(files)
    weights = Weights(files, config.folder)
    step_weights = [Weights(files, step.folder) if step.kind == "Dense" else None for step in config.steps]
    words = weights["embeddings.word_embeddings.weight"].astype(np.float16)
    if len(json.loads(config.tokenizer)["model"]["vocab"]) > len(words):
        raise ReadError(config.name, "vectors.model_weight_missing", weight=f"word_embeddings[{len(words)}:]")
    parts = Parts(build_graph(config, weights, step_weights), words, read_vocabulary(config.tokenizer))
    encoder, most = Encoder(parts), config.most_tokens
    prompts = (config.document_prompt, config.query_prompt)
    prompted = [len(encoder.tokenizer.ids(prompt, most)) for prompt in prompts]
    if max(prompted) >= most:
        raise ValueError(f"max_seq_length={most}")
    # A prompt's own count has the token that ends a text, which is pooled.
    unpooled = [0 if config.pools_prompt or not p else n - 1 for p, n in zip(prompts, prompted, strict=True)]
    # Of the weights and settings alone, so that a copy of the model elsewhere is the same model.
    digest = hashlib.sha256(json.dumps([RECIPE, *astuple(replace(config, name=""))]).encode())
    for file, path in sorted(files.asked.items()):
        if file.endswith((".safetensors", ".bin")) and path.is_file():
            with path.open("rb") as stream:
                digest.update(hashlib.file_digest(stream, "sha256").digest())
    dimensions = encoder.vectors([encoder.tokenizer.ids("a", most)], 0, 1).shape[1]
    room = most - max(prompted)
    return Description(digest.hexdigest()[:32], dimensions, most, room, prompts, unpooled), parts, encoder
