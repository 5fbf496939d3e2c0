"""The runner of tests/toy_format.py: the one module that a new format adds on the board's side."""

from edgeimg.validation.runners import Port, Runner


class ToyRunner(Runner):
    def __init__(self, runtime, setup):
        self._network = runtime.Network(setup.path)
        self.inputs = [Port(*port) for port in self._network.inputs]
        self.outputs = [Port(*port) for port in self._network.outputs]

    def feed(self, values):
        self._values = values

    def invoke(self):
        self._results = self._network.infer(self._values)

    def results(self):
        return self._results


RUNNER = ToyRunner
