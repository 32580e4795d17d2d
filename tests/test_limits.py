"""Past each limit of docs/limits.md that a test can reach, under a cap on memory and time."""

import gzip
import json
import re
import resource
import subprocess
import sys
from pathlib import Path

import pytest

FIXTURES = Path(__file__).parent / "fixtures"
MB = 1 << 20
MEMORY = 1536 * MB
CPU_SECONDS = 20
WIDE = 20_000


@pytest.fixture
def capped(command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def cap():
        if sys.platform == "linux":
            resource.setrlimit(resource.RLIMIT_AS, (MEMORY, MEMORY))
        resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))

    def run(*args, statuses=(2,)):
        done = subprocess.run(
            [*command, "--threads", "2", *map(str, args)],
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            text=True,
            preexec_fn=cap,
            timeout=300,
        )
        assert done.returncode in statuses and "panicked" not in done.stderr, (args, done.stderr)
        assert len(done.stderr) < 3000
        return done.stderr

    return run


# A name, a start, and a megabyte to repeat so many times.
INPUTS = {
    "line": ("a.txt", "", "a " * (MB // 2), 4000),
    "name": ("a.txt", "a b\n", "x" * MB, 2),
    "id": ("a.csv", "event,id\na,1\nb,", "x" * MB, 2),
    "row": ("a.csv", 'id,event\n1,a\n1,"', "1,a\n" * (MB // 4), 4000),
    "plain row": ("a.csv", "id,event\n1,a\n", "," * MB, 40),
    "tag": ("a.xes", '<log><trace><string key="', "x" * MB, 4000),
    "columns": ("a.csv", "id,event", ",c" * (MB // 2), 1),
    "comment": ("a.xes", "<log><!--", "<a>\n" * (MB // 4), 4000),
    "nesting": ("a.xes", "<log><trace><event>", "<a>\n" * (MB // 4), 4000),
}


@pytest.mark.parametrize("limit", INPUTS)
def test_input(capped, limit):
    name, start, megabyte, times = INPUTS[limit]
    packed = gzip.compress(start.encode()) + gzip.compress(megabyte.encode()) * times
    Path(f"{name}.gz").write_bytes(packed)
    refusal = capped("learn", f"{name}.gz")
    assert name in refusal and re.search(r"limit|\d MB|100000 columns", refusal), refusal


def test_distinct_events(capped):
    with open("a.txt", "w") as file:
        for start in range(0, 10_001_000, 1000):
            print(" ".join(map(str, range(start, start + 1000))), file=file)
    assert "10,000,000 distinct events" in capped("learn", "a.txt")


def test_rows(capped, module):
    parquet, ones = module("pyarrow.parquet"), module("pyarrow").repeat(1, 1 << 20)
    parquet.write_table(module("pyarrow").table({"id": ones, "event": ones}), "part.parquet")
    # A footer that lists one row group over and over.
    whole, part = (parquet.read_metadata("part.parquet") for _ in range(2))
    for _ in range(2000):
        whole.append_row_groups(part)
    whole.write_metadata_file("a.parquet")
    assert "2,000,000,000 rows" in capped("learn", "a.parquet")


@pytest.mark.parametrize("start", ["", '{"symbols": ', '{"id": 1, "event": "a", "more": '])
@pytest.mark.parametrize("reader", ["learn", "learn-dfa", "info"])
def test_json_nested_without_end(capped, reader, start):
    Path("deep.jsonl").write_text(start + "[" * MB)
    assert "deep.jsonl" in capped(reader, "deep.jsonl")


TEACHER = ["--teacher", FIXTURES / "pdfa.json"]


@pytest.mark.parametrize(
    ("args", "words"),
    [
        (["compile", "(a{1000}){1000}{1000}"], "128 MB"),
        (["compile", "[ab]*a[ab]{40}"], "128 MB"),
        (["compile", "(" * 251 + "a" + ")" * 251], "nest"),
        (["audit", *TEACHER, "--spec", "(a{1000}){1000}{1000}"], "limit"),
        (["learn", __file__, "--pattern", "(?P<id>.)(?P<event>(a{1000}){1000}{1000})"], "limit"),
        (["sample", FIXTURES / "compiled.json", "--max-length", 20_000_001], "limit"),
        (["extract", *TEACHER, "--max-length", 100_001], "100000"),
        (["extract", *TEACHER, "--max-queries", 100_000_001], "100000000"),
        (["extract", *TEACHER, "--samples", 10_000_001], "10000000"),
        (["extract", "--teacher", "cat /dev/zero"], "256 MB"),
        (["extract", "--teacher", "exec sleep 30", "--timeout", 0.2], "--timeout"),
        (["export", FIXTURES / "extracted.json", "--to", "regex", "--max-size", 9], "--max-size"),
        (["compile", r"[\u4e00-\u9fff]{3000}"], "50000000 edges"),
        (["audit", *TEACHER, "--spec", r"\w{1000}"], "size limit"),
        (["extract", *TEACHER, "--test-samples", 10_000_001], "10000000"),
        (["audit", *TEACHER, "--spec", "a", "--max-listed", 10_000_001], "10000000"),
        (["info", "/dev/zero"], "not a nerode model"),
    ],
)
def test_options(capped, args, words):
    assert words in capped(*args)


def test_threads(cli):
    assert "1024" in cli("--threads", 1025, "info", FIXTURES / "pdfa.json", status=2).stderr


def test_groups_in_an_exported_regex(capped):
    capped("compile", "a{0,300}", "-o", "model.json", statuses=(0,))
    assert "200 groups" in capped("export", "model.json", "--to", "regex")


def test_learned_states(capped):
    Path("a.txt").write_text((" ".join(map(str, range(21_000))) + "\n") * 20)
    capped("learn", "a.txt", "-o", "model.json", statuses=(0,))
    assert len(json.loads(Path("model.json").read_text())["states"]) <= 20_001


def test_a_huge_model_file(capped):
    with open("huge.json", "w") as file:
        file.write("{")
        file.truncate(4097 * MB)
    assert "limit of 4 GB" in capped("info", "huge.json")


def save_pdfa(symbols, states):
    """Each state is its number of ends and its edges, whose events are numbers."""
    model = json.loads((FIXTURES / "pdfa.json").read_text())
    model["reading"], model["alphabet"] = {}, [f"e{symbol}" for symbol in range(symbols)]
    model["states"] = [
        {"id": number, "ends": ends, "edges": [[f"e{on}", to, count] for on, to, count in edges]}
        for number, (ends, edges) in enumerate(states)
    ]
    Path("model.json").write_text(json.dumps(model))
    Path("events.txt").write_text("e0 e1 e2\ne0 e0\nx e5\n")


def chain(event):
    return [(0, [(event(step), step + 1, 5)]) for step in range(WIDE)] + [(5, [])]


SHAPES = {
    "unused events": lambda: (WIDE, chain(lambda _: 0)),
    "chain": lambda: (WIDE, chain(lambda step: step)),
    "star": lambda: (WIDE, [(0, [(on, on + 1, 5) for on in range(WIDE)])] + [(5, [])] * WIDE),
    "endless": lambda: (1, [(1, [(0, 0, 1 << 52)])]),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_a_small_file_of_an_extreme_model_stays_cheap(capped, shape):
    save_pdfa(*SHAPES[shape]())
    for line in [
        "info model.json",
        "eval model.json events.txt",
        "check model.json events.txt",
        "predict model.json e0",
        "sample model.json -n 1",
        "diff model.json model.json",
        "report model.json events.txt -o page.html",
        "export model.json --to prism",
        "export model.json --to regex",
    ]:
        capped(*line.split(), statuses=(0, 1, 2) if line.startswith(("ex", "sa")) else (0, 1))


@pytest.mark.parametrize(
    ("shape", "line", "words"),
    [
        ("endless", "sample model.json", "hardly ever ends"),
        ("endless", "sample model.json --observed", "hardly ever ends"),
        ("chain", "export model.json --to prism", "--observed"),
        ("chain", "export model.json --to openfst", "--observed"),
    ],
)
def test_what_a_model_is_too_extreme_for(capped, shape, line, words):
    save_pdfa(*SHAPES[shape]())
    assert words in capped(*line.split())


def test_counts_too_large_to_be_exact(capped):
    save_pdfa(1, [(1 << 63, [(0, 0, 1 << 63)])])
    assert "2^53" in capped("info", "model.json")
