"""Every command and its Python twin at three sizes, and shapes that nothing was tuned to."""

import random
import sys
from collections.abc import Callable, Iterator, Sequence

from bench import pdfa_peers
from bench import pdfa_targets as targets
from bench.harness import Setup, measure, table
from bench.pdfa_targets import Sequences, Target, random_target
from bench.suites.pdfa import learn

USUAL_EVENTS = 500_000
SIZES = {"100 sequences": 100, "100,000": 100_000, "1,000,000": 1_000_000}
REGEX = "(a|b)*a(a|b){5}"

# The command line, then the same in Python. Words in braces are paths and numbers.
COMMANDS = [
    ("learn {data} -o {out}", "nerode.learn({data}).save({out})"),
    ("info {model}", "nerode.load({model}).info()"),
    ("score {model} {data}", "nerode.load({model}).score({data})"),
    ("eval {model} {data}", "nerode.load({model}).evaluate({data})"),
    ("check {model} {data}", "nerode.load({model}).check({data})"),
    ("predict {model} 0", "nerode.load({model}).predict(['0'])"),
    ("sample {model} -n {n}", "nerode.load({model}).sample({n})"),
    ("diff {model} {out}", "nerode.load({model}).diff(nerode.load({out}))"),
    ("export {model} --to svg", "nerode.load({model}).export('svg')"),
    ("report {model} {data} -o {out}", "nerode.load({model}).report({out}, {data})"),
    ("compile {regex} -o {out}", "nerode.compile({regex}).save({out})"),
    ("learn-dfa {examples} -o {out}", "nerode.learn_dfa({examples}).save({out})"),
]


def run(setup: Setup) -> None:
    setup.parts(commands, shapes, extremes)


def commands(setup: Setup) -> None:
    target, out = random_target(80, 30, seed=2000), setup.scratch / "out.json"
    dfa = setup.scratch / "dfa.json"
    measure([setup.nerode, "compile", REGEX, "-o", dfa])
    cells: dict[str, list[str]] = {line: [] for line, _ in COMMANDS}
    for n in SIZES.values():
        data = targets.write_pautomac(setup.scratch / "data.txt", target.sample(n, 1), 30)
        examples = setup.scratch / "examples.jsonl"
        drawn = measure([setup.nerode, "sample", dfa, "-n", max(n // 20, 100), "--labels"])
        examples.write_text(drawn.output)
        paths = {"data": data, "model": learn(setup, data)[0], "out": out, "examples": examples}
        words = {name: str(path) for name, path in paths.items()} | {"regex": REGEX}
        literals = {name: repr(word) for name, word in words.items()}
        for line, twin in COMMANDS:
            arguments = [word.format(n=n, **words) for word in line.split()]
            shell = measure([setup.nerode, *arguments], repeats=3)
            code = f"import nerode; {twin.format(n=n, **literals)}"
            python = measure([sys.executable, "-c", code], repeats=3, statuses=[0])
            cells[line].append(f"{shell} / {python}")
    rows = ([f"`{line.split()[0]}`", *row] for line, row in cells.items())
    table("Command line / Python, as whole processes", ["Command", *SIZES], rows)


def noise(symbols: int) -> Target:
    return targets.from_edges([{str(symbol): (0.9 / symbols, 0) for symbol in range(symbols)}])


def shapes(setup: Setup) -> None:
    def rows(
        name: str, target: Target, length: int, order: Callable[[Sequences], Sequences] = list
    ) -> Iterator[Sequence[object]]:
        test = target.sample(max(200_000 // length, 10), 2)
        test_file = targets.write_pautomac(setup.scratch / "test.txt", test, target.symbols)
        for events in (USUAL_EVENTS, 10 * USUAL_EVENTS):
            sequences = order(target.sample(events // length, 1))
            data = targets.write_pautomac(setup.scratch / "shape.txt", sequences, target.symbols)
            model, states, ours = learn(setup, data, repeats=3)
            truth = target.bits_per_event(test)
            excess = setup.json("eval", model, test_file)["bits_per_event"] - truth
            # The peers are run at the smaller size only, which keeps the suite to minutes.
            peers = [""] * len(pdfa_peers.names(setup))
            if events == USUAL_EVENTS:
                task = pdfa_peers.Rivalry(sequences, test_file, model, ours)
                peers = list(pdfa_peers.beside(setup, task, truth))
            size = f"{sum(map(len, sequences)) / 1e6:.1f}M"
            yield (name, size, ours, f"{states:,} of {target.states:,}", f"{excess:.4f}", *peers)

    def all_rows() -> Iterator[Sequence[object]]:
        yield from rows("Few long sequences", random_target(40, 10, 2001, 10_000), 10_000)
        yield from rows("Many short ones", random_target(40, 10, 2002, 2), 2)
        yield from rows("10,000 symbols", random_target(300, 10_000, 2003), 11)
        yield from rows("2,000 states", random_target(2_000, 30, 2004), 11)
        yield from rows("Sorted", random_target(60, 15, 2005), 11, sorted)
        yield from rows("Noise", noise(50), 9)

    header = ["Shape", "Events", "`learn`", "States", "Excess bits", *pdfa_peers.names(setup)]
    table("Shapes", header, all_rows())


def extremes(setup: Setup) -> None:
    def symbols(count: int) -> list[int]:
        return random.Random(1).choices(range(20), k=count)

    cases: dict[str, Callable[[], Sequences]] = {
        "One random sequence of 2M events": lambda: [symbols(2_000_000)],
        "One event 1M times": lambda: [[7] * 1_000_000],
        "200,000 sequences, each with a unique event": lambda: [
            [0, 1, 3 + unique, 2] for unique in range(200_000)
        ],
        "200 copies of a sequence of 5,000 events": lambda: [symbols(5_000)] * 200,
    }

    def row(name: str, sequences: Sequences) -> Sequence[object]:
        data = targets.write_lines(setup.scratch / "extreme.txt", sequences)
        _, states, timing = learn(setup, data)
        return name, timing, f"{states:,}"

    table(
        "Extremes",
        ["Input", "`learn`", "States"],
        (row(name, make()) for name, make in cases.items()),
    )
