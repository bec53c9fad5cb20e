"""A BERT-like encoder and its pooling as one ONNX graph, with 8-bit matrix products.

The texts' tokens lie end to end, without padding. Each token is quantised on a scale of its own, and
attention and pooling take one text at a time, so no text can change another's vector by a single bit.

Inputs: `words` (each token's row of the word table), `positions`, `lengths` (of the texts, in tokens) and
`unpooled` (how many tokens at the start of each text the pooling leaves out). Output: a row for each text.
"""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import count
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from onnx import GraphProto, NodeProto, TensorProto, helper, numpy_helper

from wenmai.vectors.embeddings.model_config import ModelConfig, Step, unsupported
from wenmai.vectors.embeddings.weights import Weights

_FUSED = "com.microsoft"
# Seven bits: a processor without VNNI adds two products in 16 bits, and eight would overflow there.
_LARGEST_WEIGHT = 63
_END = np.iinfo(np.int64).max
_ACTIVATIONS: dict[str, tuple[str, dict[str, Any]]] = {
    "gelu": ("Gelu", {}),
    "gelu_new": ("Gelu", {"approximate": "tanh"}),
    "gelu_pytorch_tanh": ("Gelu", {"approximate": "tanh"}),
    "identity": ("Identity", {}),
    "relu": ("Relu", {}),
    "sigmoid": ("Sigmoid", {}),
    "tanh": ("Tanh", {}),
}


class _LayerNames(NamedTuple):
    layer: str = "encoder.layer.{}"
    qkv: tuple[str, ...] = (".attention.self.query", ".attention.self.key", ".attention.self.value")
    attended: str = ".attention.output.dense"
    attended_norm: str = ".attention.output.LayerNorm"
    widen: str = ".intermediate.dense"
    narrow: str = ".output.dense"
    norm: str = ".output.LayerNorm"


_NAMES = {
    "mpnet": _LayerNames(
        qkv=(".attention.attn.q", ".attention.attn.k", ".attention.attn.v"),
        attended=".attention.attn.o",
        attended_norm=".attention.LayerNorm",
    ),
    "distilbert": _LayerNames(
        "transformer.layer.{}",
        (".attention.q_lin", ".attention.k_lin", ".attention.v_lin"),
        ".attention.out_lin",
        ".sa_layer_norm",
        ".ffn.lin1",
        ".ffn.lin2",
        ".output_layer_norm",
    ),
}


class _Graph:
    """Nodes under construction. A value is its name, and any other input becomes a constant."""

    def __init__(self, numbers: Iterator[int]) -> None:
        self._numbers = numbers
        self._nodes: list[NodeProto] = []
        self._constants: list[TensorProto] = []

    def constant(self, value: ArrayLike) -> str:
        self._constants.append(numpy_helper.from_array(np.asarray(value), name := self._new_name()))
        return name

    def op(self, kind: str, *inputs: ArrayLike, **attributes: Any) -> str:
        names = [value if isinstance(value, str) else self.constant(value) for value in inputs]
        self._nodes.append(helper.make_node(kind, names, [name := self._new_name()], **attributes))
        return name

    def for_each_text(self, tokens: str, step: Callable[["_Graph", str], str]) -> str:
        """The rows that `step` makes of each text's tokens, joined."""
        inner, text = _Graph(self._numbers), self._new_name()
        body = inner.finish([helper.make_tensor_value_info(text, TensorProto.FLOAT, None)], step(inner, text))
        results = self.op("SequenceMap", self.op("SplitToSequence", tokens, "lengths"), body=body)
        return self.op("ConcatFromSequence", results, axis=0)

    def finish(self, inputs: list[Any], output: str) -> GraphProto:
        outputs = [helper.make_tensor_value_info(output, TensorProto.FLOAT, None)]
        return helper.make_graph(self._nodes, self._new_name(), inputs, outputs, self._constants)

    def _new_name(self) -> str:
        return f"v{next(self._numbers)}"


def build_graph(config: ModelConfig, weights: Weights, step_weights: list[Weights | None]) -> bytes:
    """`step_weights` has those of each of the config's steps that has any."""
    graph = _Graph(count())
    tokens = _Encoder(graph, config, weights).tokens()
    vectors = graph.for_each_text(tokens, partial(_text_vector, config, step_weights))
    inputs = [
        helper.make_tensor_value_info("words", TensorProto.FLOAT16, ["tokens", "width"]),
        helper.make_tensor_value_info("positions", TensorProto.INT64, ["tokens"]),
        helper.make_tensor_value_info("lengths", TensorProto.INT64, ["texts"]),
        helper.make_tensor_value_info("unpooled", TensorProto.INT64, [1]),
    ]
    opsets = [helper.make_opsetid("", 21), helper.make_opsetid(_FUSED, 1)]
    model = helper.make_model(graph.finish(inputs, vectors), opset_imports=opsets, ir_version=10)
    return bytes(model.SerializeToString())


class _Encoder:
    def __init__(self, graph: _Graph, config: ModelConfig, weights: Weights) -> None:
        self._graph, self._op, self._config, self._weights = graph, graph.op, config, weights
        self._zero_points = self._op("Expand", np.uint8(128), self._op("Shape", "positions"))
        self._distance_bias = None
        if config.family == "mpnet":
            table = weights["encoder.relative_attention_bias.weight"]
            self._distance_bias = graph.constant(_distance_bias(table, config.most_tokens))

    def tokens(self) -> str:
        config, op = self._config, self._op
        places = self._weights["embeddings.position_embeddings.weight"][config.first_position :]
        if (types := "embeddings.token_type_embeddings.weight") in self._weights:
            places = places + self._weights[types][0]
        words = op("Cast", "words", to=TensorProto.FLOAT)
        hidden = self._norm(
            words, op("Gather", places[: config.most_tokens], "positions"), "embeddings.LayerNorm"
        )
        names = _NAMES.get(config.family, _LayerNames())
        for layer in map(names.layer.format, range(config.layers)):
            qkv = self._linear(hidden, *(layer + name for name in names.qkv))
            attended = self._linear(self._graph.for_each_text(qkv, self._attention), layer + names.attended)
            hidden = self._norm(attended, hidden, layer + names.attended_norm)
            wide = _activate(
                self._graph, config, config.activation, self._linear(hidden, layer + names.widen)
            )
            hidden = self._norm(self._linear(wide, layer + names.narrow), hidden, layer + names.norm)
        return hidden

    def _linear(self, rows: str, *names: str) -> str:
        op = self._op
        weight = np.concatenate([self._weights[f"{name}.weight"] for name in names])
        bias = np.concatenate([self._weights[f"{name}.bias"] for name in names])
        steps = np.maximum(np.abs(weight).max(axis=1), 1e-12) / np.float32(_LARGEST_WEIGHT)
        whole = np.rint(weight / steps[:, None]).astype(np.int8).T
        largest = op(
            "Max", op("ReduceMax", rows, [1]), op("Neg", op("ReduceMin", rows, [1])), np.float32(1e-12)
        )
        scales = op("Mul", largest, np.float32(1 / 127))
        small = op("QuantizeLinear", rows, op("Squeeze", scales, [1]), self._zero_points, axis=0)
        product = op("MatMulIntegerToFloat", small, whole, np.float32(1), steps, np.uint8(128), domain=_FUSED)
        return op("Add", op("Mul", product, scales), bias)

    def _norm(self, rows: str, residual: str, name: str) -> str:
        gain, bias = self._weights[f"{name}.weight"], self._weights[f"{name}.bias"]
        epsilon = self._config.epsilon
        return self._op("LayerNormalization", self._op("Add", rows, residual), gain, bias, epsilon=epsilon)

    def _attention(self, graph: _Graph, qkv: str) -> str:
        op = graph.op
        width = len(self._weights["embeddings.LayerNorm.bias"])
        text = op("Unsqueeze", qkv, [0])
        inputs = [op("Slice", text, [part * width], [(part + 1) * width], [2]) for part in range(3)]
        if self._distance_bias:
            square = op("Expand", op("Shape", qkv, end=1), [2])
            inputs += ["", "", op("Slice", self._distance_bias, [0, 0], square, [2, 3])]
        return op(
            "Squeeze", op("MultiHeadAttention", *inputs, num_heads=self._config.heads, domain=_FUSED), [0]
        )


def _distance_bias(table: NDArray[np.float32], tokens: int) -> NDArray[np.float32]:
    """MPNet's addition to each head's scores: 16 buckets a side, exact up to 8 tokens, then logarithmic."""
    ahead = np.arange(tokens) - np.arange(tokens)[:, None]
    distance = np.abs(ahead)
    far = np.minimum(8 + (2 * np.log2(np.maximum(distance, 8) / 8)).astype(int), 15)
    buckets = np.where(distance < 8, distance, far) + 16 * (ahead > 0)
    return np.asarray(table[buckets]).transpose(2, 0, 1)[None]


def _activate(graph: _Graph, config: ModelConfig, name: str, rows: str) -> str:
    if (known := _ACTIVATIONS.get(name.rpartition(".")[2].lower())) is None:
        raise unsupported(config.name, name)
    return graph.op(known[0], rows, **known[1])


def _text_vector(config: ModelConfig, step_weights: list[Weights | None], graph: _Graph, tokens: str) -> str:
    vector = graph.op("Concat", *(_pool(graph, mode, tokens) for mode in config.pooling), axis=1)
    for step, weights in zip(config.steps, step_weights, strict=True):
        if weights is None:
            vector = graph.op("LpNormalization", vector)
        else:
            vector = _dense(graph, config, step, weights, vector)
    return graph.op("Slice", vector, [0], [config.kept_dimensions or _END], [1])


def _pool(graph: _Graph, mode: str, tokens: str) -> str:
    op = graph.op
    pooled = op("Slice", tokens, "unpooled", [_END], [0])
    if mode in ("cls", "lasttoken"):
        return op("Gather", pooled, [0 if mode == "cls" else -1])
    if mode in ("max", "mean"):
        return op("ReduceMax" if mode == "max" else "ReduceMean", pooled, [0])
    ones = op("Expand", np.ones((1, 1), np.float32), op("Concat", op("Shape", tokens, end=1), [1], axis=0))
    shares = op("Slice", op("CumSum", ones, 0) if mode == "weightedmean" else ones, "unpooled", [_END], [0])
    total = op("ReduceSum", shares)
    divisor = total if mode == "weightedmean" else op("Sqrt", total)
    return op("Div", op("ReduceSum", op("Mul", pooled, shares), [0]), divisor)


def _dense(graph: _Graph, config: ModelConfig, step: Step, weights: Weights, vector: str) -> str:
    if (source := step.config.get("module_input_name", "sentence_embedding")) != "sentence_embedding":
        raise unsupported(config.name, f"Dense({source})")
    result = graph.op("MatMul", vector, weights["linear.weight"].T)
    if step.config.get("bias", True):
        result = graph.op("Add", result, weights["linear.bias"])
    result = _activate(graph, config, step.config.get("activation_function", "tanh"), result)
    if not step.config.get("use_residual"):
        return result
    if "residual.weight" in weights:
        vector = graph.op("MatMul", vector, weights["residual.weight"].T)
    return graph.op("Add", result, vector)
