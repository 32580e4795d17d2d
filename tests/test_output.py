"""No failure damages a file that was there, with any command that writes."""

import gzip
import json
import os
import resource
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

FIXTURES = Path(__file__).parent / "fixtures"
PRECIOUS = "the work of many hours\n"

# Each takes the path to write next. Its second or third word is a file that it reads.
WRITERS = {
    "learn": "learn visits.txt -o",
    "learn-report": "learn visits.txt --report",
    "learn-dfa": "learn-dfa labels.jsonl -o",
    "extract": "extract --teacher model.json -o",
    "extract-examples": "extract --teacher model.json --save-examples",
    "export": "export model.json --to dot -o",
    "report": "report model.json -o",
    "report-data": "report model.json visits.txt -o",
    "compile": "compile a+b -o",
}
each_writer = pytest.mark.parametrize("writer", WRITERS.values(), ids=WRITERS)
each_reading_writer = pytest.mark.parametrize(
    "writer", [writer for name, writer in WRITERS.items() if name != "compile"]
)


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copyfile(FIXTURES / "pdfa.json", "model.json")
    shutil.copyfile(FIXTURES / "compiled.json", "dfa.json")
    Path("visits.txt").write_text("home search\nhome stray cart\n" * 20)
    Path("labels.jsonl").write_text('{"symbols": ["a"], "accept": true}\n')
    Path("out").write_text(PRECIOUS)


@pytest.fixture
def run(command):
    def run(line, *more, status=2, program=command, **settings):
        settings = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | settings
        done = subprocess.run([*program, *line.split(), *more], timeout=60, text=True, **settings)
        assert done.returncode == status, done.stderr
        return done.stderr

    return run


def contents():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def source_of(writer):
    return [word for word in writer.split() if "." in word][-1]


def room_for_100_bytes(reaction):
    def limit():
        signal.signal(signal.SIGXFSZ, reaction)
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))

    return limit


@each_writer
def test_a_full_disk_changes_nothing(run, writer):
    before = contents()
    assert "out: cannot write" in run(writer, "out", preexec_fn=room_for_100_bytes(signal.SIG_IGN))
    assert contents() == before


@each_writer
@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has /dev/full")
def test_a_full_device_is_an_error(run, writer):
    assert "No space left" in run(writer, "/dev/full")


@each_writer
def test_a_kill_in_mid_write_keeps_the_old_file(run, command, writer):
    if command[0] == sys.executable:
        # Python ignores the signal that makes the 101st byte fatal.
        fatal = "import signal, runpy; signal.signal(signal.SIGXFSZ, signal.SIG_DFL); "
        command = [sys.executable, "-Bc", fatal + "runpy.run_module('nerode', run_name='__main__')"]
    limit = room_for_100_bytes(signal.SIG_DFL)
    run(writer, "out", status=-signal.SIGXFSZ, program=command, preexec_fn=limit)
    assert Path("out").read_text() == PRECIOUS
    assert [path.stat().st_size for path in Path().glob(".nerode-*")] == [100]


@pytest.fixture
def closed_pipe():
    reader, writer = os.pipe()
    os.close(reader)
    yield writer
    os.close(writer)


@each_writer
def test_a_closed_pipe_still_leaves_a_whole_file(run, writer, closed_pipe):
    run(writer, "expected", status=0)
    assert "error" not in run(writer, "out", status=0, stdout=closed_pipe)
    assert Path("out").read_bytes() == Path("expected").read_bytes()


@pytest.mark.parametrize(
    ("line", "status"),
    [
        ("sample model.json -n 1000000000000", 0),
        ("score model.json visits.txt", 0),
        ("completions bash", 0),
        ("check model.json visits.txt", 1),
        ("check model.json visits.txt --each", 1),
        ("diff model.json dfa.json", 1),
    ],
)
def test_a_closed_pipe_is_quiet_and_hides_no_finding(run, line, status, closed_pipe):
    assert "error" not in run(line, status=status, stdout=closed_pipe)


@each_writer
@pytest.mark.parametrize(
    "path", ["missing/out", "out/out", ".", "new/", "x" * 300, "loop", "out"], ids=lambda p: p[:11]
)
def test_a_bad_path_is_reported_before_any_work(run, writer, path):
    Path("loop").symlink_to("loop")
    Path("out").chmod(0o444)
    if writer.startswith("extract"):
        writer = writer.replace("model.json", "false")
    elif not writer.startswith("compile"):
        # Opening a pipe that nobody writes to would wait for ever.
        os.remove(source_of(writer))
        os.mkfifo(source_of(writer))
    before = contents()
    assert run(writer, path).startswith(f"error: {path}: ")
    assert contents() == before


@each_reading_writer
def test_an_input_is_never_the_output(run, writer):
    source = source_of(writer)
    Path("soft").symlink_to(source)
    Path("hard").hardlink_to(source)
    Path("here").symlink_to(".")
    before = contents()
    for path in [source, os.path.abspath(source), "soft", "hard", f"here/{source}"]:
        assert "also an input" in run(writer, path)
    assert contents() == before


def test_nor_is_the_file_behind_standard_input(run):
    with open("visits.txt") as visits:
        assert "also an input" in run("learn - -o visits.txt", stdin=visits)


@pytest.mark.parametrize("reader", ["score", "check"])
def test_standard_output_is_never_read(run, reader):
    with open("out", "a") as out:
        assert "standard output" in run(f"{reader} model.json visits.txt out", stdout=out)


@pytest.mark.parametrize(
    "call", ["save('out')", "report('out')", "export('dot', 'out')", "report('out', 'out')"]
)
def test_python_keeps_the_old_file_too(run, call):
    before = contents()
    python = [sys.executable, "-Bc", f"import nerode; nerode.load('model.json').{call}"]
    refusal = run("", status=1, program=python, preexec_fn=room_for_100_bytes(signal.SIG_IGN))
    assert ("also an input" if call.count("out") == 2 else "out: cannot write") in refusal
    assert contents() == before


@pytest.mark.parametrize("reader", ["learn", "learn-dfa", "report model.json"])
@pytest.mark.parametrize("name", ["main.tok", "labels.txt", "next-symbols.jsonl"])
def test_nor_is_a_part_of_a_flare_folder(run, reader, name):
    Path("flare").mkdir()
    Path("flare/main.tok").write_text("a b\nb\n")
    Path("flare/labels.txt").write_text("1\n0\n")
    assert "also an input" in run(f"{reader} flare -o flare/{name}")


@pytest.mark.parametrize(
    "line", ["learn visits.txt --report", "extract --teacher model.json --cache"]
)
@pytest.mark.parametrize("alias", ["new", "here/new", "ahead"])
def test_two_outputs_cannot_share_a_new_file(run, line, alias):
    Path("here").symlink_to(".")
    Path("ahead").symlink_to("new")
    assert "another output" in run(line, alias, "-o", "new")


def test_a_link_and_permissions_survive(run):
    Path("out").chmod(0o600)
    for link, target in [("link", "out"), ("ahead", "new")]:
        Path(link).symlink_to(target)
        run("compile a -o", link, status=0)
        assert Path(link).is_symlink() and json.loads(Path(target).read_text())["kind"] == "dfa"
    assert Path("out").stat().st_mode & 0o777 == 0o600


def test_the_group_survives(run):
    # Root may give a file to any group, and others to one of theirs.
    groups = [12345] if os.geteuid() == 0 else os.getgroups() or [os.getegid()]
    os.chown("out", -1, max(groups))
    run("compile a -o out", status=0)
    assert Path("out").stat().st_gid == max(groups)


@pytest.mark.parametrize("path", ["-", "/dev/stdout"])
def test_standard_output_is_added_to(run, path):
    with open("out", "a") as log:
        run("export model.json --to dot -o", path, status=0, stdout=log)
    assert Path("out").read_text().startswith(PRECIOUS + "digraph")


@pytest.mark.parametrize(
    "options",
    ["--max-states 0", "--delta 2", "--epsilon nan", "--mu 0.1", "--method x", "--gap 1h", "-z"],
)
def test_a_bad_option_keeps_the_old_model(run, options):
    before = contents()
    assert "error" in run(f"learn visits.txt -o model.json {options}")
    assert contents() == before


BROKEN = {
    "empty.txt": b"",
    "blank.txt": b"\n \n",
    "header.csv": b"id,event\n",
    "quote.csv": b'id,event\n1,a\n1,"b',
    "cut.txt.gz": gzip.compress(b"a b\n" * 999)[:-9],
    "cut.jsonl": b'["a"]\n["a", "b',
    "cut.xes": b'<log><trace><event><string key="concept:name" value="a"/></event></trace>',
    "cut.pautomac": b"3 2\n2 0 1\n1 0\n",
    "cut.parquet": b"PAR1\x15\x04",
}


@pytest.mark.parametrize("name", BROKEN)
def test_empty_or_cut_off_input_keeps_the_old_model(run, name):
    Path(name).write_bytes(BROKEN[name])
    before = contents()
    assert name in run(f"learn {name} -o model.json")
    assert contents() == before
