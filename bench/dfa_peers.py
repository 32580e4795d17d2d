"""Other learners of DFAs from accepted and rejected strings, and the accuracy of what they learn.

`python -m bench.dfa_peers METHOD TRAIN MODEL` runs one of AALpy's as a process of its own.
"""

import json
import shutil
import sys
from collections.abc import Callable
from pathlib import Path

from bench.dfa_targets import Target
from bench.harness import Command, Setup

# The command to time, and how to read its DFA afterwards.
Run = tuple[Command, Callable[[], Target]]


def read_abbadingo(path: Path) -> list[tuple[tuple[str, ...], bool]]:
    lines = map(str.split, path.read_text().splitlines()[1:])
    return [(tuple(symbols), label == "1") for label, _, *symbols in lines]


def accuracy(model: Target, path: Path) -> float:
    strings = read_abbadingo(path)
    return sum(model.accepts(symbols) == label for symbols, label in strings) / len(strings)


def flexfringe(setup: Setup, train: Path, *options: object) -> Run:
    assert setup.flexfringe_ini
    # It writes its results beside its input.
    copy = shutil.copy(train, setup.scratch / "flexfringe.dat")

    def read() -> Target:
        model = json.loads(Path(f"{copy}.ff.final.json").read_text())
        numbers = {str(node["id"]): number for number, node in enumerate(model["nodes"])}
        edges: list[dict[str, int]] = [{} for _ in numbers]
        for edge in model["edges"]:
            edges[numbers[edge["source"]]][edge["name"]] = numbers[edge["target"]]
        accepted = str(model["types"].index("1"))
        ends = [node["data"]["final_counts"] or {} for node in model["nodes"]]
        return Target(edges, [counts.get(accepted, 0) > 0 for counts in ends])

    settings = setup.flexfringe_ini / "edsm.ini"
    return setup.in_scratch(setup.flexfringe, "--ini", settings, *options, copy), read


def aalpy(setup: Setup, train: Path, method: str) -> Run:
    model = setup.scratch / "aalpy.json"
    command = [sys.executable, "-m", "bench.dfa_peers", method, train, model]
    return command, lambda: Target(*json.loads(model.read_text()))


def run_aalpy(method: str, train: str, model: str) -> None:
    from aalpy import learning_algs

    learn = getattr(learning_algs, f"run_{method}")
    dfa = learn(read_abbadingo(Path(train)), "dfa", print_info=False)
    states = sorted(dfa.states, key=lambda state: state is not dfa.initial_state)
    numbers = {state: number for number, state in enumerate(states)}
    edges = [{on: numbers[to] for on, to in state.transitions.items()} for state in states]
    Path(model).write_text(json.dumps([edges, [bool(state.is_accepting) for state in states]]))


if __name__ == "__main__":
    run_aalpy(*sys.argv[1:])
