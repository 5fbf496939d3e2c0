"""Shapes and MACs of the ONNX operators that vision models are made of.

Most files give only the shapes of their inputs and outputs. After an operator that is not here, or
whose shape is computed at run time, the answer is None.
"""

import math
from collections.abc import Callable, Sequence
from itertools import zip_longest
from typing import NamedTuple

from edgeimg.models.formats.window import MAX_RANK

Dims = tuple[int, ...]

WEIGHTS_INPUT = {
    **dict.fromkeys(("Conv", "ConvInteger", "ConvTranspose", "FusedConv"), 1),
    **dict.fromkeys(("Gemm", "MatMul", "MatMulInteger"), 1),
    **dict.fromkeys(("QLinearConv", "QLinearMatMul", "QGemm"), 3),
}


class Node(NamedTuple):
    name: str
    input_dims: Sequence[Dims | None]
    input_values: Sequence[tuple[float, ...] | None]
    attributes: dict[str, list[int]]
    auto_pad: str

    def dims(self, position: int) -> Dims:
        if (found := self.input_dims[position]) is None:
            raise LookupError("the input's shape is not known")
        return found

    def attribute(self, name: str, default: int) -> int:
        return next(iter(self.attributes.get(name, ())), default)

    def integers(self, attribute: str, position: int) -> list[int]:
        """A list that early operator sets have as an attribute, and later ones as an input."""
        if attribute in self.attributes or position >= len(self.input_values):
            return self.attributes.get(attribute, [])[: 2 * MAX_RANK]
        if (values := self.input_values[position]) is None:
            raise LookupError("the input is computed at run time")
        return [int(value) for value in values]


# What a rule raises on a node whose inputs and attributes are unknown or contradict each other.
_NO_ANSWER = (LookupError, ValueError, ArithmeticError)


def output_dims(node: Node) -> Dims | None:
    try:
        dims = _RULES[node.name](node)
    except _NO_ANSWER:
        return None
    return dims if len(dims) <= MAX_RANK and all(0 <= size < 2**63 for size in dims) else None


def macs(node: Node, output: Dims | None) -> int | None:
    try:
        data, weights = node.dims(0), node.dims(WEIGHTS_INPUT[node.name])
        if node.name == "ConvTranspose":
            return math.prod(data) * math.prod(weights[1:])
        if output is None:
            return None
        if "Conv" in node.name:
            return math.prod(output) * math.prod(weights[1:])
        return math.prod(output) * data[0 if node.attribute("transA", 0) else -1]
    except _NO_ANSWER:
        return None


def _slide(node: Node, kernel: Sequence[int]) -> Dims:
    sizes = node.dims(0)[2:]
    ones, zeros = [1] * len(sizes), [0] * 2 * len(sizes)
    strides, dilations = (node.attributes.get(name, ones) for name in ("strides", "dilations"))
    pads = node.attributes.get("pads", zeros)
    result = []
    for axis, size in enumerate(sizes):
        if node.auto_pad.startswith("SAME"):
            room = size - 1
        else:
            span = (kernel[axis] - 1) * dilations[axis] + 1
            room = size + pads[axis] + pads[axis + len(sizes)] - span
            room += (strides[axis] - 1) * node.attribute("ceil_mode", 0)
        result.append(room // strides[axis] + 1)
    return tuple(result)


def _convolution(node: Node) -> Dims:
    weights = node.dims(WEIGHTS_INPUT[node.name])
    return (node.dims(0)[0], weights[0], *_slide(node, weights[2:]))


def _pool(node: Node) -> Dims:
    if "Global" in node.name:
        return (*node.dims(0)[:2], *(1 for _ in node.dims(0)[2:]))
    return (*node.dims(0)[:2], *_slide(node, node.attributes["kernel_shape"]))


def _broadcast(*shapes: Dims) -> Dims:
    return tuple(map(max, zip_longest(*map(reversed, shapes), fillvalue=1)))[::-1]


def _matrix_product(node: Node) -> Dims:
    left, right = node.dims(0), node.dims(WEIGHTS_INPUT[node.name])
    rows = left[-1:] if node.attribute("transA", 0) else left[-2:-1]
    columns = right[-2 if node.attribute("transB", 0) else -1]
    return (*_broadcast(left[:-2], right[:-2]), *rows, columns)


def _reshape(node: Node) -> Dims:
    old = node.dims(0)
    new = [size or old[axis] for axis, size in enumerate(node.integers("shape", 1))]
    return tuple(math.prod(old) // -math.prod(new) if size == -1 else size for size in new)


def _flatten(node: Node) -> Dims:
    axis = node.attribute("axis", 1)
    return math.prod(node.dims(0)[:axis]), math.prod(node.dims(0)[axis:])


def _transpose(node: Node) -> Dims:
    dims = node.dims(0)
    return tuple(dims[axis] for axis in node.attributes.get("perm", ())) or dims[::-1]


def _concat(node: Node) -> Dims:
    dims, axis = list(node.dims(0)), node.attribute("axis", 0)
    dims[axis] = sum(node.dims(index)[axis] for index in range(len(node.input_dims)))
    return tuple(dims)


def _split(node: Node) -> Dims:
    dims = list(node.dims(0))
    (dims[node.attribute("axis", 0)],) = set(node.integers("split", 1))  # equal parts only
    return tuple(dims)


def _axes(node: Node, rank: int) -> set[int]:
    return {axis % rank for axis in node.integers("axes", 1)}


def _squeeze(node: Node) -> Dims:
    dims = node.dims(0)
    axes = _axes(node, len(dims)) or range(len(dims))
    return tuple(size for axis, size in enumerate(dims) if size != 1 or axis not in axes)


def _unsqueeze(node: Node) -> Dims:
    dims = list(node.dims(0))
    for axis in sorted(_axes(node, len(dims) + len(node.integers("axes", 1)))):
        dims.insert(axis, 1)
    return tuple(dims)


def _reduce(node: Node) -> Dims:
    dims = node.dims(0)
    axes = _axes(node, len(dims)) or range(len(dims))
    if node.attribute("keepdims", 1):
        return tuple(1 if axis in axes else size for axis, size in enumerate(dims))
    return tuple(size for axis, size in enumerate(dims) if axis not in axes)


def _pad(node: Node) -> Dims:
    dims, pads = node.dims(0), node.integers("pads", 1)
    return tuple(map(sum, zip(dims, pads[: len(dims)], pads[len(dims) :], strict=True)))


def _resize(node: Node) -> Dims:
    if len(node.input_values) == 4:
        return tuple(node.integers("sizes", 3))
    scales = node.input_values[-1] or ()
    return tuple(int(size * scale) for size, scale in zip(node.dims(0), scales, strict=True))


_SAME_SHAPE = """
    Abs BatchNormalization Cast Clip DequantizeLinear Dropout Elu Erf Exp Gelu HardSigmoid HardSwish
    Identity InstanceNormalization LRN LayerNormalization LeakyRelu Log LogSoftmax Neg PRelu
    QLinearSigmoid QLinearSoftmax QuantizeLinear Relu Sigmoid Softmax Softplus Sqrt Tanh
"""
_RULES: dict[str, Callable[[Node], Dims]] = {
    name: rule
    for names, rule in {
        _SAME_SHAPE: lambda node: node.dims(0),
        "Add Div Max Min Mul Pow Sub": lambda node: _broadcast(node.dims(0), node.dims(1)),
        "QLinearAdd QLinearMul": lambda node: _broadcast(node.dims(0), node.dims(3)),
        "Conv ConvInteger FusedConv QLinearConv": _convolution,
        "AveragePool MaxPool QLinearAveragePool": _pool,
        "GlobalAveragePool GlobalMaxPool QLinearGlobalAveragePool": _pool,
        "Gemm MatMul MatMulInteger QGemm QLinearMatMul": _matrix_product,
        "ReduceMax ReduceMean ReduceMin ReduceSum": _reduce,
        "Concat": _concat,
        "Flatten": _flatten,
        "Pad": _pad,
        "Reshape": _reshape,
        "Resize Upsample": _resize,
        "Split": _split,
        "Squeeze": _squeeze,
        "Transpose": _transpose,
        "Unsqueeze": _unsqueeze,
    }.items()
    for name in names.split()
}
