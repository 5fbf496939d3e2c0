"""How much of a model the delegates say they took, and on which engine that is."""

import re
from collections import Counter
from itertools import pairwise, product
from typing import NamedTuple

from edgeimg.benchlog.patterns import LogPatterns, find_all, search
from edgeimg.benchlog.profile import CPU_DELEGATE
from edgeimg.catalog.log_patterns import Devices
from edgeimg.util.text import Names, unique

_STATUS = re.compile(
    r"(?:[Aa]pplied|Though) (\w+) delegate(?:, and| is explicitly applied,) the model graph"
    r"\s+will\s+(not be|be completely|be partially)\s+executed\s+(by|w/)"
    r"(?: the delegate w/ (\d{1,9}))?"
)
_COUNTS = re.compile(
    r"(?m)^(.*?)(\d{1,9}) nodes delegated out of (\d{1,9}) nodes with (\d{1,9}) partitions"
)
_REPLACING = re.compile(
    r"Replacing (\d{1,9})(?: out of (\d{1,9}))? node\(s\) with delegate \((.*?)\) node"
    r"(?:, yielding (\d{1,9}))?"
)
_CUSTOM_OPERATOR = "32"


class NodeCounts(NamedTuple):
    """How many of a model's nodes a delegate took, where the log says."""

    delegated: int | None = None
    total: int | None = None
    partitions: int | None = None


class Conclusion(NamedTuple):
    placement: str
    reason: str


class Engine(NamedTuple):
    name: str | None
    conclusion: Conclusion | None = None  # overrides the delegate's status, if it used a CPU
    doubt: str | None = None
    is_mixed: bool = False  # it had the choice of several
    on_cpu: Names = ()  # operators that the delegate took, and then ran on the CPU


def read_nodes(text: str) -> NodeCounts:
    for delegate, *numbers in _COUNTS.findall(text):
        if not CPU_DELEGATE.search(delegate):
            return NodeCounts(*map(int, numbers))
    for taken, total, delegate, parts in _REPLACING.findall(text):
        if not CPU_DELEGATE.search(delegate):
            return NodeCounts(*(int(count) if count else None for count in (taken, total, parts)))
    kernels = [status[4] for status in _statuses(text) if status[4]]
    kernels += re.findall(r"Created (\d{1,9}) GPU delegate kernels", text)
    return NodeCounts(partitions=int(kernels[0]) if kernels else None)


def _statuses(text: str) -> list[re.Match[str]]:
    """The accelerators' status lines. XNNPACK prints the same words, for the CPU."""
    return [status for status in _STATUS.finditer(text) if not CPU_DELEGATE.search(status[1])]


def read_status(text: str, nodes: NodeCounts, patterns: LogPatterns) -> Conclusion | None:
    """How much of the model an accelerator's delegate says that it took."""
    statuses = _statuses(text)
    if any(status[2] == "not be" for status in statuses) or nodes.delegated == 0:
        return Conclusion("none", "The delegate took no node, so the model ran on the CPU.")
    counted = f"{nodes.delegated} of {nodes.total} nodes" if nodes.total else "a part of the model"
    partial = Conclusion("partial", f"The delegate took {counted}.")
    full = Conclusion("full", "The delegate took the whole model.")
    if any(status[2] == "be completely" for status in statuses):
        return full
    # Before 2.4, "partially executed w/ the delegate" was printed for no node too.
    if any(status[3] == "by" for status in statuses):
        return partial
    if nodes.delegated:
        return full if nodes.delegated == nodes.total else partial
    for log in patterns.logs:
        codes = sorted(set(find_all(log.unsupported, text)))
        if codes == [_CUSTOM_OPERATOR] or (codes and search(log.invoked, text)):
            reason = f"The delegate left the operators of code {', '.join(codes)} to the CPU."
            return Conclusion("partial", reason)
    return None


def read_split(text: str, patterns: LogPatterns) -> tuple[dict[str, float], float | None]:
    """Each engine's share of the time, and an inference's microseconds, from a tool's table."""
    rows = [[cell.strip() for cell in line.split("|")] for line in text.split("\n") if "|" in line]
    tables = filter(None, (log.split_table for log in patterns.logs))
    for table, (headings, cells) in product(tables, pairwise(rows)):
        engines = {
            heading: engine
            for heading in headings
            for engine, regex in table.shares.items()
            if search(regex, heading)
        }
        if len(headings) == len(cells) and "cpu" in engines.values():
            shares, microseconds = {}, None
            for heading, cell in zip(headings, cells, strict=True):
                value = float(cell) if len(cell) < 16 and re.fullmatch(r"\d+(\.\d+)?", cell) else 0
                if value and heading in engines:
                    shares[engines[heading]] = value / 100
                elif search(table.avg_ms, heading):
                    microseconds = round(1000 * value, 2)
            return shares, microseconds
    return {}, None


def read_engine(text: str, delegate_name: str, patterns: LogPatterns) -> Engine:
    for delegate in patterns.delegates.values():
        for engine, regexes in delegate.engine_if.items():
            if regexes and all(search(regex, text) for regex in regexes):
                return Engine(engine)
    delegate = patterns.delegates[delegate_name]
    return _by_devices(text, delegate.devices) if delegate.devices else Engine(delegate.engine)


def _by_devices(text: str, rules: Devices) -> Engine:
    def listed(regex: str | None) -> Names:
        return unique(re.findall(rules.name, " ".join(find_all(regex, text))))

    def engine_of(device: str) -> str | None:
        return next((name for name, regex in rules.engines.items() if search(regex, device)), None)

    title, asked, assigned = rules.title, listed(rules.asked), find_all(rules.assigned, text)
    if {*map(engine_of, asked)} == {"cpu"}:
        return Engine("cpu", Conclusion("cpu", f"{title}'s device {asked[0]} is the CPU."))
    used = unique(device for _, device in assigned) or asked or listed(rules.available)
    if rules.hides_cpu and not used:
        return Engine(None, Conclusion("unknown", f"The log does not name {title}'s device."))
    if search(rules.fell_back, text):
        return Engine("cpu", Conclusion("none", f"{title} could open no device but the CPU."))
    engines = {*map(engine_of, used)}
    if rules.hides_cpu and len(engines) > 1:
        doubt = f"{title} may have used any of {', '.join(used)}. Name {used[0]} alone to be sure."
        return Engine(None, doubt=doubt, is_mixed=True)
    engines.discard("cpu")
    cpus = " and ".join(device for device in used if engine_of(device) == "cpu") or "the CPU"
    if not engines and (used or search(rules.available, text)):
        return Engine("cpu", Conclusion("none", f"{title} used only {cpus}, and no accelerator."))

    engine, is_mixed = next(iter(engines)) if len(engines) == 1 else None, len(engines) > 1
    if left := Counter(operator for operator, device in assigned if engine_of(device) == "cpu"):
        names = ", ".join(f"{count} {operator}" for operator, count in left.items())
        conclusion = Conclusion("partial", f"{title} ran {names} on {cpus}, which is the CPU.")
        return Engine(engine, conclusion, None, is_mixed, tuple(left.elements()))
    others = " or ".join(device for device in used if engine_of(device) != "cpu") or "its device"
    doubt = f"{title} does not say which engine {others} is."
    return Engine(engine, doubt=None if engine else doubt, is_mixed=is_mixed)
