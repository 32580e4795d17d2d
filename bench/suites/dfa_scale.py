"""`learn-dfa`, `compile`, `extract` and `audit` at three sizes. See `docs/benchmarks/dfa.md`."""

import json
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from bench.dfa_targets import Target, random_target
from bench.harness import Setup, table
from bench.suites.dfa import STOP, examples, strings, timed

# A command's words, and the same in Python.
Twins = tuple[list[object], str]


def write_teacher(target: Target, path: Path) -> None:
    """A uniform walk, as a saved model. It answers at no cost, so all that is timed is ours."""
    states = [
        {"id": state, "ends": int(accepting), "edges": [[*edge, 3] for edge in edges]}
        for state, accepting in enumerate(target.accepting)
        for edges in [sorted(target.edges[state].items())]
    ]
    alphabet = sorted({symbol for edges in target.edges for symbol in edges})
    estimator = {"kind": "interpolated", "strength": 1.0, "discount": 0.0, "spread": 1.0}
    model = {"format": "nerode", "version": 1, "kind": "pdfa", "reading": {}}
    model |= {"smoothing": {"estimator": estimator}, "alphabet": alphabet, "states": states}
    model["calibration"] = {}
    path.write_text(json.dumps(model))


def run(setup: Setup) -> None:
    def learning(path: Path) -> Twins:
        return ["learn-dfa", path], f"learn_dfa({str(path)!r})"

    def labelled(count: int) -> Twins:
        return learning(examples(setup, "scale", random_target(60, 4, 0.3, 7), count, STOP, 7))

    def verdicts(count: int) -> Twins:
        return learning(strings(setup, 128, count, seed=7)[0])

    def noise(count: int) -> Twins:
        return learning(strings(setup, 2000, count, seed=7)[0])

    def compiling(repeats: int) -> Twins:
        regex = rf"(\w+=\d{{1,4}};){{1,{repeats}}}"
        return ["compile", regex], f"compile({regex!r})"

    def teacher(states: int) -> str:
        write = partial(write_teacher, random_target(states, 4, 0.3, 7))
        return str(setup.generated(f"teacher-{states}.json", write))

    def extracting(states: int) -> Twins:
        path, budget = teacher(states), 10**7
        words: list[object] = ["extract", "--teacher", path, "--max-queries", budget]
        return words, f"extract({path!r}, max_queries={budget})"

    def auditing(budget: int) -> Twins:
        path, spec = teacher(300), "[0-3]*"
        words: list[object] = ["audit", "--teacher", path, "--spec", spec, "--max-queries", budget]
        return words, f"audit({path!r}, {spec!r}, max_queries={budget})"

    jobs: list[tuple[str, Callable[[int], Twins], int, int]] = [
        ("`learn-dfa`, next-symbol examples", labelled, 100, 10_000),
        ("`learn-dfa`, strings", verdicts, 100, 20_000),
        ("`learn-dfa`, far too few strings", noise, 100, 5000),
        ("`compile`, repeats", compiling, 2, 200),
        ("`extract`, states", extracting, 5, 300),
        ("`audit`, queries", auditing, 200, 20_000),
    ]

    def cell(job: Callable[[int], Twins], size: int) -> str:
        words, call = job(size)
        shell = timed([setup.nerode, *words], repeats=3)
        python = timed([sys.executable, "-c", f"import nerode; nerode.{call}"], repeats=3)
        return f"{size:,}: {shell} / {python}"

    def rows() -> Iterator[list[str]]:
        for name, job, tiny, usual in jobs:
            if setup.only in job.__name__:
                yield [name, *(cell(job, size) for size in (tiny, usual, 10 * usual))]

    table("Size: command line / Python", ["Job and unit", "Tiny", "Usual", "Tenfold"], rows())
