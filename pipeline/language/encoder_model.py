"""Turns a published BERT-style sentence encoder into an 8-bit ONNX model, with no need for torch.

The word table is most of the model. It is written as a file of its own, which every process maps into memory,
so a machine holds one copy of it.
"""

import json
from pathlib import Path
from typing import Any

import numpy as np
from ml_dtypes import bfloat16
from numpy.typing import NDArray
from onnx import NodeProto, TensorProto, helper, numpy_helper

_TYPES = {"F32": np.float32, "BF16": bfloat16}
_ONNX_RUNTIME = "com.microsoft"
_ROWS_AT_ONCE = 8192
_WEIGHT_LEVELS = 63
"""Seven bits, as eight overflow the sums of a processor that has AVX2 but not VNNI."""


def convert(weights: Path, config: Path, folder: Path) -> None:
    """Write `words.npy`, `scales.npy` and `layers.onnx` into a folder."""
    tensors = _read_safetensors(weights)
    words = tensors["embeddings.word_embeddings.weight"]
    table = np.lib.format.open_memmap(folder / "words.npy", "w+", np.int8, words.shape)
    scales = np.empty((len(words), 1), np.float32)
    for start in range(0, len(words), _ROWS_AT_ONCE):
        rows = slice(start, start + _ROWS_AT_ONCE)
        table[rows], scales[rows] = _quantise(words[rows], 127)
    table.flush()
    np.save(folder / "scales.npy", scales)
    (folder / "layers.onnx").write_bytes(_Graph(tensors, json.loads(config.read_bytes())).serialise())


def _read_safetensors(path: Path) -> dict[str, NDArray[Any]]:
    """The format is a JSON header's length, that header, and then the tensors' bytes."""
    data = np.memmap(path, np.uint8, "r")
    start = 8 + int(data[:8].view("<u8")[0])
    return {
        name: data[start:][slice(*one["data_offsets"])].view(_TYPES[one["dtype"]]).reshape(one["shape"])
        for name, one in json.loads(bytes(data[8:start])).items()
        if one.get("dtype") in _TYPES
    }


def _quantise(rows: NDArray[Any], levels: int) -> tuple[NDArray[np.int8], NDArray[np.float32]]:
    """Whole numbers, and a scale for each row."""
    rows = rows.astype(np.float32)
    scales = np.maximum(np.abs(rows).max(axis=1, keepdims=True), 1e-9) / levels
    return np.rint(rows / scales).astype(np.int8), scales


class _Graph:
    """The transformer's layers: from one sentence's word vectors to a vector for each of its tokens."""

    def __init__(self, tensors: dict[str, NDArray[Any]], config: dict[str, Any]) -> None:
        self._tensors, self._config = tensors, config
        self._nodes: list[NodeProto] = []
        self._constants: list[TensorProto] = []

    def serialise(self) -> bytes:
        hidden = self._normalise(self._node("Add", "words", self._positions()), "embeddings")
        for number in range(self._config["num_hidden_layers"]):
            hidden = self._layer(hidden, f"encoder.layer.{number}")
        shape: list[int | str] = [1, "tokens", self._config["hidden_size"]]
        source, result = (
            [helper.make_tensor_value_info(name, TensorProto.FLOAT, shape)] for name in ("words", hidden)
        )
        graph = helper.make_graph(self._nodes, "encoder", source, result, self._constants)
        opsets = [helper.make_opsetid("", 17), helper.make_opsetid(_ONNX_RUNTIME, 1)]
        return bytes(helper.make_model(graph, opset_imports=opsets, ir_version=8).SerializeToString())

    def _positions(self) -> str:
        first = 2 if "roberta" in self._config["model_type"] else 0  # RoBERTa counts from past its padding.
        table = self._floats("embeddings.position_embeddings.weight")[first:]
        table = table + self._floats("embeddings.token_type_embeddings.weight")[0]
        length = self._node("Shape", "words", start=1, end=2)
        return self._node("Slice", self._constant(table), self._constant(np.zeros(1, np.int64)), length)

    def _layer(self, hidden: str, name: str) -> str:
        parts = (self._dense(hidden, f"{name}.attention.self.{part}") for part in ("query", "key", "value"))
        heads = self._config["num_attention_heads"]
        attended = self._node("MultiHeadAttention", *parts, domain=_ONNX_RUNTIME, num_heads=heads)
        hidden = self._residual(hidden, attended, f"{name}.attention.output")
        widened = self._node("Gelu", self._dense(hidden, f"{name}.intermediate.dense"), domain=_ONNX_RUNTIME)
        return self._residual(hidden, widened, f"{name}.output")

    def _residual(self, hidden: str, update: str, name: str) -> str:
        return self._normalise(self._node("Add", hidden, self._dense(update, f"{name}.dense")), name)

    def _dense(self, source: str, name: str) -> str:
        weights, scales = _quantise(self._tensors[f"{name}.weight"], _WEIGHT_LEVELS)
        constants = self._constant(weights.T), self._constant(scales[:, 0])
        bias = self._constant(self._floats(f"{name}.bias"))
        return self._node("DynamicQuantizeMatMul", source, *constants, "", bias, domain=_ONNX_RUNTIME)

    def _normalise(self, source: str, name: str) -> str:
        terms = (self._constant(self._floats(f"{name}.LayerNorm.{part}")) for part in ("weight", "bias"))
        return self._node("LayerNormalization", source, *terms, epsilon=self._config["layer_norm_eps"])

    def _floats(self, name: str) -> NDArray[np.float32]:
        return self._tensors[name].astype(np.float32)

    def _constant(self, value: NDArray[Any]) -> str:
        name = f"constant_{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(np.ascontiguousarray(value), name))
        return name

    def _node(self, operator: str, *inputs: str, **attributes: Any) -> str:
        name = f"{operator}_{len(self._nodes)}"
        self._nodes.append(helper.make_node(operator, inputs, [name], **attributes))
        return name
