"""Decides which of a board's engines runs a model."""

from collections.abc import Callable

from edgeimg.errors import Fault, Rejected, Where, refuse_unknown
from edgeimg.models.fitting import Fit, fit_model
from edgeimg.models.graph import Model
from edgeimg.models.target import Target

Refuse = Callable[[Fit], Rejected]


def choose_engine(model: Model, target: Target, engine: str | None, refuse: Refuse) -> Target:
    """The target, cut down to the accelerator that is to run the model, or to none."""
    if engine:
        refuse_unknown(engine, ("npu", "gpu", "cpu"), "engine")
    usable = [(accelerator,) for accelerator in target.accelerators if not accelerator.idle]
    for accelerators in [()] if engine == "cpu" else [*usable, ()]:
        choice = target._replace(accelerators=accelerators, without_rules=())
        fit = fit_model(model, choice)
        if fit.fits and engine in (None, fit.engine):
            return choice
    if engine == "cpu" and not model.compiled_for:
        target = target._replace(accelerators=())
    raise refuse(fit_model(model, target))


def refusal(name: str, target: Target, engine: str | None, where: Where | None) -> Refuse:
    """A function that makes the error for a model that cannot run on `engine`."""
    quantized_for = {chip.engine for chip in target.accelerators if chip.rules.quantize}

    def refuse(fit: Fit) -> Rejected:
        runs_on = f"the {engine.upper()} of {target.board}" if engine else target.board
        fix = f"'edgeimg model inspect FILE --machine {target.board}' gives the details"
        if fit.quantize and engine in quantized_for:
            fix = f"run 'edgeimg model quantize FILE --machine {target.board}', and use its result"
        elif fit.engine and fit.engine != engine:
            fix += f"; or expect the engine {fit.engine} on this board"
        message = f"the model {name} cannot run on {runs_on}. {' '.join(fit.reasons)}"
        return Rejected(Fault(message, fix, where))

    return refuse
