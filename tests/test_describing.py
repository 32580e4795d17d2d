"""What `predict`, `sample` and `info` print for people."""

import json
import random

import pytest


@pytest.fixture
def learn(cli, tmp_path):
    def learn_(text, *options):
        cli("learn", "-", "-o", tmp_path / "model.json", *options, stdin=text)
        return tmp_path / "model.json"

    return learn_


@pytest.mark.parametrize(
    ("text", "options", "typed", "events"),
    [
        ("anna\nbob\n", ["--format", "chars"], ["an", "n"], ["a", "n", "n"]),
        ("home cart pay\n", [], ["home cart"], ["home", "cart"]),
        ("log in;add to cart;pay\n", ["--separator", ";"], ["log in; add to cart"], None),
        ("home {} pay\nhome cart\n", ["--fold-rare", 5], ["home", "new"], ["home", "(other)"]),
    ],
)
def test_predict_reads_events_as_the_data_was_read(cli, learn, text, options, typed, events):
    model = learn("".join(map(text.format, range(50))), *options)
    done = cli("predict", model, *typed)
    assert done.stderr == "" and "start" not in done.stdout
    assert done.stdout == cli("predict", model, *events or ["log in", "add to cart"]).stdout


def test_predict_says_when_the_prefix_is_new_to_the_model(cli, learn):
    model = learn("home cart pay\n" * 50)
    assert 'did you mean "home"?' in cli("predict", model, "Home").stderr
    assert 'never had "pay"' in cli("predict", model, "home", "pay").stderr


def test_samples_depend_on_neither_threads_nor_their_number(cli, learn):
    long = "a name of more than thirty-two bytes, \\ and é"
    model = learn(f'[]\n["a", "{long}"]\n["a", "a", "b"]\n'.replace("\\", "\\\\") * 20)
    many = cli("sample", model, "-n", 150_000, "--threads", 3).stdout
    assert many == cli("sample", model, "-n", 150_000, "--threads", 1).stdout
    assert many.startswith(cli("sample", model, "-n", 7).stdout)
    drawn = [json.loads(line) for line in many.splitlines()]
    assert len(drawn) == 150_000
    assert drawn.count(["a", long]) == pytest.approx(50_000, rel=0.1)


def test_long_names_leave_the_table_of_states_narrow(cli, learn):
    draw = random.Random(1)
    names = [f"step {n}: check the confirmation of receipt" for n in range(6)]
    lines = [";".join(draw.sample(names, 3)) for _ in range(2000)]
    printed = cli("info", learn("\n".join(lines), "--separator", ";")).stdout
    table = printed[printed.index("traffic") :].splitlines()
    assert len(table) > 12 and max(map(len, table)) <= 120
