"""`extract` and `audit` with programs, functions and saved models as teachers."""

import json
import os
import pickle
import shlex
import signal
import subprocess
import sys
import time
from pathlib import Path

import nerode
import pytest

EXAMPLES = Path(__file__).parents[1] / "examples"
PYTHON = shlex.quote(sys.executable)
TEACHER = f"{PYTHON} {shlex.quote(str(EXAMPLES / 'teacher.py'))}"
BRACKETS = r"[()\[\]]*"


def script(folder, body):
    """A teacher that starts a child, writes both process ids, and runs `body` on each request."""
    path = folder / "teacher.py"
    path.write_text(
        "import json, os, subprocess, sys, time\n"
        "child = subprocess.Popen(['sleep', '60'], stdout=subprocess.DEVNULL)\n"
        f"open({str(folder / 'ids')!r}, 'w').write(f'{{os.getpid()}} {{child.pid}}')\n"
        "print('my last words', file=sys.stderr, flush=True)\n"
        "def say(answers): print(json.dumps({'answers': answers}), flush=True)\n"
        f"for line in sys.stdin:\n    prefixes = json.loads(line)['prefixes']\n    {body}\n"
    )
    return f"{PYTHON} {shlex.quote(str(path))}"


def eventually(condition):
    deadline = time.monotonic() + 20
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def assert_nothing_is_left(folder):
    def is_running(process):
        stat = Path(f"/proc/{process}/stat")
        return stat.exists() and ") Z" not in stat.read_text()

    eventually(lambda: not any(map(is_running, (folder / "ids").read_text().split())))


def counter(modulus, asked=None):
    def teacher(prefixes):
        if asked is not None:
            asked.extend(prefixes)
        free, last = {"next": {"a": 0.5, "b": 0.5}}, {"next": {"a": 0.5}, "end": 0.5}
        return [free if prefix.count("a") % modulus else last for prefix in prefixes]

    return teacher


def test_the_command_line_and_python_agree(cli, tmp_path):
    cli("extract", "--teacher", TEACHER, "--samples", 10, "-o", tmp_path / "m.json", "--threads", 1)
    assert nerode.extract(TEACHER, samples=10).to_json() == (tmp_path / "m.json").read_text()
    info = json.loads(cli("info", tmp_path / "m.json", "--json").stdout)
    assert (info["states"], info["complete"]) == (15, True) and info["queries"] > 15

    printed = json.loads(
        cli("audit", "--teacher", TEACHER, "--spec", BRACKETS, "--json", status=1).stdout
    )
    found = nerode.audit(TEACHER, spec=BRACKETS)
    assert found == printed and found.violations[0]["text"] == "[([?])]"
    assert str(pickle.loads(pickle.dumps(found))) == str(found)
    cli("audit", "--teacher", TEACHER, "--spec", tmp_path / "m.json", "--max-queries", 500)


def test_a_saved_model_teaches_the_steps_it_saw(cli, tmp_path):
    model = nerode.learn(EXAMPLES / "shop-visits.txt", quiet=True)
    model.save(tmp_path / "pdfa.json")
    cli("extract", "--teacher", tmp_path / "pdfa.json", "-o", tmp_path / "dfa.json")
    assert nerode.load(tmp_path / "dfa.json").equivalent(model.to_dfa())
    assert not nerode.audit(model, spec=model.to_dfa(), max_queries=1000).violations
    assert "no probabilities" in cli("extract", "--teacher", tmp_path / "dfa.json", status=2).stderr


def test_labelled_examples_can_be_learned_from_again(cli, tmp_path):
    (tmp_path / "mine.txt").write_text("( )\n( ] )\n")
    saved = tmp_path / "labelled.jsonl"
    options = ["--method", "passive", "--strings", tmp_path / "mine.txt", "--save-examples", saved]
    cli("extract", "--teacher", TEACHER, *options, "-o", tmp_path / "m.json")
    first, rejected, *samples = map(json.loads, saved.read_text().splitlines())
    assert first["accept"] == [True, False, True] and len(samples) == 300
    assert rejected["next"][2:] == [[], []]
    assert nerode.learn_dfa(saved).equivalent(nerode.load(tmp_path / "m.json"))


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("sys.exit(3)", "exit status: 3"),
        ("time.sleep(60)", "did not answer within 2s"),
        ("print('loading', flush=True)", "It began: loading"),
        ("say([{'next': {'a': float('nan')}, 'end': 0.5}])", "NaN"),
        ("say([{'next': {'a': -0.5}, 'end': 0.5}])", "-0.5"),
        ("say([{'next': {'a': 0.9}, 'end': 0.9}])", "add up to 1.8"),
        ("say([{'next': {}, 'end': 0}])", "neither"),
        ("say([{'next': {'a': 0.5}, 'eos': 0.5}])", "eos"),
        ("say([])", "one for each prefix"),
        ("sys.stderr.write('x' * 10**6 + 'my last words'); sys.exit()", "without answering"),
    ],
)
def test_a_broken_teacher_is_an_error_in_its_own_words(cli, tmp_path, body, message):
    timeout = 2 if "sleep" in body else 60
    done = cli("extract", "--teacher", script(tmp_path, body), "--timeout", timeout, status=2)
    assert message in done.stderr and "my last words" in done.stderr and len(done.stderr) < 3000
    assert_nothing_is_left(tmp_path)


@pytest.mark.parametrize("interruption", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_run_keeps_its_work_and_resumes(cli, tmp_path, interruption):
    stalls = (
        f"time.sleep(60 * (len(prefixes[0]) > 5 and not os.path.exists({str(tmp_path / 'go')!r})))"
    )
    answers = "say([{'next': {'a': 0.4, 'b': 0.4}, 'end': 0.2}] * len(prefixes))"
    teacher, cache = script(tmp_path, f"{stalls}; {answers}"), tmp_path / "cache.jsonl"
    args = ["extract", "--teacher", teacher, "--cache", cache, "-o", tmp_path / "m.json"]
    command = [os.environ["NERODE"]] if "NERODE" in os.environ else [sys.executable, "-m", "nerode"]
    with subprocess.Popen([*command, *args], stdout=subprocess.PIPE, text=True) as process:
        eventually(lambda: cache.exists() and cache.read_text().count("\n") > 10)
        assert (
            "another run" in cli(*args[:1], "--teacher", TEACHER, "--cache", cache, status=2).stderr
        )
        process.send_signal(interruption)
        assert process.wait() == 2
    assert nerode.load(tmp_path / "m.json").info()["complete"] is False
    assert_nothing_is_left(tmp_path)

    (tmp_path / "go").touch()
    with cache.open("a") as file:
        file.write('{"prefix": ["half a li')
    cli(*args)
    cli("extract", "--teacher", teacher, "-o", tmp_path / "whole.json")
    assert (tmp_path / "m.json").read_text() == (tmp_path / "whole.json").read_text()
    prefixes = [tuple(json.loads(line)["prefix"]) for line in cache.read_text().splitlines()[1:]]
    assert len(prefixes) == len(set(prefixes))


def test_a_cache_refuses_another_teacher_and_spares_other_files(cli, tmp_path):
    teacher, cache = script(tmp_path, "say([{'end': 1}])"), tmp_path / "cache.jsonl"
    cli("extract", "--teacher", teacher, "--cache", cache)
    before = cache.read_text()

    def refusal(*args):
        return cli("extract", "--cache", cache, *args, status=2).stderr

    assert "another teacher" in refusal("--teacher", TEACHER)
    assert "another truncation" in refusal("--teacher", teacher, "--top-k", 1)
    assert "also an input" in refusal("--teacher", teacher, "-o", cache)
    assert "another version" in refusal("--teacher", script(tmp_path, "say([{'end': 1.0}])"))
    assert cache.read_text() == before
    cache.write_text("my notes")
    assert "not a query cache" in refusal("--teacher", teacher)
    assert cache.read_text() == "my notes"


def test_a_secret_in_the_command_is_not_saved(cli, tmp_path):
    files = ["-o", tmp_path / "m.json", "--cache", tmp_path / "cache.jsonl"]
    done = cli("extract", "--teacher", f"KEY=s3cret {TEACHER} --key s3cret", *files)
    assert "teacher.py" in done.stdout
    assert "s3cret" not in done.stdout + files[1].read_text() + files[3].read_text()


def test_a_cache_tells_functions_of_one_name_apart(tmp_path):
    cache, asked = tmp_path / "cache.jsonl", []
    first = nerode.extract(counter(3), cache=cache)
    assert nerode.extract(counter(3, asked), cache=cache) == first and len(asked) < 15
    with pytest.raises(ValueError, match="another teacher"):
        nerode.extract(counter(4), cache=cache)


def test_python_teachers_fail_as_python_does():
    with pytest.raises(ZeroDivisionError):
        nerode.extract(lambda prefixes: 1 / 0)
    with pytest.raises(RuntimeError, match="list of prefixes"):
        nerode.extract(lambda prefix: {"next": {"a": 1.0}, "end": 0.0})
    with pytest.raises(RuntimeError, match="NaN"):
        nerode.extract(lambda prefixes: [{"end": float("nan")}])
    with pytest.raises(TypeError, match="minp"):
        nerode.extract(counter(2), minp=0.1)
    with pytest.raises(ValueError, match="model="):
        nerode.extract("distilbert/distilgpt2")
    with pytest.raises(ValueError, match="top_k"):
        nerode.extract(model="distilbert/distilgpt2")


def test_a_missing_extra_says_how_to_get_it():
    code = "import sys, nerode.__main__ as cli; sys.modules['torch'] = None; sys.exit(cli.main())"
    command = [sys.executable, "-c", code, "extract", "--model", "any", "--top-k", "1"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 2 and "pip install '.[lm]'" in done.stderr


@pytest.mark.parametrize("name", ["teacher.py", "my teacher.py"])
def test_the_teachers_own_script_is_never_the_output(cli, tmp_path, name):
    path = tmp_path / name
    path.write_text(
        'import sys\nfor _ in sys.stdin: print(\'{"answers": [{"end": 1}]}\', flush=True)\n'
    )
    before = path.read_text()
    done = cli("extract", "--teacher", f"'{sys.executable}' '{path}'", "-o", path, status=2)
    assert "also an input" in done.stderr
    assert path.read_text() == before


def test_a_teachers_reply_cannot_drive_the_terminal(cli, tmp_path):
    done = cli("extract", "--teacher", script(tmp_path, "say([{chr(27) + '[2J': 1}])"), status=2)
    assert "[2J" in done.stderr
    assert "\x1b" not in done.stderr


def test_a_proved_model_has_no_error_at_all(cli, tmp_path):
    done = cli("extract", "--teacher", script(tmp_path, "say([{'end': 1}])"))
    assert "at most 0%" in done.stdout


@pytest.mark.parametrize(
    ("spec", "remedy"), [(r"\w+\.json", "in parentheses"), (r"\b.*", r"(?-u:\b)")]
)
def test_a_specification_that_cannot_be_used_has_a_remedy(cli, spec, remedy):
    assert remedy in cli("audit", "--teacher", TEACHER, "--spec", spec, status=2).stderr
