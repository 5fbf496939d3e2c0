"""Runs a TensorFlow Lite model in tflite_runtime or LiteRT."""

from typing import Any

from edgeimg.validation.runners import Facts, Port, Runner, Setup


class TfliteRunner(Runner):
    submodule = ".interpreter"
    loads_library = has_xnnpack = has_reference_kernels = True

    def __init__(self, runtime: Any, setup: Setup) -> None:
        settings, resolvers = {}, "experimental_op_resolver_type"
        if setup.library:
            delegate = runtime.load_delegate(setup.library, setup.options)
            settings["experimental_delegates"] = [delegate]
        if setup.reference_kernels:
            settings[resolvers] = runtime.OpResolverType.BUILTIN_REF
        elif not setup.xnnpack:
            settings[resolvers] = runtime.OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES
        self._lite = runtime.Interpreter(setup.path, num_threads=setup.threads, **settings)
        # XNNPACK's nodes are called DELEGATE too, but appear only once tensors are allocated.
        self._placement = self._nodes()
        self._lite.allocate_tensors()
        self._placement["xnnpack"] = self._nodes()["delegated"] > self._placement["delegated"]
        self._in, self._out = self._lite.get_input_details(), self._lite.get_output_details()
        self.inputs, self.outputs = [*map(_port, self._in)], [*map(_port, self._out)]

    def _nodes(self) -> Facts:
        # Replaced nodes stay listed, so walk back from the outputs by each last producer.
        nodes = self._lite._get_ops_details()
        producers = {tensor: node for node in nodes for tensor in node["outputs"]}
        running: dict[int, str] = {}
        wanted = [tensor["index"] for tensor in self._lite.get_output_details()]
        while wanted:
            node = producers.get(wanted.pop())
            if node and node["index"] not in running:
                running[node["index"]] = node["op_name"]
                wanted.extend(node["inputs"])
        on_cpu = [[name, index] for index, name in sorted(running.items()) if name != "DELEGATE"]
        total = sum(node["op_name"] != "DELEGATE" for node in nodes)
        partitions = len(running) - len(on_cpu)
        delegated = total - len(on_cpu) if partitions else 0
        return {"delegated": delegated, "total": total, "partitions": partitions, "on_cpu": on_cpu}

    def feed(self, values: list[Any]) -> None:
        for tensor, value in zip(self._in, values, strict=True):
            self._lite.set_tensor(tensor["index"], value)

    def invoke(self) -> None:
        self._lite.invoke()

    def results(self) -> list[Any]:
        return [self._lite.get_tensor(tensor["index"]) for tensor in self._out]

    def placement(self) -> Facts:
        return self._placement


def _port(tensor: Facts) -> Port:
    return Port(tensor["name"], list(tensor["shape"]), tensor["dtype"], *tensor["quantization"])


RUNNER = TfliteRunner
