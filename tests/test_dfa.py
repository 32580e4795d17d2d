"""The DFA commands, from files as people have them to what they print."""

import gzip
import json
import random

import pytest

ABAA = {"symbols": list("abaa"), "next": [["a", "b"]] * 4 + [["a"]], "accept": [True] * 5}


def write_lines(path, values):
    path.write_text("".join(json.dumps(value) + "\n" for value in values))
    return path


def parsed(done):
    return [json.loads(line) for line in done.stdout.splitlines()]


@pytest.fixture
def compiled(cli, tmp_path):
    def compile_regex(regex, name="target.json"):
        cli("compile", regex, "-o", tmp_path / name)
        return tmp_path / name

    return compile_regex


@pytest.mark.parametrize("method", ["evidence", "state-merge", "exact"])
def test_regex_to_samples_to_an_empty_diff(cli, compiled, tmp_path, method):
    target, learned = compiled(r"-?(0|[1-9]\d*)(\.\d+)?"), tmp_path / "learned.json"
    examples = cli("sample", target, "-n", 3000, "--labels").stdout
    cli("learn-dfa", "-", "--method", method, "-o", learned, stdin=examples)
    assert cli("diff", target, learned).stdout == ""
    [info] = parsed(cli("info", learned, "--json"))
    assert (info["kind"], info["states"], info["symbols"]) == ("dfa", 6, 12)
    assert (info["sequences"], info["proved_minimal"], info["guessed_edges"]) == (3000, True, 0)
    assert parsed(cli("eval", learned, "-", "--json", stdin=examples))[0]["nsp_error"] == 0


def test_diff_gives_a_witness_in_each_direction(cli, compiled):
    done = cli("diff", compiled("a*"), compiled("a?|b", "other.json"), "--json", status=1)
    assert parsed(done) == [{"equal": False, "only_first": ["a", "a"], "only_second": ["b"]}]


def test_score_eval_and_predict_take_plain_text(cli, compiled):
    model, text = compiled("(ab)*"), "abab\na b a\nx\n"
    scores = parsed(cli("score", model, "-", "--json", stdin=text))
    assert scores[1] == {"id": "2", "length": 3, "accepted": False}
    assert [score["accepted"] for score in scores] == [True, False, False]
    assert parsed(cli("eval", model, "-", "--json", stdin=text))[0]["wrong"] == 2
    [prediction] = parsed(cli("predict", model, "aba", "--json"))
    assert (prediction["next"], prediction["accepted"]) == (["b"], False)


def test_a_probabilistic_model_stands_for_its_observed_transitions(cli, compiled, tmp_path):
    model = tmp_path / "pdfa.json"
    cli("learn", "-", "-o", model, stdin="a b\n" * 100)
    cli("diff", model, compiled("ab"))
    [example] = parsed(cli("sample", model, "-n", 1, "--labels"))
    assert example["next"] == [["a"], ["b"], []]
    cli("diff", model, model)


def test_every_layout_of_the_same_strings_gives_the_same_model(cli, tmp_path):
    texts = [f"{number:b}"[1:] for number in range(1, 64)]
    labels = [int(text.count("1") % 2 == 0) for text in texts]
    pairs = list(zip(texts, labels, strict=True))
    jsonl = [{"symbols": list(text), "accept": bool(label)} for text, label in pairs]
    numbers = [{"label": label, "symbols": [int(bit) for bit in text]} for text, label in pairs]
    rows = [f"{label} {len(text)} {' '.join(text)}" for text, label in pairs]
    (tmp_path / "strings.txt").write_text("\r\n".join(["63 2", *rows, ""]), encoding="utf-16")
    plain = write_lines(tmp_path / "strings.jsonl", jsonl)
    (tmp_path / "reversed.gz").write_bytes(
        gzip.compress(write_lines(tmp_path / "numbers.jsonl", numbers[::-1]).read_bytes())
    )
    (tmp_path / "flare").mkdir()
    (tmp_path / "flare/main.tok").write_text("".join(" ".join(text) + "\n" for text in texts))
    write_lines(tmp_path / "flare/labels.txt", labels)
    models = set()
    for name in (plain.name, "strings.txt", "reversed.gz", "flare"):
        cli("learn-dfa", tmp_path / name, "-o", tmp_path / "model.json")
        models.add((tmp_path / "model.json").read_text())
    assert [len(json.loads(model)["states"]) for model in models] == [2]


def test_a_flare_folder_has_next_symbols_for_its_accepted_strings_only(cli, tmp_path):
    (tmp_path / "main.tok").write_text("b\n\na b\n")
    write_lines(tmp_path / "labels.txt", [0, 1, 1])
    start, middle = {"s": "a", "e": True}, {"s": "b", "e": False}
    write_lines(tmp_path / "next-symbols.jsonl", [[start], [start, middle, start]])
    [summary] = parsed(cli("learn-dfa", tmp_path, "--json"))
    assert (summary["states"], summary["edges"], summary["sequences"]) == (2, 2, 3)
    assert (
        "also an input" in cli("learn-dfa", tmp_path, "-o", tmp_path / "main.tok", status=2).stderr
    )
    write_lines(tmp_path / "next-symbols.jsonl", [[start]])
    assert "next-symbols.jsonl: too few lines" in cli("learn-dfa", tmp_path, status=2).stderr


@pytest.mark.parametrize(
    ("second", "words"),
    [
        (
            {"symbols": ["a"], "next": [["a", "b"], ["a"]], "accept": [True, True]},
            ["example 1", "line 1", "example 2", "line 3", 'prefix ["a"]', 'symbol "b"'],
        ),
        ({"symbols": ["a", "b"], "accept": False}, ["line 1", "line 3", 'prefix ["a", "b"]']),
        ({**ABAA, "accept": [True]}, ["line 3", '"accept" has the wrong length']),
        ({**ABAA, "next": [["a"]]}, ["line 3", '"next" has the wrong length']),
        ({**ABAA, "next": [["a"]] * 5}, ["line 3", 'takes "b" after the prefix ["a"]']),
        ({"symbols": ["a"], "accept": "maybe"}, ["line 3", '"maybe"']),
        ({"symbols": [None], "accept": True}, ["line 3", "a string or a number"]),
        ({"symbols": ["a"]}, ["line 3", "`accept`"]),
    ],
)
def test_bad_labels_are_refused_with_their_place(cli, second, words):
    text = f"{json.dumps(ABAA)}\n\n{json.dumps(second)}\n"
    message = cli("learn-dfa", "-", stdin=text, status=2).stderr
    assert all(word in message for word in words), message


def test_a_contradiction_in_an_abbadingo_file_names_both_lines(cli):
    message = cli("learn-dfa", "-", stdin="3 2\n1 1 a\n\n0 1 b\n0 1 a\n", status=2).stderr
    assert "line 2" in message
    assert "line 5" in message


def test_a_stray_first_line_does_not_turn_examples_into_plain_text(cli, compiled):
    text = f"# training set\n{json.dumps(ABAA)}\n"
    assert "line 1" in cli("eval", compiled("a"), "-", stdin=text, status=2).stderr


def test_plain_sequences_are_sent_to_the_other_learner(cli):
    assert "nerode learn" in cli("learn-dfa", "-", stdin='["a", "b"]\n', status=2).stderr


def test_a_model_that_fits_but_means_little_says_so(cli):
    def summary(pairs):
        lines = (json.dumps({"symbols": list(text), "accept": label}) for text, label in pairs)
        return cli("learn-dfa", "-", stdin="\n".join(lines)).stdout

    rng = random.Random(0)
    texts = [f"{number:b}"[1:] for number in rng.sample(range(1, 1 << 14), 1000)]
    assert "accepts every sequence" in summary((text, True) for text in texts)
    assert "accepts nothing" in summary((text, False) for text in texts)
    assert "Caution" not in summary((text, text.count("1") % 3 == 0) for text in texts)
    noisy = [(text, (text.count("1") % 3 == 0) != (rng.random() < 0.05)) for text in texts]
    assert "probably wrong" in summary(noisy)


@pytest.mark.parametrize(
    ("regex", "text"), [("(?i)été", "ÉtÉ"), (r"\p{Greek}+", "λόγος"), (r"[\p{Han}a]+", "a語")]
)
def test_a_regex_brings_the_characters_that_it_needs(cli, compiled, regex, text):
    assert parsed(cli("predict", compiled(regex), text, "--json"))[0]["accepted"]
