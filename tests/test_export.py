"""Each export is loaded by the tool that it is for, and must mean there what it means here."""

import itertools
import json
import math
import random
import re
import subprocess
import xml.etree.ElementTree as ET
from collections import Counter
from fractions import Fraction

import pytest

AWKWARD = [
    'say "hi"',
    "a\\n",
    "<b>&amp;",
    "two\nlines",
    "50% -> #1;",
    "né 🙂",
    "<eps>",
    "a b",
    "a_b",
    "[x|y]*",
    "`$$z$$`",
]
SHOP = ["home", "search", "product", "cart", "pay", "payment"]


def walks(events, count, seed):
    """A walk that moves on by one or two events, goes back to the first, or stops."""
    rng = random.Random(seed)
    for _ in range(count):
        at, walk = 0, []
        while at < len(events):
            walk.append(events[at])
            at = rng.choices([at + 1, at + 2, 0, len(events)], [12, 4, 1, 2])[0]
        yield walk


def jsonl(sequences):
    return "".join(json.dumps(sequence) + "\n" for sequence in sequences)


class Learned:
    def __init__(self, cli, folder, events):
        self.cli, self.path, self.events = cli, folder / "model.json", events
        self.sequences = list(walks(events, 1500, seed=1))
        cli("learn", "-", "--format", "jsonl", "-o", self.path, stdin=jsonl(self.sequences))
        self.states = json.loads(self.path.read_text())["states"]

    def export(self, to, *options):
        path = self.path.with_suffix(f".{to}")
        self.cli("export", self.path, "--to", to, "-o", path, *options)
        return path

    def scores(self, sequences):
        done = self.cli("score", self.path, "-", "--json", stdin=jsonl(sequences))
        return [json.loads(line)["log_prob"] for line in done.stdout.splitlines()]

    def observed(self, sequence):
        """The probability by the counts in the model file."""
        state, chance = self.states[0], Fraction(1)
        for event in [*sequence, None]:
            steps = {name: (target, count) for name, target, count in state["edges"]}
            steps[None] = (0, state["ends"])
            target, count = steps.get(event, (0, 0))
            chance *= Fraction(count, sum(count for _, count in steps.values()))
            state = self.states[target]
        return chance

    def probes(self):
        """Training sequences, and the same with an event dropped."""
        whole = self.sequences[:40]
        return whole + [walk[:at] + walk[at + 1 :] for walk in whole for at in range(len(walk))]


@pytest.fixture(scope="module", params=[SHOP, SHOP[:5], AWKWARD], ids=["shop", "short", "awkward"])
def learned(request, cli, tmp_path_factory):
    return Learned(cli, tmp_path_factory.mktemp("export"), request.param)


@pytest.fixture
def compiled(cli, tmp_path):
    def compile_(pattern):
        cli("compile", pattern, "-o", tmp_path / "dfa.json")
        return tmp_path / "dfa.json"

    return compile_


def strings(characters, longest):
    lengths = range(longest + 1)
    return ["".join(text) for n in lengths for text in itertools.product(characters, repeat=n)]


def run(*command, stdin=None):
    return subprocess.run(command, input=stdin, capture_output=True, check=True).stdout


def test_graphviz_draws_every_name_as_it_is(learned, program):
    picture = ET.fromstring(run(program("dot"), "-Tsvg", learned.export("dot")))
    edges = [group for group in picture.findall(".//{*}g") if group.get("class") == "edge"]
    drawn = [text.text.rsplit(" ", 1)[0] for edge in edges for text in edge.findall("{*}text")]
    names = [edge[0].replace("\n", "\\n") for state in learned.states for edge in state["edges"]]
    assert Counter(drawn) == Counter(names)


def test_aalpy_loads_a_dfa(cli, compiled, module, tmp_path):
    pattern = r"(a|b,)*( &|a\])?"
    cli("export", compiled(pattern), "--to", "dot", "-o", tmp_path / "dfa.dot")
    dfa = module("aalpy.utils").load_automaton_from_file(tmp_path / "dfa.dot", "dfa")
    for text in strings("ab, &]", 5):
        state = dfa.initial_state
        for character in text:
            state = state and state.transitions.get(character)
        assert bool(state and state.is_accepting) == bool(re.fullmatch(pattern, text)), text


def test_mermaid_labels_hold_no_syntax(learned):
    header, *lines = learned.export("mermaid").read_text().splitlines()
    label = r'"((?:#\d+;|<br>|[\d.]+%|[^!-+\--/:-@\[-`{-~])+)"'
    statement = rf"  s\d+(?:\[{label}\]|\(\[{label}\]\)| -->\|{label}\| s\d+)"
    captions = [re.fullmatch(statement, line).group(3) for line in lines]
    texts = [part for caption in captions if caption for part in caption.split("<br>")]
    drawn = {re.sub(r"#(\d+);", lambda code: chr(int(code[1])), text) for text in texts}
    assert header == "flowchart LR"
    assert {text.rsplit(" ", 1)[0] for text in drawn} == {
        event.replace("\n", "\\n") for event in learned.events
    }


@pytest.mark.filterwarnings("ignore")
def test_pm4py_replays_the_log(learned, module):
    pm4py, logs = module("pm4py"), module("pm4py.objects.log.obj")
    net, start, end = pm4py.read_pnml(str(learned.export("pnml")))
    probes = [probe for probe in learned.probes() if probe]
    log = logs.EventLog(logs.Trace(logs.Event({"concept:name": e}) for e in p) for p in probes)
    replays = pm4py.conformance_diagnostics_token_based_replay(log, net, start, end)
    fits = [replay["trace_is_fit"] for replay in replays]
    assert fits == [learned.observed(probe) > 0 for probe in probes]
    assert all(fits[:40]) and not all(fits)
    assert pm4py.check_is_workflow_net(net)
    weights = [step.properties["stochastic_distribution"].get_weight() for step in net.transitions]
    steps = sum(len(sequence) + 1 for sequence in learned.sequences)
    assert sum(weights) in (steps, steps + 1)


def test_ebi_gives_the_exact_probabilities(learned, module):
    ebi = module("ebi")
    automaton = learned.export("sdfa").read_text()
    for probe in learned.probes()[30:50]:
        log = ET.Element("log")
        trace = ET.SubElement(log, "trace")
        for event in probe:
            ET.SubElement(ET.SubElement(trace, "event"), "string", key="concept:name", value=event)
        _, numerator, denominator = ebi.probability_log(automaton, ET.tostring(log, "unicode"))
        assert Fraction(numerator, denominator) == learned.observed(probe)


def storm_value(module, path, formula):
    stormpy = module("stormpy")
    program = stormpy.parse_prism_program(str(path))
    properties = stormpy.parse_properties(formula, program)
    chain = stormpy.build_model(program, properties)
    return stormpy.model_checking(chain, properties[0]).get_value(chain.initial_states[0])


def test_storm_agrees_with_score(learned, module):
    path = learned.export("prism")
    numbers = {event: number for number, event in enumerate(sorted(learned.events), 1)}
    probes = [learned.events[:3], learned.events[2::-1], [learned.events[0], "never seen"]]
    for probe, score in zip(probes, learned.scores(probes), strict=True):
        formula = '"end"'
        for event in reversed(probe):
            now = f"last={numbers[event]}" if event in numbers else '"unknown"'
            formula = f"({now}) & (X ({formula}))"
        chance = storm_value(module, path, f"P=? [X ({formula})]")
        assert math.log(chance) == pytest.approx(score, abs=1e-9)


def test_storm_finds_the_mean_length_of_the_observed_chain(learned, module):
    path = learned.export("prism", "--observed")
    mean = sum(map(len, learned.sequences)) / len(learned.sequences)
    assert storm_value(module, path, 'R{"events"}=? [F "end"]') == pytest.approx(mean, rel=1e-5)
    labels = re.findall(r'^label "(event_\w+)"', path.read_text(), re.MULTILINE)
    assert len(set(labels)) == len(learned.events)
    assert storm_value(module, path, f'P=? [F "{labels[0]}"]') > 0


def test_openfst_path_weights_are_the_scores(learned, program, tmp_path):
    symbols = learned.export("openfst-symbols")
    tables = [f"--isymbols={symbols}", f"--osymbols={symbols}", "--arc_type=log64"]
    model = tmp_path / "model.fst"
    model.write_bytes(run(program("fstcompile"), *tables, learned.export("openfst")))
    labels = [line.split("\t")[0] for line in symbols.read_text().splitlines()]
    label = dict(zip(sorted(learned.events), labels[1:-1], strict=True))
    probes = [*learned.probes()[37:45], [learned.events[0], "never seen", learned.events[1]]]
    for probe, score in zip(probes, learned.scores(probes), strict=True):
        arcs = [f"{at} {at + 1}{f' {label.get(e, labels[-1])}' * 2}" for at, e in enumerate(probe)]
        text = "\n".join([*arcs, str(len(probe))])
        path = run(program("fstcompile"), *tables, stdin=text.encode())
        path = run(program("fstcompose"), "-", model, stdin=path)
        weight = run(program("fstshortestdistance"), "--reverse", stdin=path).split()[1]
        assert -float(weight) == pytest.approx(score, rel=1e-7)


def test_openfst_counts_a_dfas_strings(cli, compiled, program, tmp_path):
    dfa, symbols = compiled("[a-c ]{2}x?"), tmp_path / "dfa.syms"
    cli("export", dfa, "--to", "openfst-symbols", "-o", symbols)
    text = cli("export", dfa, "--to", "openfst").stdout.encode()
    tables = [f"--isymbols={symbols}", f"--osymbols={symbols}", "--arc_type=log64"]
    fst = run(program("fstcompile"), *tables, stdin=text)
    weight = run(program("fstshortestdistance"), "--reverse", stdin=fst).split()[1]
    assert math.exp(-float(weight)) == pytest.approx(4 * 4 * 2)


@pytest.fixture
def acceptor(cli, module):
    """Turns a model into a function that says whether the export's consumer accepts a text."""

    def load(model, to, *options):
        text = cli("export", model, "--to", to, *options).stdout
        if to == "regex":
            pattern = re.compile(text.removesuffix("\n"))
            return lambda probe: bool(pattern.fullmatch(probe))
        llguidance = module("llguidance")
        grammar = llguidance.grammar_from(to, text)
        matcher = llguidance.LLMatcher(llguidance.LLTokenizer("byte"), grammar, log_level=0)
        assert not matcher.is_error(), matcher.get_error()

        def accepts(probe):
            fresh = matcher.deep_copy()
            return fresh.consume_tokens(list(probe.encode())) and fresh.is_accepting()

        return accepts

    return load


TEXT_FORMATS = ["gbnf", "lark", "regex"]


@pytest.mark.parametrize("to", TEXT_FORMATS)
@pytest.mark.parametrize(
    ("pattern", "characters"),
    [
        (r"(a|bc)*(ab+)?c?", "abc"),
        (r"(a*ba*b)*a*c", "abc"),
        (r"[\]^\-\\]+(\"|\n)?", ']^-\\"\na'),
        (r"[&~/\[]é?🙂*|\.\x01", "&~/[é🙂.\x01"),
        (r"", "a"),
    ],
)
def test_decoders_accept_what_the_regex_does(acceptor, compiled, to, pattern, characters):
    accepts = acceptor(compiled(pattern), to)
    for text in strings(characters, 6 if len(characters) <= 3 else 3):
        assert accepts(text) == bool(re.fullmatch(pattern, text)), text


@pytest.mark.parametrize("to", TEXT_FORMATS)
def test_decoders_accept_the_observed_sequences(acceptor, learned, to):
    accepts = acceptor(learned.path, to, "--separator", ", ", "--max-size", 10**7)
    for probe in learned.probes():
        assert accepts(", ".join(probe)) == (learned.observed(probe) > 0), probe


@pytest.mark.parametrize("to", TEXT_FORMATS)
def test_decoders_may_split_text_in_any_way(acceptor, cli, to, tmp_path):
    """Guards against a greedy lexer, which takes `ab` in `a` + `bc` and cannot go back."""
    sequences = [["a", "bc"], ["ab", "d"]] * 200
    cli("learn", "-", "-o", tmp_path / "model.json", stdin=jsonl(sequences))
    accepts = acceptor(tmp_path / "model.json", to, "--separator", "")
    assert [text for text in strings("abcd", 4) if accepts(text)] == ["abc", "abd"]


def test_a_format_that_drops_the_smoothing_says_so(cli, learned):
    for to in ["dot", "mermaid", "pnml", "sdfa", *TEXT_FORMATS[:2]]:
        assert "observed transitions" in cli("export", learned.path, "--to", to).stderr


@pytest.mark.parametrize(
    ("pattern", "to", "words"),
    [
        ("ab", "prism", "needs probabilities"),
        ("ab", "sdfa", "needs probabilities"),
        (r"a\x01", "pnml", "control character"),
        ("[ab]*a[ab]{9}", "regex", "--max-size"),
    ],
)
def test_refusals_leave_the_output_alone(cli, compiled, tmp_path, pattern, to, words):
    output = tmp_path / "kept"
    output.write_text("kept")
    assert words in cli("export", compiled(pattern), "--to", to, "-o", output, status=2).stderr
    assert output.read_text() == "kept"


def test_the_outputs_extension_chooses_the_format(cli, compiled, tmp_path):
    dfa = compiled("ab")
    for name, to in [("a.SVG", "svg"), ("a.gv", "dot"), ("a.gbnf", "gbnf")]:
        cli("export", dfa, "-o", tmp_path / name)
        assert (tmp_path / name).read_text() == cli("export", dfa, "--to", to).stdout
    assert "pass --to" in cli("export", dfa, "-o", tmp_path / "a.txt", status=2).stderr
