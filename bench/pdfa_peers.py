"""The other learners of probabilistic automata, at the best settings that we know."""

import importlib.util
import json
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from bench.harness import Command, Setup, Timing, measure
from bench.pdfa_targets import Sequences, write_lines, write_pautomac

SECONDS, GIGABYTES = 30, 8

# By state and event: the next state. The start is "start".
Steps = dict[tuple[str, int], str]


@dataclass(frozen=True)
class Rivalry:
    """One learning task, with what nerode made of it."""

    training: Sequences
    test: Path
    model: Path
    timing: Timing


def names(setup: Setup) -> list[str]:
    given = {
        "treba": setup.treba,
        "FlexFringe": setup.flexfringe and setup.flexfringe_ini,
        "AALpy": importlib.util.find_spec("aalpy"),
    }
    return [name for name, found in given.items() if found]


def beside(setup: Setup, task: Rivalry, baseline: float = 0) -> Iterator[str]:
    """For each peer of `names`: its time, size, and bits per event above `baseline`."""
    runs = {"treba": _treba, "FlexFringe": _flexfringe, "AALpy": _aalpy}
    caps = ["prlimit", f"--as={GIGABYTES << 30}", "timeout", SECONDS]
    for name in names(setup):
        command, read = runs[name](setup, task.training)
        try:
            timing = measure(setup.in_scratch(*caps, *command), statuses=[0])
        except RuntimeError:
            yield f"no result in {SECONDS} s and {GIGABYTES} GB"
            continue
        states, bits = _fit(setup, read(timing.output), task)
        ratio = timing.seconds / task.timing.seconds
        yield f"{timing} ({ratio:.3g}x); {states:,} states, {bits - baseline:.3f}"


def _fit(setup: Setup, steps: Steps, task: Rivalry) -> tuple[int, float]:
    """Peers give unseen steps no probability, so their states get the smoothing of our model."""
    numbers, counts = {"start": 0}, Counter[tuple[str, int | None]]()
    for sequence, copies in Counter(map(tuple, task.training)).items():
        state = "start"
        for event in sequence:
            counts[state, event] += copies
            # What a peer left undecided shares one state.
            state = steps.setdefault((state, event), "sink")
            numbers.setdefault(state, len(numbers))
        counts[state, None] += copies
    edges: list[list[tuple[str, int, int]]] = [[] for _ in numbers]
    for (state, step), count in counts.items():
        if step is not None:
            edges[numbers[state]].append((str(step), numbers[steps[state, step]], count))
    ours = json.loads(task.model.read_text())
    theirs = {key: ours[key] for key in ("format", "version", "kind", "reading")} | {
        "smoothing": {"estimator": ours["smoothing"]["estimator"]},
        "calibration": {},
        "alphabet": sorted({edge[0] for row in edges for edge in row}),
        "states": [
            {"id": number, "ends": counts[state, None], "edges": sorted(edges[number])}
            for state, number in numbers.items()
        ],
    }
    model = setup.scratch / "peer.json"
    model.write_text(json.dumps(theirs))
    return len(numbers), setup.json("eval", model, task.test)["bits_per_event"]


Run = tuple[Command, Callable[[str], Steps]]


def _listed_steps(output: str) -> Steps:
    """From lines that begin with a source, a target and an event. State 0 is the start."""
    name = {"0": "start"}.get
    rows = (line.split() for line in output.splitlines())
    return {
        (name(row[0], row[0]), int(row[2])): name(row[1], row[1]) for row in rows if len(row) > 2
    }


def _treba(setup: Setup, sequences: Sequences) -> Run:
    data = write_lines(setup.scratch / "peer.dat", sequences)
    return [setup.treba, "--train=merge", "--alpha=0.3", data], _listed_steps


def _aalpy(setup: Setup, sequences: Sequences) -> Run:
    data = write_lines(setup.scratch / "peer.dat", sequences)
    return [sys.executable, Path(__file__).with_name("aalpy_alergia.py"), data], _listed_steps


def _flexfringe(setup: Setup, sequences: Sequences) -> Run:
    symbols = max(max(sequence, default=0) for sequence in sequences) + 1
    data = write_pautomac(setup.scratch / "peer.dat", sequences, symbols, label="1 ")

    def read(_: str) -> Steps:
        model = json.loads(data.with_suffix(".dat.ff.final.json").read_text())
        red = {str(node["id"]): str(node["id"]) for node in model["nodes"] if node["isred"]}
        red[str(model["nodes"][0]["id"])] = "start"
        return {
            (red[edge["source"]], int(edge["name"])): red[edge["target"]]
            for edge in model["edges"]
            if edge["source"] in red and edge["target"] in red
        }

    settings = ["--ini", f"{setup.flexfringe_ini}/alergia.ini", "--confidence_bound", 0.01]
    return [setup.flexfringe, *settings, data], read
