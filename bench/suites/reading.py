"""Input: plain sequences beside wc, tables beside pandas and polars, XES beside pm4py and rustxes.

Loading alone is timed with `cargo build --release --example count`. Peers are timed inside their
process, after their imports.
"""

import gzip
import importlib.util
import json
import shutil
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from bench.harness import Setup, Timing, measure, table

CASES = 900_000
STATES = 50
STEPS = ("Create", "Check", "Approve", "Send", "Close")
THINGS = ("order", "invoice", "payment", "delivery")
ACTIVITIES = [f"{step} {thing}" for step in STEPS for thing in THINGS]

PANDAS = """
frame = pandas.read_parquet(path) if path.endswith("parquet") else pandas.read_csv(path)
frame["timestamp"] = pandas.to_datetime(frame["timestamp"])
frame.sort_values("timestamp", kind="stable").groupby("case_id")["activity"].apply(list)
"""
# The quickest of the ways tried. CSV's times stay text, which sorts right in this file.
POLARS = """
scan = polars.scan_parquet(path) if path.endswith("parquet") else polars.scan_csv(path)
scan = scan.cast({"activity": polars.Categorical})
"""
POLARS_GROUPINGS = (
    'scan.sort("timestamp").group_by("case_id").agg("activity")',
    'scan.group_by("case_id").agg(polars.col("activity").sort_by("timestamp"))',
)
PM4PY = "pm4py.read_xes(path, variant='iterparse', show_progress_bar=False)"
RUSTXES = "rustxes.import_xes(path)"


def walks(cases: int) -> Any:
    """Walks of a random machine, 11.1 events on average, as a frame in the order of the cases."""
    import numpy
    import polars

    random = numpy.random.default_rng(1)
    choices = random.integers(len(ACTIVITIES), size=(STATES, 6))
    targets = random.integers(STATES, size=(STATES, len(ACTIVITIES)))
    case = numpy.arange(cases)
    state = numpy.zeros(cases, dtype=int)
    time = 1_925_000_000_000 + random.integers(30_000_000_000, size=cases)
    steps = []
    while len(case):
        event = choices[state, random.integers(6, size=len(case))]
        steps.append(polars.DataFrame({"case": case, "event": event, "time": time}))
        goes_on = random.random(len(case)) > 0.09
        time = time + random.integers(1, 9_000_000, size=len(case))
        case, state, time = case[goes_on], targets[state, event][goes_on], time[goes_on]
    return polars.concat(steps).sort("case", maintain_order=True)


def event_table(cases: int, long_ids: bool = False) -> Any:
    import polars

    case = polars.col("case")
    halves = [case.hash(seed).cast(polars.String).str.zfill(18).str.tail(18) for seed in (1, 2)]
    return walks(cases).select(
        case_id=polars.concat_str(halves) if long_ids else polars.format("case-{}", case),
        activity=polars.lit(polars.Series(ACTIVITIES)).gather(polars.col("event")),
        timestamp=polars.from_epoch("time", "ms"),
        resource=polars.format("clerk{}", case % 97),
    )


def shuffled(long_ids: bool = False) -> Any:
    return event_table(CASES, long_ids).sample(fraction=1, shuffle=True, seed=1)


def write_lines(path: Path, counted: bool) -> None:
    import polars

    events = polars.col("event").cast(polars.String)
    lines = walks(1_000_000).group_by("case").agg(polars.len(), events.str.join(" "))
    with path.open("w") as file:
        file.write(f"{len(lines)} {len(ACTIVITIES)}\n" if counted else "")
        file.writelines(f"{n} {e}\n" if counted else f"{e}\n" for _, n, e in lines.iter_rows())


def write_arrays(path: Path) -> None:
    import polars

    events = walks(1_000_000).group_by("case").agg(polars.col("event").cast(polars.String))
    path.write_text("".join(f"{json.dumps(line)}\n" for line in events["event"].to_list()))


def wide() -> Any:
    import polars

    more = {f"x{number}": polars.col("resource").hash(number) % 100_000 for number in range(200)}
    return event_table(CASES // 20).with_columns(**more)


def write_small_files(folder: Path) -> None:
    folder.mkdir()
    for number, rows in enumerate(shuffled().head(300_000).iter_slices(100)):
        rows.write_csv(folder / f"{number}.csv")


def write_xes(path: Path) -> None:
    with path.open("w") as file:
        file.write('<?xml version="1.0" encoding="UTF-8"?>\n<log xes.version="1.0">\n')
        for (case,), rows in event_table(20_000).group_by("case_id", maintain_order=True):
            file.write(f'\t<trace>\n\t\t<string key="concept:name" value="{case}"/>\n')
            file.writelines(
                f'\t\t<event>\n\t\t\t<string key="org:resource" value="{resource}"/>\n'
                '\t\t\t<string key="lifecycle:transition" value="complete"/>\n'
                f'\t\t\t<string key="concept:name" value="{activity}"/>\n'
                f'\t\t\t<date key="time:timestamp" value="{time.isoformat()}+00:00"/>\n'
                "\t\t</event>\n"
                for _, activity, time, resource in rows.iter_rows()
            )
            file.write("\t</trace>\n")
        file.write("</log>\n")


def write_access_log(path: Path) -> None:
    import polars

    case = polars.col("case")
    line = polars.format(
        '10.{}.{}.{} - - [{}] "GET /shop/{}/item/{}?from=mail HTTP/1.1" 200 512 "-" "Mozilla/5.0"',
        case // 65536,
        case // 256 % 256,
        case % 256,
        polars.from_epoch("time", "ms").dt.strftime("%d/%b/%Y:%H:%M:%S +0000"),
        polars.lit(polars.Series(ACTIVITIES)).str.replace(" ", "-").gather(polars.col("event")),
        polars.col("time") % 9973,
    )
    lines = walks(CASES // 5).sort("time").select(line)
    lines.write_csv(path, include_header=False, quote_style="never")


def unpack(source: Path, path: Path) -> None:
    with gzip.open(source) as packed, path.open("wb") as file:
        shutil.copyfileobj(packed, file)


def pack(source: Path, path: Path) -> None:
    with source.open("rb") as file, gzip.open(path, "wb", compresslevel=3) as packed:
        shutil.copyfileobj(file, packed)


def files(path: Path) -> list[Path]:
    return sorted(path.iterdir()) if path.is_dir() else [path]


def load(setup: Setup, path: Path, repeats: int = 5) -> Timing:
    return measure(
        [setup.nerode.parent / "examples" / "count", *files(path)], repeats, statuses=(0,)
    )


def peer(module: str, code: str, path: Path, repeats: int = 1) -> Timing | None:
    if importlib.util.find_spec(module) is None:
        return None
    program = (
        f"import sys, time, {module}\npath = sys.argv[1]\nstart = time.perf_counter()\n"
        f"{code}\nprint(time.perf_counter() - start)"
    )
    runs = [measure([sys.executable, "-c", program, path], statuses=(0,)) for _ in range(repeats)]
    return Timing(min(float(run.output.split()[-1]) for run in runs), runs[0].megabytes, "")


def beside(theirs: Timing | None, ours: Timing) -> str:
    return f"{theirs} ({theirs.seconds / ours.seconds:.1f}x)" if theirs else "not installed"


def with_bytes_per_event(timing: Timing) -> str:
    return f"{timing} ({timing.megabytes * 1e6 / int(timing.output.split()[1]):.0f} B an event)"


def sequences(setup: Setup) -> None:
    def rows() -> Iterator[list[object]]:
        for name, counted in ("lines", False), ("pautomac", True):
            path = setup.generated(f"walks.{name}", partial(write_lines, counted=counted))
            wc = measure(["env", "LC_ALL=C", "wc", "-w", path], 5)
            ours = load(setup, path)
            yield [name, ours, f"{wc.seconds:.3g} s", f"{ours.seconds / wc.seconds:.2f}"]

    table("1M sequences, 11M events", ["Format", "Loading", "wc -w", "Ratio"], rows())


def tables(setup: Setup) -> list[Path]:
    return [
        setup.generated("events.csv", lambda path: shuffled().write_csv(path)),
        setup.generated("events.parquet", lambda path: shuffled().write_parquet(path)),
    ]


def loading_tables(setup: Setup) -> None:
    def rows() -> Iterator[list[object]]:
        for path in tables(setup):
            ours = load(setup, path)
            codes = [f"{POLARS}{way}.collect(engine='streaming')" for way in POLARS_GROUPINGS]
            runs = filter(None, (peer("polars", code, path, 2) for code in codes))
            best = min(runs, key=lambda run: run.seconds)
            yield [path.name, with_bytes_per_event(ours), beside(best, ours)]

    table("10M shuffled events: loading", ["File", "nerode", "polars at its best"], rows())


def learning(setup: Setup, path: Path) -> None:
    ours = measure([setup.nerode, "learn", path, "-o", setup.scratch / "events.json"], 2)
    row = [path.name, ours, beside(peer("pandas", PANDAS, path), ours)]
    table("10M shuffled events: to a model", ["File", "nerode learn", "pandas, grouping"], [row])


def learning_from_csv(setup: Setup) -> None:
    learning(setup, tables(setup)[0])


def learning_from_parquet(setup: Setup) -> None:
    learning(setup, tables(setup)[1])


def other_shapes(setup: Setup) -> None:
    writers: dict[str, Callable[[Path], object]] = {
        "long-ids.csv": lambda path: shuffled(long_ids=True).write_csv(path),
        "all-quoted.csv": lambda path: shuffled().write_csv(path, quote_style="always"),
        "us-dates.csv": lambda path: shuffled().write_csv(path, datetime_format="%D %r"),
        "events.jsonl": lambda path: shuffled().head(2_000_000).write_ndjson(path),
        "access.log": write_access_log,
        "arrays.jsonl": write_arrays,
        "events.csv.gz": lambda path: pack(tables(setup)[0], path),
        "wide.csv": lambda path: wide().write_csv(path),
        "wide.parquet": lambda path: wide().write_parquet(path),
        "small-files": write_small_files,
    }

    def rows() -> Iterator[list[object]]:
        for name, write in writers.items():
            path = setup.generated(name, write)
            ours = load(setup, path, 2)
            events = f"{int(ours.output.split()[1]):,}"
            size = sum(file.stat().st_size for file in files(path))
            counting = measure(["wc", "-l", *files(path)], 2)
            yield [name, f"{size / 1e6:.0f} MB", events, ours, f"{counting.seconds:.2g} s"]

    table("Other shapes: loading", ["File", "Size", "Events", "nerode", "wc -l"], rows())


def xes(setup: Setup) -> None:
    paths = [setup.generated("events.xes", write_xes)]
    if setup.data:
        packed = setup.data / "process" / "bpi_challenge_2013_incidents.xes.gz"
        paths += [packed, setup.generated(packed.stem, partial(unpack, packed))]

    def rows() -> Iterator[list[object]]:
        for path in paths:
            ours = load(setup, path)
            peers = peer("pm4py", PM4PY, path), peer("rustxes", RUSTXES, path, 3)
            yield [path.name, ours, *(beside(theirs, ours) for theirs in peers)]

    table("XES: loading", ["File", "nerode", "pm4py iterparse", "rustxes"], rows())


def run(setup: Setup) -> None:
    setup.parts(
        sequences, loading_tables, learning_from_csv, learning_from_parquet, other_shapes, xes
    )
