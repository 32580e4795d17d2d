"""The other learners of probabilistic automata, at the best settings that we know."""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from bench.harness import Command, Setup, Timing, measure
from bench.pdfa_targets import Sequences, write_lines, write_pautomac

SECONDS, GIGABYTES = 30, 8


@dataclass(frozen=True)
class PeerRun:
    name: str
    timing: Timing | None
    states: int = 0

    def beside(self, ours: Timing) -> str:
        if self.timing is None:
            return f"no result in {SECONDS} s and {GIGABYTES} GB"
        return f"{self.timing}, {self.states:,} states ({self.timing.seconds / ours.seconds:.3g}x)"


def names(setup: Setup) -> list[str]:
    given = {"treba": setup.treba, "FlexFringe": setup.flexfringe and setup.flexfringe_ini}
    return [name for name, path in given.items() if path]


def run(setup: Setup, sequences: Sequences, symbols: int) -> Iterator[PeerRun]:
    """Each peer of `names`, on the same sequences in its own format."""
    data = setup.scratch / "peer.dat"
    if setup.treba:
        command = [setup.treba, "--train=merge", "--alpha=0.3", write_lines(data, sequences)]
        yield _capped("treba", command, _treba_states)
    if setup.flexfringe and setup.flexfringe_ini:
        write_pautomac(data, sequences, symbols, label="1 ")
        settings = ["--ini", setup.flexfringe_ini / "alergia.ini", "--confidence_bound", 0.01]
        model = data.with_suffix(".dat.ff.final.json")
        yield _capped(
            "FlexFringe",
            setup.in_scratch(setup.flexfringe, *settings, data),
            lambda _: _red_states(model.read_text()),
        )


def _capped(name: str, command: Command, states: Callable[[str], int]) -> PeerRun:
    try:
        caps = ["prlimit", f"--as={GIGABYTES << 30}", "timeout", SECONDS]
        timing = measure([*caps, *command], statuses=[0])
    except RuntimeError:
        return PeerRun(name, None)
    return PeerRun(name, timing, states(timing.output))


def _treba_states(output: str) -> int:
    return len({line.split()[0] for line in output.splitlines() if line.strip()})


def _red_states(model: str) -> int:
    return sum(bool(node["isred"]) for node in json.loads(model)["nodes"])
