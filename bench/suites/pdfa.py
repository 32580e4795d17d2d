"""Learning probabilistic automata: what is found, how well it predicts, and how fast."""

import json
import math
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import mean

from bench import pdfa_peers
from bench import pdfa_targets as targets
from bench.harness import Setup, Timing, measure, table
from bench.ngram import bits_by_order
from bench.public_data import Log, lines, xes

DETERMINISTIC = {6, 7, 9, 11, 13, 16, 18, 24, 26, 27, 32, 35, 40, 42, 47, 48}


Rows = Iterator[Sequence[object]]


def run(setup: Setup) -> None:
    setup.parts(slides, random_targets, pautomac, real_data, limited_size, speed)


def learn(setup: Setup, data: Path, *options: object, repeats: int = 1) -> tuple[Path, int, Timing]:
    """The model's file, its number of states, and what learning it took."""
    model = setup.scratch / "model.json"
    timing = measure([setup.nerode, "learn", data, "-o", model, *options], repeats)
    return model, len(json.loads(model.read_text())["states"]), timing


def slides(setup: Setup) -> None:
    def right(target: targets.Target, count: int, method: str) -> str:
        found = []
        for seed in range(20):
            data = setup.scratch / "draw.txt"
            targets.write_pautomac(data, target.sample(count, seed), target.symbols)
            found.append(learn(setup, data, "--method", method)[1])
        return f"{found.count(target.states)} of 20"

    cases = [
        ("Reber", targets.reber(), 50, "evidence"),
        ("Three strings", targets.three_strings(), 50, "evidence"),
        ("Cheese maze", targets.maze(), 200, "evidence"),
        ("Reber", targets.reber(), 600, "castro-gavalda"),
        ("Three strings", targets.three_strings(), 200, "castro-gavalda"),
    ]
    rows = ((name, method, n, right(target, n, method)) for name, target, n, method in cases)
    table("The slides' machines", ["Machine", "Method", "Sequences", "Right size"], rows)


def random_targets(setup: Setup) -> None:
    def row(states: int, symbols: int) -> Sequence[object]:
        found, excess = [], []
        for seed in range(1000, 1005):
            target = targets.random_target(states, symbols, seed)
            training, test = target.sample(20_000, 1), target.sample(20_000, 2)
            data = targets.write_pautomac(setup.scratch / "random.txt", training, symbols)
            model, size, _ = learn(setup, data)
            fit = setup.json("eval", model, targets.write_pautomac(data, test, symbols))
            found.append(size)
            excess.append(fit["bits_per_event"] - target.bits_per_event(test))
        sizes = f"{min(found)} to {max(found)}"
        return states, symbols, sizes, f"{mean(excess):.4f}", f"{max(excess):.4f}"

    shapes = [(30, 4), (30, 60), (80, 8), (80, 20), (150, 4), (150, 12), (150, 60)]
    header = ["States", "Symbols", "States found", "Excess bits, mean", "Worst"]
    table("Five random targets a row, 20,000 sequences", header, (row(*shape) for shape in shapes))


def pautomac(setup: Setup) -> None:
    if not (folder := setup.pautomac):
        return
    excess, seconds = {}, {}
    for problem in range(1, 49):
        if not (data := folder / f"{problem}.pautomac.train").exists():
            continue
        model, _, timing = learn(setup, data)
        scores = measure([setup.nerode, "score", model, data.with_suffix(".test"), "--json"])
        ours = [json.loads(line)["log_prob"] for line in scores.output.splitlines()]
        solution = (folder / f"{problem}.pautomac_solution.txt").read_text().split()[1:]
        truth = [float(word) for word in solution]
        shift = math.log(sum(map(math.exp, ours)) / sum(truth))
        pairs = zip(truth, ours, strict=True)
        divergence = sum(p * (math.log(p) - q + shift) for p, q in pairs if p) / sum(truth)
        excess[problem], seconds[problem] = math.expm1(divergence), timing.seconds
    groups = {
        "Deterministic": DETERMINISTIC,
        "Deterministic, not tuned on (25 to 48)": {p for p in DETERMINISTIC if p > 24},
        "All": set(excess),
        "All, not tuned on (25 to 48)": set(range(25, 49)),
    }
    rows = [
        (
            name,
            len(run),
            f"{mean(excess[p] for p in run):.3%}",
            f"{sum(map(seconds.__getitem__, run)):.1f} s",
        )
        for name, group in groups.items()
        if (run := group & set(excess))
    ]
    table("PAutomaC", ["Problems", "Number", "Mean excess perplexity", "Learning, in all"], rows)


def real_data(setup: Setup) -> None:
    if not (data := setup.data):
        return

    def clicks(name: str) -> tuple[Log, Log]:
        folder = data / "clicks"
        return lines(folder / f"{name}.train.txt.gz"), lines(folder / f"{name}.test.txt.gz")

    def split(log: Log) -> tuple[Log, Log]:
        return [row for at, row in enumerate(log) if at % 5 != 4], log[4::5]

    def row(name: str, training: Log, test: Log, highest_order: int) -> Sequence[object]:
        # The peers need events that are numbers.
        numbers: dict[str, int] = {}
        seen, unseen = (
            [[numbers.setdefault(event, len(numbers)) for event in row] for row in log]
            for log in (training, test)
        )
        data = targets.write_pautomac(setup.scratch / "real.txt", seen, len(numbers))
        held_out = targets.write_pautomac(setup.scratch / "test.txt", unseen, len(numbers))
        model, states, timing = learn(setup, data, repeats=3)
        fit = setup.json("eval", model, held_out)
        estimate = json.loads(model.read_text())["training"]["fit"]["bits_per_event"]
        best = min(bits_by_order(training, test, highest_order))
        figures = (f"{bits:.3f}" for bits in (best, fit["bits_per_event"], estimate))
        peers = pdfa_peers.beside(setup, pdfa_peers.Rivalry(seen, held_out, model, timing))
        return name, *figures, f"{states:,}", timing, *peers

    def rows() -> Rows:
        yield row("MSNBC", *clicks("msnbc"), 3)
        yield row("Sepsis", *split(xes(data / "process/SEPSIS.xes.gz")), 5)
        yield row("Helpdesk", *split(xes(data / "process/Helpdesk.xes.gz")), 5)
        yield row("HDFS", *split(lines(data / "logs/hdfs/train.txt")), 5)
        names = [list(name) for name in (data / "words/names.txt").read_text().split()]
        yield row("Names", *split(names), 5)
        yield row("FIFA", *clicks("fifa"), 3)

    header = ["Data", "Best n-gram", "nerode", "Its own estimate", "States", "Learning"]
    table("Held-out bits per event", [*header, *pdfa_peers.names(setup)], rows())


def limited_size(setup: Setup) -> None:
    if not (data := setup.data):
        return
    test = Counter(map(tuple, lines(data / "clicks/msnbc.test.txt.gz")))

    def row(*options: object) -> Sequence[object]:
        model, states, timing = learn(setup, data / "clicks/msnbc.train.txt.gz", *options)
        drawn = measure([setup.nerode, "sample", model, "-n", test.total()]).output
        sample = Counter(tuple(json.loads(line)) for line in drawn.splitlines())
        distance = 2 * (test - sample).total() / test.total()
        return " ".join(map(str, options)) or "none", f"{states:,}", f"{distance:.3f}", timing

    header = ["Options", "States", "L1 from the test file to a sample", "Learning"]
    table("MSNBC", header, [row(), row("--max-states", 60)])


def speed(setup: Setup) -> None:
    target = targets.random_target(50, 20, seed=100)

    test = target.sample(20_000, 2)
    test_file = targets.write_pautomac(setup.scratch / "test.txt", test, 20)
    truth = target.bits_per_event(test)

    def row(count: int) -> Sequence[object]:
        sequences = target.sample(count, 1)
        data = targets.write_pautomac(setup.scratch / "speed.txt", sequences, 20)
        model, states, ours = learn(setup, data, repeats=5)
        excess = setup.json("eval", model, test_file)["bits_per_event"] - truth
        words = measure(["env", "LC_ALL=C", "wc", "-w", data], repeats=5)
        reading = f"{words.seconds:.3g} s (nerode takes {ours.seconds / words.seconds:.1f}x)"
        task = pdfa_peers.Rivalry(sequences, test_file, model, ours)
        found = f"{ours}; {states} states, {excess:.3f}"
        return f"{count:,}", found, reading, *pdfa_peers.beside(setup, task, truth)

    header = ["Sequences", "nerode", "`LC_ALL=C wc -w`", *pdfa_peers.names(setup)]
    rows = map(row, (10_000, 100_000, 1_000_000))
    table("A random target of 50 states and 20 symbols", header, rows)
