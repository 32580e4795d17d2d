"""Anomalies found and false alarms raised by `check`, changes found by `diff`, and their speed."""

import gzip
import json
import random
import re
import statistics
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

from bench.harness import Setup, measure, table
from bench.public_data import lines, xes

Events = list[str]
Machine = list[dict[str, tuple[int, float]]]

HDFS_NORMAL = 553_366
END = ""


def run(setup: Setup) -> None:
    setup.parts(hdfs, protocols, small_logs, rates, changes, speed)


def written(path: Path, sequences: Iterable[Events]) -> Path:
    path.write_text("".join(json.dumps(events) + "\n" for events in sequences))
    return path


def learned(setup: Setup, name: str, sequences: Iterable[Events]) -> Path:
    model = setup.scratch / f"{name}.json"
    measure([setup.nerode, "learn", written(model.with_suffix(".jsonl"), sequences), "-o", model])
    return model


def findings(setup: Setup, model: Path, sequences: Iterable[Events], *options: str) -> list[Any]:
    path = written(setup.scratch / "checked.jsonl", sequences)
    output = measure([setup.nerode, "check", model, path, "--json", *options]).output
    return [json.loads(line) for line in output.splitlines()]


def printed_rate(setup: Setup, model: Path, *options: str) -> float:
    path = written(setup.scratch / "checked.jsonl", [["any"]])
    output = measure([setup.nerode, "check", model, path, *options]).output
    return float(re.findall(r"Expect about ([\d.]+)%", output)[0]) / 100


def interval(count: int, trials: int) -> tuple[float, float]:
    """Wilson's 95% interval for a rate."""
    z = statistics.NormalDist().inv_cdf(0.975)
    spread = z * (count * (1 - count / trials) + z * z / 4) ** 0.5
    centre, scale = count + z * z / 2, trials + z * z
    return max(centre - spread, 0) / scale, (centre + spread) / scale


def logs(data: Path) -> Iterator[tuple[str, list[Events]]]:
    yield "Sepsis", xes(data / "process/SEPSIS.xes.gz")
    yield "Receipt", xes(data / "process/receipt.xes.gz")
    yield "Helpdesk", xes(data / "process/Helpdesk.xes.gz")
    yield "BPI 2013", xes(data / "process/bpi_challenge_2013_incidents.xes.gz")
    yield "HDFS", lines(data / "logs/hdfs/train.txt") + lines(data / "logs/hdfs/normal.txt")
    yield "Names", [list(name) for (name,) in lines(data / "words/names.txt")]
    yield "FIFA", lines(data / "clicks/fifa.train.txt.gz")
    yield "MSNBC", lines(data / "clicks/msnbc.train.txt.gz")


def hdfs(setup: Setup) -> None:
    if setup.data is None:
        return
    train, normal, abnormal = (
        lines(setup.data / f"logs/hdfs/{name}.txt") for name in ("train", "normal", "abnormal")
    )

    def row(name: str, train: list[Events], normal: list[Events]) -> list[object]:
        model = learned(setup, "hdfs", train)
        caught, false = len(findings(setup, model, abnormal)), len(findings(setup, model, normal))
        low, high = interval(false, len(normal))
        best, f1, worst = (
            2 * caught / (caught + len(abnormal) + rate * HDFS_NORMAL)
            for rate in (low, false / len(normal), high)
        )
        printed = f"{printed_rate(setup, model):.2%}"
        return [name, f"{caught:,}", false, printed, f"{f1:.3f}", f"{worst:.3f} to {best:.3f}"]

    def rows() -> Iterator[list[object]]:
        yield row("The published split", train, normal)
        for seed in range(5):
            pooled = random.Random(seed).sample(train + normal, len(train) + len(normal))
            yield row(
                f"Normal blocks dealt again, {seed + 1}", pooled[: len(train)], pooled[len(train) :]
            )

    header = ["Split", f"Caught of {len(abnormal):,}", f"False alarms in {len(normal):,}"]
    table("HDFS", [*header, "Printed rate", "F1", "95% interval"], rows())


def protocol(states: int, events: int, seed: int, rarest: float = 0.1) -> Machine:
    """A line of states, some with a choice that skips ahead or loops back."""
    rng = random.Random(seed)
    machine: Machine = []
    for state in range(states - 1):
        names = [f"e{event}" for event in rng.sample(range(events), rng.choice([1, 1, 2, 2, 3]))]
        others = (min(max(state + rng.randint(-3, 4), 0), states - 1) for _ in names[1:])
        steps = [
            (state + 1, 1.0),
            *((target, 0.8 * (rarest / 0.8) ** rng.random()) for target in others),
        ]
        machine.append(dict(zip(names, steps, strict=True)))
    return [*machine, {END: (0, 1.0)}]


def sample(machine: Machine, count: int, seed: int) -> Iterator[Events]:
    rng = random.Random(seed)
    choices = [(list(row), [weight for _, weight in row.values()]) for row in machine]
    for _ in range(count):
        state, events = 0, []
        while (event := rng.choices(*choices[state])[0]) != END:
            events.append(event)
            state = machine[state][event][0]
        yield events


def allows(machine: Machine, events: Events) -> bool:
    state = 0
    for event in [*events, END]:
        if event not in machine[state]:
            return False
        state = machine[state][event][0]
    return True


EDITS: dict[str, Callable[[Events, int], Events]] = {
    "wrong order": lambda events, at: [*events[:at], events[at + 1], events[at], *events[at + 2 :]],
    "missing event": lambda events, at: events[:at] + events[at + 1 :],
    "extra event": lambda events, at: events[: at + 1] + events[at:],
}


def broken(machine: Machine, normal: list[Events], reason: str, rng: random.Random) -> list[Events]:
    """The sequences, each with one edit, that the machine no longer allows."""
    edited = (EDITS[reason](walk, rng.randrange(len(walk) - 1)) for walk in normal)
    return [walk for walk in edited if not allows(machine, walk)]


def protocols(setup: Setup) -> None:
    def row(states: int, events: int, rarest: float, count: int) -> list[object]:
        machine, rng = protocol(states, events, states, rarest), random.Random(0)
        model = learned(setup, "protocol", sample(machine, count, 1))
        normal = list(sample(machine, 10_000, 2))
        cells = []
        for reason in EDITS:
            faulty = broken(machine, normal[:2000], reason, rng)
            reasons = [finding["reason"] for finding in findings(setup, model, faulty)]
            cells.append(
                f"{len(reasons) / len(faulty):.1%} ({reasons.count(reason) / len(faulty):.0%})"
            )
        return [
            states,
            events,
            f"{rarest:.1%}",
            f"{count:,}",
            *cells,
            f"{len(findings(setup, model, normal)) / len(normal):.2%}",
        ]

    shapes = [(12, 8, 0.1), (60, 25, 0.1), (30, 12, 0.001), (60, 25, 0.001)]
    table(
        "Strict protocols: faults caught (and given the planted reason)",
        [
            "States",
            "Events",
            "Rarest choice",
            "Training sequences",
            "Swapped",
            "Dropped",
            "Repeated",
            "False alarms",
        ],
        (row(*shape, count) for shape in shapes for count in (200, 1000, 20_000)),
    )


def small_logs(setup: Setup) -> None:
    def measured(states: int, events: int, seed: int) -> tuple[float, float]:
        machine, rng = protocol(states, events, seed, 0.001), random.Random(0)
        model = learned(setup, "protocol", sample(machine, 200, 1))
        normal = list(sample(machine, 1000, 2))
        faulty = [walk for reason in EDITS for walk in broken(machine, normal[:200], reason, rng)]
        caught, false = (
            len(findings(setup, model, walks)) / len(walks) for walks in (faulty, normal)
        )
        return caught, false

    def row(states: int, events: int, seeds: range) -> list[object]:
        caught, false = zip(*(measured(states, events, seed) for seed in seeds), strict=True)
        rates = [f"{min(caught):.1%}", f"{statistics.mean(false):.2%}", f"{max(false):.1%}"]
        return [states, events, *rates, f"{sum(rate < 0.01 for rate in false)} of {len(seeds)}"]

    table(
        "Many protocols with 0.1% choices, each learned from 200 sequences",
        ["States", "Events", "Least caught", "Mean false alarms", "Most", "Under 1%"],
        [row(30, 12, range(100, 140, 2)), row(60, 25, range(101, 140, 2))],
    )


def rates(setup: Setup) -> None:
    if setup.data is None:
        return
    options = [(), ("--false-alarm-rate", "1%"), ("--false-alarm-rate", "5%")]

    def row(name: str, log: list[Events]) -> list[object]:
        # Small logs are held out five times over, so that every sequence is tested.
        folds = range(5 if len(log) < 20_000 else 1)
        printed, flagged, tested = [0.0] * len(options), [0] * len(options), 0
        for fold in folds:
            model = learned(setup, "log", (log[at] for at in range(len(log)) if at % 5 != fold))
            tested += len(log[fold::5])
            for column, option in enumerate(options):
                printed[column] += printed_rate(setup, model, *option) / len(folds)
                flagged[column] += len(findings(setup, model, log[fold::5], *option))
        cells = (
            f"{rate:.2%} / {count / tested:.2%} ({low:.2%} to {high:.2%})"
            for rate, count in zip(printed, flagged, strict=True)
            for low, high in [interval(count, tested)]
        )
        return [name, f"{tested:,}", *cells]

    table(
        "False alarms: printed / held out (95% interval)",
        ["Log", "Held out", "Default", "At 1%", "At 5%"],
        (row(name, log) for name, log in logs(setup.data)),
    )


def changes(setup: Setup) -> None:
    if setup.data is None:
        return

    def row(name: str, log: list[Events]) -> list[object]:
        rng = random.Random(0)
        rng.shuffle(log)
        first, second = learned(setup, "first", log[::2]), learned(setup, "second", log[1::2])
        timing = measure([setup.nerode, "diff", first, second, "--json"])
        # Half of the sequences that come to one common event now end there.
        event = statistics.mode(events[2] for events in log if len(events) > 3)
        cut = (
            events[: events.index(event) + 1] if event in events and rng.random() < 0.5 else events
            for events in log[1::2]
        )
        planted = setup.json("diff", first, learned(setup, "second", cut))["changes"][:1]
        found = any(
            event in change["situation"]
            and any(shift["event"] is None for shift in change["shifts"])
            for change in planted
        )
        return [name, len(json.loads(timing.output)["changes"]), "yes" if found else "no", timing]

    table(
        "Changes",
        ["Log", "Between random halves", "A planted change comes first", "Time"],
        (row(name, log) for name, log in logs(setup.data)),
    )


def speed(setup: Setup) -> None:
    machine = protocol(30, 12, seed=30)
    model = learned(setup, "speed", sample(machine, 20_000, 1))

    def row(name: str, faulty: float) -> list[object]:
        def write(path: Path) -> None:
            rng, walks = random.Random(0), list(sample(machine, 50_000, 2))
            swap, events = EDITS["wrong order"], 0
            with path.open("w") as file:
                while events < 10_000_000:
                    walk = rng.choice(walks)
                    walk = (
                        swap(walk, rng.randrange(len(walk) - 1)) if rng.random() < faulty else walk
                    )
                    events += len(walk)
                    file.write(" ".join(walk) + "\n")

        return timed(name, model, setup.generated(f"check-{faulty}.txt", write))

    def timed(name: str, model: Path, path: Path) -> list[object]:
        reading = measure([setup.nerode.parent / "examples" / "count", path], repeats=5)
        commands = [["check"], ["check", "--json"], ["score"]]
        runs = (measure([setup.nerode, *words, model, path], repeats=5) for words in commands)
        return [name, reading, *(f"{run} ({run.seconds / reading.seconds:.1f}×)" for run in runs)]

    def real(data: Path, name: str) -> list[object]:
        train, test = (data / f"clicks/{name.lower()}.{part}.txt.gz" for part in ("train", "test"))
        model = setup.generated(
            f"{name}.json", lambda path: measure([setup.nerode, "learn", train, "-o", path])
        )
        text = gzip.decompress(test.read_bytes())
        copies = round(10_000_000 / len(text.split()))
        path = setup.generated(f"check-{name}.txt", lambda path: path.write_bytes(text * copies))
        return timed(f"{name}, repeated", model, path)

    rows = [row("A protocol, 1% swapped", 0.01), row("A protocol, all swapped", 1.0)]
    if setup.data is not None:
        rows += [real(setup.data, "MSNBC"), real(setup.data, "FIFA")]
    table("10M events", ["Input", "Reading alone", "check", "check --json", "score"], rows)
