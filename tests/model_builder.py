"""Builds small models with the formats' own libraries, and finds the real samples."""

import importlib
import os
import struct
from pathlib import Path

import pytest


def need_module(name):
    """Without it the test is skipped, except in CI, where it fails."""
    try:
        return importlib.import_module(name)
    except ModuleNotFoundError:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name} is not installed")


def sample(name):
    if not (directory := os.environ.get("EDGEIMG_SAMPLES")):
        pytest.skip("EDGEIMG_SAMPLES does not name the directory of real samples")
    return Path(directory, "models", name)


class Net:
    """A TensorFlow Lite graph. `kind` is the quantization of the layers that follow."""

    def __init__(self, kind="8bit-per-channel"):
        self.np = need_module("numpy")
        self.schema = need_module("ai_edge_litert.schema_py_generated")
        self.kind, self.random = kind, self.np.random.default_rng(1)
        self.model, self.graph = self.schema.ModelT(), self.schema.SubGraphT()
        self.model.version, self.model.subgraphs = 3, [self.graph]
        self.model.operatorCodes, self.model.buffers = [], [self.schema.BufferT()]
        self.graph.tensors, self.graph.operators, self.graph.inputs = [], [], []

    def tensor(self, shape, type_=None, data=None, scales=(0.05,), axis=0):
        by_kind = {"8bit-per-channel": "int8", "8bit-per-tensor": "int8", "16x8": "int16"}
        type_ = type_ or by_kind.get(self.kind, "float32")
        tensor = self.schema.TensorT()
        tensor.name, tensor.shape = f"t{len(self.graph.tensors)}", list(shape)
        tensor.type = getattr(self.schema.TensorType, type_.upper())
        if scales and "int" in type_:
            given = tensor.quantization = self.schema.QuantizationParametersT()
            given.scale, given.zeroPoint = list(scales), [0] * len(scales)
            given.quantizedDimension = axis
        if data is not None:
            buffer = self.schema.BufferT()
            buffer.data = self.np.frombuffer(self.np.asarray(data, type_).tobytes(), "uint8")
            tensor.buffer = len(self.model.buffers)
            self.model.buffers.append(buffer)
        self.graph.tensors.append(tensor)
        return len(self.graph.tensors) - 1

    def input(self, shape=(1, 8, 8, 3), type_=None):
        self.graph.inputs.append(self.tensor(shape, type_))
        return self.graph.inputs[-1]

    def shape(self, tensor):
        return self.graph.tensors[tensor].shape

    def integers(self, values):
        return self.tensor(self.np.shape(values), "int32", values, scales=())

    def op(self, name, inputs, shape=None, type_=None, version=1, options=None, **values):
        """Any name that is not a builtin's makes a custom operator."""
        code, operator = self.schema.OperatorCodeT(), self.schema.OperatorT()
        builtins = self.schema.BuiltinOperator
        code.builtinCode, code.version = getattr(builtins, name, builtins.CUSTOM), version
        code.deprecatedBuiltinCode = min(code.builtinCode, 127)
        code.customCode = name if code.builtinCode == builtins.CUSTOM else None
        if options:
            operator.builtinOptionsType = getattr(self.schema.BuiltinOptions, f"{options}Options")
            operator.builtinOptions = getattr(self.schema, f"{options}OptionsT")()
            vars(operator.builtinOptions).update(values)
        operator.opcodeIndex, operator.inputs = len(self.model.operatorCodes), list(inputs)
        operator.outputs = [self.tensor(shape or self.shape(inputs[0]), type_)]
        self.model.operatorCodes.append(code)
        self.graph.operators.append(operator)
        return operator.outputs[0]

    def _weights_and_bias(self, shape, axis=0):
        values, count = self.random.uniform(-1, 1, shape), shape[axis]
        if self.kind in ("float32", "float16"):
            weights = self.tensor(shape, self.kind, values)
            if self.kind == "float16":
                weights = self.op("DEQUANTIZE", [weights], version=3)
        else:
            scales = [0.01] * (count if self.kind in ("8bit-per-channel", "dynamic-range") else 1)
            weights = self.tensor(shape, "int8", values * 100, scales, axis)
        if "8" not in self.kind:
            return weights, self.tensor([count], "float32", [0.1] * count)
        type_ = "int64" if self.kind == "16x8" else "int32"
        return weights, self.tensor([count], type_, [1] * count, [0.0005] * len(scales))

    def _slid(self, x, stride, channels):
        batch, height, width, _ = self.shape(x)
        return [batch, -(-height // stride), -(-width // stride), channels]

    def conv(self, x, channels=4, stride=1, version=1, kernel=3):
        constants = self._weights_and_bias([channels, kernel, kernel, self.shape(x)[3]])
        shape, strides = self._slid(x, stride, channels), {"strideW": stride, "strideH": stride}
        return self.op("CONV_2D", [x, *constants], shape, None, version, "Conv2D", **strides)

    def depthwise(self, x, stride=1):
        channels = self.shape(x)[3]
        inputs = [x, *self._weights_and_bias([1, 3, 3, channels], 3)]
        values = {"strideW": stride, "strideH": stride, "depthMultiplier": 1}
        shape = self._slid(x, stride, channels)
        return self.op("DEPTHWISE_CONV_2D", inputs, shape, options="DepthwiseConv2D", **values)

    def transposed(self, x, strides, kernel=(3, 3)):
        weights, bias = self._weights_and_bias([4, *kernel, self.shape(x)[3]])
        shape = [1, self.shape(x)[1] * strides[0], self.shape(x)[2] * strides[1], 4]
        inputs, values = (
            [self.integers(shape), weights, x, bias],
            dict(zip("HW", strides, strict=True)),
        )
        values = {f"stride{axis}": stride for axis, stride in values.items()}
        return self.op("TRANSPOSE_CONV", inputs, shape, options="TransposeConv", **values)

    def weights(self):
        """Those of the last layer."""
        return self.graph.tensors[self.graph.operators[-1].inputs[1]]

    def leave_open(self, *tensors):
        for tensor in tensors:
            self.graph.tensors[tensor].shapeSignature = [1, -1, -1, self.shape(tensor)[3]]

    def dense(self, x, units=5, version=1):
        constants = self._weights_and_bias([units, int(self.np.prod(self.shape(x)))])
        return self.op(
            "FULLY_CONNECTED", [x, *constants], [1, units], None, version, "FullyConnected"
        )

    def data(self):
        consumed = {index for operator in self.graph.operators for index in operator.inputs}
        made = (operator.outputs[0] for operator in self.graph.operators)
        self.graph.outputs = [index for index in made if index not in consumed]
        builder = need_module("flatbuffers").Builder(1024)
        builder.Finish(self.model.Pack(builder), file_identifier=b"TFL3")
        return bytes(builder.Output())

    def save(self, name="net.tflite"):
        Path(name).write_bytes(self.data())
        return Path(name)


CLASSIFIER_MACS = 8 * 8 * 4 * 27 + 4 * 4 * 4 * 9 + 64 * 5


def classifier(kind="8bit-per-channel"):
    net = Net(kind)
    net.dense(net.depthwise(net.conv(net.input()), stride=2))
    return net


def compiled(operator, program=b"\0" * 16, description=None):
    """What a compiler leaves: one custom operator that holds the accelerator's program."""
    net = Net()
    net.model.description = description
    stream = net.tensor([len(program)], "uint8", list(program), scales=())
    net.op(operator, [stream, net.input()], [1, 5])
    return net


def nbg(hardware=0x15, version=0x0001001E):
    """An NBG file's header and tables, for one input and one output."""

    def tensor(name, *sizes):
        dims = [*sizes, *[1] * (6 - len(sizes))]
        return struct.pack("<7I4Ifi64s", len(sizes), *dims, 2, 0, 2, 0, 0.5, 128, name)

    header = struct.pack("<4sII64s4I", b"VPMN", version, hardware, b"net", 3, 3, 1, 1)
    sections = struct.pack("<6I", 0x250, 116, 0x2C4, 116, 0x338, 64)
    tables = tensor(b"in", 3, 8, 8, 1) + tensor(b"out", 5, 1)
    return (header.ljust(0x178, b"\0") + sections).ljust(0x250, b"\0") + tables + bytes(64)


ONNX_MACS = 4 * 4 * 4 * 27 + 4 * 5


def onnx_classifier(name="net.onnx", opset=13, ir_version=8, last=None, **saving):
    np, onnx = need_module("numpy"), need_module("onnx")
    make, random = onnx.helper, np.random.default_rng(1)
    nodes = [
        make.make_node("Conv", ["x", "w"], ["c"], strides=[2, 2], pads=[1, 1, 1, 1]),
        make.make_node("Relu", ["c"], ["r"]),
        make.make_node("GlobalAveragePool", ["r"], ["p"]),
        make.make_node("Flatten", ["p"], ["f"]),
        make.make_node("Gemm", ["f", "v"], ["g"], transB=1),
        make.make_node(last or "Identity", ["g"], ["y"], domain="acme" if last else ""),
    ]
    weights = [
        onnx.numpy_helper.from_array(random.uniform(-1, 1, shape).astype("float32"), key)
        for key, shape in {"w": (4, 3, 3, 3), "v": (5, 4)}.items()
    ]
    ends = [
        [make.make_tensor_value_info(key, onnx.TensorProto.FLOAT, shape)]
        for key, shape in {"x": ["batch", 3, 8, 8], "y": ["batch", 5]}.items()
    ]
    graph = make.make_graph(nodes, "net", *ends, weights)
    model = make.make_model(
        graph, opset_imports=[make.make_opsetid("", opset)], ir_version=ir_version
    )
    onnx.save(model, name, **saving)
    return Path(name)
