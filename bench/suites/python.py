"""The Python package: importing it, frames beside the command line, and lists beside AALpy.

Calls are timed inside their process, after its imports, with the data in memory.
"""

import importlib
import importlib.util
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from bench.harness import Setup, measure, table
from bench.suites.reading import ACTIVITIES, shuffled, walks

SEQUENCES = 10_000
SHOP_VISITS = Path(__file__).parents[2] / "examples" / "shop-visits.txt"
IMPORT = "import time; t = time.perf_counter(); import nerode; print(time.perf_counter() - t)"


def fastest(call: Callable[[], object], repeats: int) -> float:
    def once() -> float:
        start = time.perf_counter()
        call()
        return time.perf_counter() - start

    return min(once() for _ in range(repeats))


def importing(_: Setup) -> None:
    inside = min(float(measure([sys.executable, "-c", IMPORT]).output) for _ in range(10))
    bare, version = (
        measure([sys.executable, *args], repeats=10).seconds
        for args in (["-c", ""], ["-m", "nerode", "--version"])
    )
    rows = [("`import nerode`", inside), ("python -m nerode --version", version), ("python", bare)]
    table("Starting", ["", "ms"], [(name, f"{1000 * seconds:.0f}") for name, seconds in rows])


def frames(setup: Setup) -> None:
    import nerode

    path = setup.generated("frame.parquet", lambda path: shuffled().write_parquet(path))
    readers = {"pandas": "read_parquet", "polars": "read_parquet", "pyarrow.parquet": "read_table"}

    def rows() -> Iterator[tuple[str, str]]:
        # The same build as the package's, so that only the way in differs.
        command = measure([sys.executable, "-m", "nerode", "learn", path], repeats=2)
        yield "`nerode learn`, from Parquet", f"{command.seconds:.2f}"
        for library, function in readers.items():
            frame = getattr(importlib.import_module(library), function)(path)
            seconds = fastest(partial(nerode.learn, frame, quiet=True), 2)
            yield f"`nerode.learn`, from {library.partition('.')[0]}", f"{seconds:.2f}"

    table("Learning from 10M shuffled events", ["", "seconds"], rows())


def lists(_: Setup) -> None:
    import nerode

    if importlib.util.find_spec("aalpy") is None:
        return
    from aalpy.learning_algs import run_Alergia

    events = walks(SEQUENCES).group_by("case", maintain_order=True).agg("event")["event"]
    shop = nerode.learn(SHOP_VISITS, quiet=True)
    visits = shop.sample(SEQUENCES, observed=True)
    inputs = {
        "shop visits": visits,
        "shop visits, with an object for each event": [" ".join(one).split() for one in visits],
        "a random machine of 50 states": [[ACTIVITIES[e] for e in one] for one in events.to_list()],
    }

    def row(name: str, sequences: list[list[str]]) -> list[Any]:
        ours = fastest(partial(nerode.learn, sequences), 5)
        same = fastest(partial(nerode.learn, sequences, method="alergia"), 5)
        # AALpy's chains need one first event, and have no ends of their own.
        marked = [["(start)", *sequence, "(end)"] for sequence in sequences]
        theirs = fastest(partial(run_Alergia, marked, "mc", eps=0.05), 2)
        ratios = [f"{1000 * seconds:.1f} ms, {theirs / seconds:.0f}×" for seconds in (ours, same)]
        return [name, f"{sum(map(len, sequences)):,}", f"{1000 * theirs:,.0f} ms", *ratios]

    header = ["sequences from", "events", "`run_Alergia`", "`learn`", '`method="alergia"`']
    table("Learning from 10,000 lists", header, (row(*item) for item in inputs.items()))


def run(setup: Setup) -> None:
    if importlib.util.find_spec("nerode") is not None:
        setup.parts(importing, frames, lists)
