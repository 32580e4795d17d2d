"""The Python package gives what the command line gives, and has every option that it has."""

import copy
import doctest
import inspect
import json
import math
import pickle
import re
import xml.etree.ElementTree as ET
from pathlib import Path

import nerode
import pytest
from nerode import options

VISITS = Path(__file__).parent.parent / "examples" / "shop-visits.txt"
ODD = [["home", "search"], ["home", "pay", "cart"], [], ["home", "warp"], ["pay"]]


@pytest.fixture(scope="module")
def model():
    return nerode.learn(VISITS)


@pytest.fixture
def files(model, tmp_path):
    model.save(tmp_path / "model.json")
    (tmp_path / "odd.jsonl").write_text("".join(json.dumps(one) + "\n" for one in ODD))
    return tmp_path / "model.json", tmp_path / "odd.jsonl"


def lines(done):
    return [json.loads(line) for line in done.stdout.splitlines()]


@pytest.mark.parametrize(
    ("flags", "keywords"),
    [
        ([], {}),
        (["--max-states", 3], {"max_states": 3}),
        (["--method", "alergia", "--delta", 0.01], {"method": "alergia", "delta": 0.01}),
        (["--acyclic", "--fold-rare", 1500], {"acyclic": True, "fold_rare": 1500, "threads": 1}),
    ],
)
def test_learn_gives_the_same_bytes(cli, tmp_path, flags, keywords):
    cli("learn", VISITS, "-o", tmp_path / "model.json", *flags)
    assert nerode.learn(VISITS, **keywords).to_json() == (tmp_path / "model.json").read_text()


def test_results_are_those_of_the_commands(cli, model, files):
    saved, odd = files
    assert [model.info()] == lines(cli("info", saved, "--json"))
    assert list(model.score(ODD)) == lines(cli("score", saved, odd, "--json"))
    assert list(model.log_prob(ODD)) == model.score(odd)["log_prob"]
    assert [model.evaluate(VISITS)] == lines(cli("eval", saved, VISITS, "--json"))
    assert [model.predict(["home"])] == lines(cli("predict", saved, "home", "--json"))
    assert model.sample(50, seed=3) == lines(cli("sample", saved, "-n", 50, "--seed", 3))
    assert model.to_dfa().sample(9, labels=True) == lines(cli("sample", saved, "-n", 9, "--labels"))
    assert model.export("dot") == cli("export", saved, "--to", "dot").stdout


def test_findings_are_those_of_the_command(cli, model, files):
    findings = model.check(ODD)
    expected = lines(cli("check", *files, "--json", status=1))
    assert list(findings) == [row | {"index": int(row["id"]) - 1} for row in expected]
    assert f"{findings}\n" == cli("check", *files, status=1).stdout
    assert findings.summary["flagged"] == len(findings) >= 3
    assert not model.check([["home"]], running=True)


def test_the_report_is_that_of_the_command(cli, model, files, tmp_path):
    cli("report", *files, "-o", tmp_path / "command.html", "--title", "Odd")
    model.report(tmp_path / "python.html", files[1], title="Odd")
    assert (tmp_path / "python.html").read_text() == (tmp_path / "command.html").read_text()
    with pytest.raises(ValueError, match="also an input"):
        model.report(files[1], files[1])


def test_differences_are_those_of_the_command(cli, model, files, tmp_path):
    other = nerode.learn([["home", "search"], ["home"]] * 500)
    other.save(tmp_path / "other.json")
    difference = model.diff(other)
    assert difference and not model.diff(model)
    assert [difference.details] == lines(
        cli("diff", files[0], tmp_path / "other.json", "--json", status=1)
    )


def test_a_dfa_is_that_of_the_commands(cli, tmp_path):
    target = nerode.compile("(a|bc)*d")
    cli("compile", "(a|bc)*d", "-o", tmp_path / "target.json")
    assert nerode.load(tmp_path / "target.json") == target
    examples = target.sample(60, labels=True)
    path = tmp_path / "examples.jsonl"
    path.write_text("".join(json.dumps(example) + "\n" for example in examples))
    cli("learn-dfa", path, "-o", tmp_path / "learned.json")
    learned = nerode.load(tmp_path / "learned.json")
    assert nerode.learn_dfa(iter(examples)) == nerode.learn_dfa(path) == learned
    assert learned.equivalent(target)
    expected = lines(cli("eval", tmp_path / "learned.json", path, "--json"))
    assert [learned.evaluate(examples)] == [learned.evaluate(path)] == expected
    assert learned.evaluate(["ad", "bcd", "bd", "dd"])["nsp_error"] == 0.5
    assert learned.score(["ad", "bd"])["accepted"] == [True, False]


def test_a_doubtful_dfa_comes_with_a_caution(capsys):
    nerode.learn_dfa({"": True, "a": False, "aa": True, "aaa": False})
    assert not capsys.readouterr().err
    nerode.learn_dfa({"ab": True, "ba": True})
    assert "accepts every sequence" in capsys.readouterr().err


def test_dfa_operations_agree_with_re():
    first, second = (nerode.compile(regex, alphabet="ab") for regex in ("a.*", ".*b"))
    for text in ["", "a", "b", "ab", "ba", "aba", "abb", "bab"]:
        one, other = bool(re.fullmatch("a.*", text)), bool(re.fullmatch(".*b", text))
        assert (text in first & second) == (one and other)
        assert (text in first | second) == (one or other)
        assert (text in first - second) == (one and not other)
        assert (text in ~first.minimize()) == (not one)
    assert first.diff(second).details["only_first"] == ["a"]


@pytest.mark.parametrize(
    ("subcommand", "function", "shared"),
    [
        ("learn", nerode.learn, options.LearnOptions),
        ("learn-dfa", nerode.learn_dfa, options.RunOptions),
        ("compile", nerode.compile, options.RunOptions),
        ("score", nerode.Model.score, options.InputOptions),
        ("eval", nerode.Dfa.evaluate, options.InputOptions),
        ("check", nerode.Model.check, options.InputOptions),
        ("export", nerode.Model.export, options.RunOptions),
        ("report", nerode.Model.report, options.InputOptions),
    ],
)
def test_every_option_of_a_command_is_a_keyword(cli, subcommand, function, shared):
    flags = re.findall(r"(?m)^ {2,6}(?:-\w, )?--([a-z-]+)", cli(subcommand, "--help").stdout)
    about_printing = {"help", "json", "each", "output", "report"}
    keywords = {*inspect.signature(function).parameters, *shared.__annotations__}
    assert "threads" in flags
    assert {flag.replace("-", "_") for flag in flags} - about_printing - keywords == set()


def test_states_and_transitions_give_the_probabilities(model):
    states, transitions = model.state_table(), model.transition_table()
    steps = {(row["source"], row["event"]): row for row in transitions}
    visit, state, log_prob = ["home", "search", "product"], 0, 0
    for event in visit:
        log_prob += math.log(steps[state, event]["probability"])
        state = steps[state, event]["target"]
    log_prob += math.log(states[state]["end_probability"])
    assert model.log_prob([visit])[0] == pytest.approx(log_prob)
    assert sum(transitions["count"]) == len(VISITS.read_text().split())
    assert sum(states["ends"]) == 5000
    assert nerode.compile("ab?").state_table()["accepting"] == [False, True, True]


def test_models_pickle_and_show_themselves(model):
    for one in (model, nerode.compile("a+")):
        for twin in (pickle.loads(pickle.dumps(one)), copy.deepcopy(one)):
            assert type(twin) is type(one) and twin == one == nerode.from_json(one.to_json())
        assert ET.fromstring(one._repr_svg_()).tag.endswith("svg")
    assert repr(model) == (
        f"<nerode.Pdfa: {model.states} states, 8 distinct events, learned from 5,000 sequences>"
    )


def test_tables_keep_users_text_as_text(model):
    scores = model.score({"<b>\x1b[2J": ["home"]})
    assert "<b>" not in scores._repr_html_() and "\x1b" not in repr(scores)
    assert "<b>" not in model.check([["<b>"]])._repr_html_()


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda: nerode.learn("no-such-file.txt"), FileNotFoundError, "no-such-file.txt"),
        (lambda: nerode.load(VISITS), ValueError, "not a nerode model"),
        (lambda: nerode.compile("a").score("a"), FileNotFoundError, "put it in a list"),
        (lambda: nerode.learn({"case": [1], "event": ["a"]}), TypeError, "make a data frame"),
        (lambda: nerode.learn([]), ValueError, "no sequences"),
        (lambda: nerode.learn(7), TypeError, "cannot read int"),
        (lambda: nerode.learn([1, 2]), TypeError, "index 0 is of type int"),
        (lambda: nerode.learn([{"a", "b"}]), TypeError, "no sequence"),
        (lambda: nerode.learn([["a"], ["a", None]]), ValueError, "index 1 is missing"),
        (lambda: nerode.learn([[object()]]), TypeError, "strings or numbers"),
        (lambda: nerode.learn(ODD, max_state=3), TypeError, "max_state"),
        (lambda: nerode.learn(ODD, max_states="3"), TypeError, "max_states"),
        (lambda: nerode.learn(ODD, max_states=-1), ValueError, "max_states"),
        (lambda: nerode.learn(ODD, max_states=0), ValueError, "^max_states must be"),
        (lambda: nerode.learn(ODD, mu=0.1), ValueError, 'need method="clark-thollard"'),
        (lambda: nerode.learn(ODD, method="best"), ValueError, "alergia"),
        (lambda: nerode.learn(ODD, id="case"), ValueError, "for files and data frames"),
        (lambda: nerode.learn(ODD, threads=0), ValueError, "threads"),
        (lambda: nerode.learn_dfa([["a", "b"]]), TypeError, "has no label"),
        (lambda: nerode.learn_dfa([("a", True), ("a", False)]), ValueError, "example 2"),
        (lambda: nerode.compile("(a"), ValueError, "unclosed"),
        (lambda: nerode.compile("a").info(thread=1), TypeError, "thread"),
        (lambda: nerode.compile("a").sample(-1), OverflowError, "negative"),
        (lambda: nerode.compile("a").save("no/such/folder.json"), FileNotFoundError, "folder"),
    ],
)
def test_mistakes_raise_ordinary_exceptions(call, error, words):
    with pytest.raises(error, match=words):
        call()


def test_the_docstrings_examples_run():
    result = doctest.testmod(nerode.learning)
    assert result.attempted and not result.failed


def test_predict_takes_a_name_with_spaces_and_warns_of_an_unknown_one():
    model = nerode.learn([["log in", "add to cart"]] * 50)
    assert model.predict("log in")["next"][0]["event"] == "add to cart"
    with pytest.warns(UserWarning, match='did you mean "log in"') as warnings:
        model.predict(["Log in"])
    assert warnings[0].filename == __file__


def test_strings_that_reuse_an_address_stay_distinct():
    def fleeting():
        return ([f"e{n % 7}", f"f{n % 5}"] for n in range(3500))

    assert nerode.learn(fleeting()) == nerode.learn(list(fleeting()))
    assert len(nerode.learn(fleeting()).alphabet) == 12


def test_an_exported_regex_is_ready_for_re_and_a_path_tells_the_format(tmp_path):
    dfa = nerode.compile("a+b")
    assert re.fullmatch(dfa.export("regex"), "aab")
    for path in [tmp_path / "a.dot", str(tmp_path / "B.gv")]:
        assert dfa.export(path) == Path(path).read_text() == dfa.export("dot")
