"""Learning DFAs: sample efficiency, speed and proofs. `docs/benchmarks/dfa.md` has the figures."""

import importlib.util
import json
import math
import random
import resource
import statistics
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from bench import dfa_peers
from bench.dfa_targets import Target, dyck, random_target, tomita, write_abbadingo
from bench.harness import Command, Setup, Timing, measure, table

Row = list[object]
# From a training and a test file to the accuracy on the latter, and the cost.
Learner = Callable[[Path, Path], tuple[float, Timing]]
# Walks end with this chance in each accepting state, so that their mean length is about 20.
STOP = 0.1


def run(setup: Setup) -> None:
    setup.parts(flare, known_languages, random_targets, abbadingo, million_prefixes, exact)


def timed(command: Command, repeats: int = 1) -> Timing:
    """The least processor time of a whole process, so that our threads give no advantage."""

    def spent() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    def once() -> Timing:
        before, timing = spent(), measure(command, statuses=(0,))
        return replace(timing, seconds=spent() - before)

    return min((once() for _ in range(repeats)), key=lambda run: run.seconds)


def learn(setup: Setup, train: Path, *options: object, repeats: int = 1) -> tuple[Any, Timing]:
    """The summary and timing of one run, whose model is left in `model_file`."""
    command = [setup.nerode, "learn-dfa", train, "-o", model_file(setup), "--json", *options]
    timing = timed(command, repeats)
    return json.loads(timing.output), timing


def model_file(setup: Setup) -> Path:
    return setup.scratch / "learned-dfa.json"


def error_on(setup: Setup, test: Path) -> float:
    return float(setup.json("eval", model_file(setup), test)["nsp_error"])


def examples(setup: Setup, name: str, target: Target, count: int, stop: float, seed: int) -> Path:
    write = partial(target.write_examples, count=count, stop=stop, seed=seed)
    return setup.generated(f"{name}-{count}-{seed}.jsonl", write)


def strings(setup: Setup, states: int, count: int, seed: int) -> tuple[Path, Path]:
    """Training and test files in the style of the Abbadingo contest."""
    name = f"abbadingo-{states}-{count}-{seed}"
    test = setup.scratch / f"{name}.test"

    def write(train: Path) -> None:
        target = random_target(states, 2, 0, seed)
        write_abbadingo(target, [(train, count), (test, 1800)], seed)

    return setup.generated(f"{name}.train", write), test


def flare(setup: Setup) -> None:
    def rows(data: Path) -> Iterator[Row]:
        for name, states in {"parity": 2, "repeat-01": 2, "even-pairs": 5, "dyck-2-3": 15}.items():
            summary, timing = learn(setup, data / name, repeats=3)
            error = error_on(setup, data / name / "datasets" / "validation-long")
            yield [name, states, summary["states"], summary["proved_minimal"], error, timing]

    if setup.data:
        header = ["Language", "True states", "Found", "Proved", "Error on long strings", "Cost"]
        table("FLaRe", header, rows(setup.data / "nsp"))


def known_languages(setup: Setup) -> None:
    """Examples until the language is exact, tried at 1, 2, 3, 4, 6, 8, 12 and so on to 384."""
    counts = sorted({1} | {base << power for base in (2, 3) for power in range(8)})
    truth, train = setup.scratch / "true-dfa.json", setup.scratch / "known.jsonl"

    def needed(target: Target, stop: float, method: str, seed: int) -> float:
        rng = random.Random(seed)
        lines: list[str] = []
        for count in counts:
            while len(lines) < count:
                lines.append(target.labelled(target.walk(rng, stop)))
            train.write_text("".join(lines))
            learn(setup, train, "--method", method)
            if setup.json("diff", truth, model_file(setup))["equal"]:
                return count
        return math.inf

    def row(name: str, target: Target, stop: float) -> Row:
        target.write_model(truth)
        methods = ("evidence", "state-merge")
        draws = [sorted(needed(target, stop, m, seed) for seed in range(5)) for m in methods]
        return [
            name,
            len(target),
            *(f"{draw[2]} ({draw[-1]})".replace("inf", "more") for draw in draws),
        ]

    shapes = [(2, 2), (2, 3), (2, 4), (3, 3), (2, 5), (4, 3), (9, 2), (1, 30)]
    languages = [(f"Tomita {number}", tomita(number), STOP) for number in range(1, 8)]
    languages += [(f"Dyck {shape}", dyck(*shape), 0.5) for shape in shapes]
    header = ["Language", "States", "`evidence`", "`state-merge`"]
    title = "Examples needed for the exact language: median (most) of 5 draws"
    table(title, header, (row(*language) for language in languages))


def random_targets(setup: Setup) -> None:
    def errors(states: int, symbols: int, forbidden: float) -> list[float]:
        seed = states + symbols
        name = f"random-{states}-{symbols}-{forbidden}"
        target = random_target(states, symbols, forbidden, seed)
        train = examples(setup, name, target, 1000, STOP, seed)
        test = examples(setup, name, target, 1000, STOP, seed + 1)
        results = []
        for method in ("evidence", "state-merge"):
            results += [learn(setup, train, "--method", method)[0]["states"], error_on(setup, test)]
        return results

    def summed(name: list[object], results: list[list[float]]) -> Row:
        states, error, base_states, base_error = map(statistics.mean, zip(*results, strict=True))
        ours, base = f"{states:.0f}, {error:.1%}", f"{base_states:.0f}, {base_error:.1%}"
        return [*name, ours, base, f"{error / base_error:.2f}"]

    def rows() -> Iterator[Row]:
        everything = []
        for forbidden in (0.1, 0.3):
            for symbols in (2, 4, 8, 12, 20):
                results = [errors(states, symbols, forbidden) for states in (150, 200, 250, 300)]
                everything += results
                yield summed([symbols, forbidden], results)
        yield summed(["all", "all"], everything)

    header = ["Symbols", "Forbidden", "`evidence`", "`state-merge`", "Ratio of errors"]
    title = "Random targets of 150, 200, 250 and 300 states: mean states and held-out error"
    table(title, header, rows())


def abbadingo(setup: Setup) -> None:
    def ours(train: Path, test: Path) -> tuple[float, Timing]:
        timing = learn(setup, train)[1]
        return 1 - error_on(setup, test), timing

    def peer(start: Callable[..., dfa_peers.Run], *options: object) -> Learner:
        def learner(train: Path, test: Path) -> tuple[float, Timing]:
            command, read = start(setup, train, *options)
            timing, model = timed(command), read()
            assert dfa_peers.accuracy(model, train) == 1, "the peer's model was misread"
            return dfa_peers.accuracy(model, test), timing

        return learner

    # Each with the most strings that it is given, and the most targets.
    learners: list[tuple[str, Learner, float, int]] = [("nerode", ours, math.inf, 30)]
    if setup.flexfringe and setup.flexfringe_ini:
        thorough = peer(dfa_peers.flexfringe, "--largestblue", 0)
        learners.append(("FlexFringe", peer(dfa_peers.flexfringe), math.inf, 30))
        learners.append(("FlexFringe, all blues", thorough, 5000, 5))
    if importlib.util.find_spec("aalpy"):
        learners.append(("AALpy RPNI", peer(dfa_peers.aalpy, "RPNI"), 5000, 1))
        learners.append(("AALpy EDSM", peer(dfa_peers.aalpy, "EDSM"), 5000, 1))

    def summed(results: list[tuple[float, Timing]]) -> Row:
        accuracies, seconds = [a for a, _ in results], [run.seconds for _, run in results]
        return [
            f"{sum(accuracy >= 0.99 for accuracy in accuracies)} of {len(results)}",
            f"{statistics.mean(accuracies):.3f}",
            f"{statistics.median(seconds):.2g} s ({statistics.mean(seconds):.2g})",
            f"{max(run.megabytes for _, run in results):,.0f} MB",
        ]

    def rows() -> Iterator[Row]:
        sizes = [(64, 4456, 10), (64, 2499, 30), (128, 6894, 30), (256, 19883, 5), (512, 115000, 1)]
        for states, count, targets in sizes:
            files = [strings(setup, states, count, seed) for seed in range(11, 11 + targets)]
            for name, learner, most_strings, most_targets in learners:
                if count <= most_strings:
                    results = [learner(*pair) for pair in files[:most_targets]]
                    yield [states, f"{count:,}", name, *summed(results)]

    header = ["States", "Strings", "Learner", "Solved", "Accuracy", "Median (mean) time", "Memory"]
    table("Accepted and rejected strings", header, rows())


def million_prefixes(setup: Setup) -> None:
    """`eval` parses the same file and then only walks it, so it stands for the parsing."""

    def rows() -> Iterator[Row]:
        for symbols in (2, 8):
            target = random_target(250, symbols, 0.1, seed=0)
            train = examples(setup, f"large-{symbols}", target, 50_000, STOP, seed=0)
            summary, learning = learn(setup, train, repeats=5)
            parsing = timed([setup.nerode, "eval", model_file(setup), train], repeats=5)
            prefixes = f"{summary['events'] + summary['sequences']:,}"
            size = f"{train.stat().st_size / 1e6:.0f} MB"
            yield [symbols, prefixes, size, summary["states"], learning, parsing]

    header = ["Symbols", "Prefixes", "File", "Found", "`learn-dfa`", "`eval`"]
    table("A million prefixes from 250 states", header, rows())


def exact(setup: Setup) -> None:
    def row(name: str, trains: list[Path]) -> Row:
        runs = [learn(setup, train, "--method", "exact") for train in trains]
        proved = sum(summary["proved_minimal"] for summary, _ in runs)
        seconds = sorted(timing.seconds for _, timing in runs)
        bounds = (sorted({summary["lower_bound"], summary["states"]}) for summary, _ in runs)
        sizes = ", ".join(" to ".join(map(str, pair)) for pair in bounds)
        return [name, sizes, f"{proved} of {len(runs)}", f"{seconds[2]:.2g} s ({seconds[-1]:.2g})"]

    def labelled(symbols: int, count: int, seed: int) -> Path:
        target = random_target(20, symbols, 0.1, seed)
        return examples(setup, f"small-{symbols}", target, count, STOP, seed)

    def rows() -> Iterator[Row]:
        for symbols, count in [(2, 200), (2, 50), (4, 200), (4, 50)]:
            trains = [labelled(symbols, count, seed) for seed in range(5)]
            yield row(f"{count} next-symbol examples, {symbols} symbols", trains)
        for count in (2000, 1000, 500):
            trains = [strings(setup, 20, count, seed)[0] for seed in range(5)]
            yield row(f"{count} accepted and rejected strings", trains)

    header = ["Sample", "Smallest size", "Proved", "Median (longest) time"]
    table("`exact` on five random targets of 20 states", header, rows())
