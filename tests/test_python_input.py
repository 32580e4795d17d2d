"""Every form of the same data gives the same automaton, and results carry the user's ids."""

import datetime
import json
import pickle
import random

import nerode
import pytest

DRAW = random.Random(5)
DIGITS = [[DRAW.choice([1, 1, 2, 3]) for _ in range(4)] for _ in range(300)]
WORDS = [[str(digit) for digit in sequence] for sequence in DIGITS]
START = datetime.datetime(2031, 3, 30, tzinfo=datetime.timezone.utc)
ROWS = [
    (100 + case, event, START + datetime.timedelta(minutes=40 * step))
    for case, sequence in enumerate(WORDS)
    for step, event in enumerate(sequence)
]
DRAW.shuffle(ROWS)
COLUMNS = dict(
    zip(["Case ID", "Activity", "Timestamp"], map(list, zip(*ROWS, strict=True)), strict=True)
)


def automaton(model):
    return {key: value for key, value in json.loads(model.to_json()).items() if key != "reading"}


@pytest.fixture(scope="module")
def model():
    return nerode.learn(WORDS)


@pytest.fixture(scope="module")
def libraries(module):
    return {
        "np": module("numpy"),
        "pd": module("pandas"),
        "pl": module("polars"),
        "pa": module("pyarrow"),
    }


FORMS = {
    "integers": lambda **_: DIGITS,
    "floats": lambda **_: [list(map(float, sequence)) for sequence in DIGITS],
    "generators": lambda **_: (iter(sequence) for sequence in WORDS),
    "tuples": lambda **_: tuple(map(tuple, WORDS)),
    "characters": lambda **_: ["".join(sequence) for sequence in WORDS],
    "words": lambda **_: [" ".join(sequence) for sequence in WORDS],
    "strings among lists": lambda **_: ["".join(s) if s[0] == "1" else s for s in WORDS],
    "dictionary": lambda **_: dict(enumerate(WORDS)),
    "matrix": lambda np, **_: np.array(DIGITS, np.uint8),
    "arrays": lambda np, **_: [np.array(sequence) for sequence in WORDS],
    "numpy scalars": lambda np, **_: [list(row) for row in np.array(DIGITS)],
    "pandas series": lambda pd, **_: pd.Series(WORDS),
    "polars series": lambda pl, **_: pl.Series(DIGITS),
    "pyarrow column": lambda pa, **_: pa.chunked_array([WORDS]),
    "pandas": lambda pd, **_: pd.DataFrame(COLUMNS),
    "pandas objects": lambda pd, **_: pd.DataFrame(COLUMNS, dtype=object).assign(junk=object()),
    "pandas categories": lambda pd, **_: pd.DataFrame(COLUMNS).astype("category"),
    "pandas nullable": lambda pd, **_: pd.DataFrame(COLUMNS).convert_dtypes(),
    "pandas floats": lambda pd, **_: pd.DataFrame(COLUMNS).astype({"Activity": float}),
    "pandas events by id": lambda pd, **_: (
        pd.DataFrame(COLUMNS).sort_values("Timestamp").set_index("Case ID")["Activity"]
    ),
    "pandas index": lambda pd, **_: pd.DataFrame(COLUMNS).set_index(["Case ID", "Timestamp"]),
    # The clocks go forward in the middle of each case.
    "pandas zoned": lambda pd, **_: pd.DataFrame(COLUMNS).astype(
        {"Timestamp": "datetime64[ns, Europe/Berlin]"}
    ),
    "polars": lambda pl, **_: pl.DataFrame(COLUMNS),
    "polars categories": lambda pl, **_: pl.DataFrame(COLUMNS).cast({"Activity": pl.Categorical}),
    "polars own types": lambda pl, **_: (
        pl.DataFrame(COLUMNS).cast({"Case ID": pl.Int128}).with_columns(none=None, nothing=[])
    ),
    "polars lazy": lambda pl, **_: pl.LazyFrame(COLUMNS),
    "pyarrow": lambda pa, **_: pa.table(COLUMNS),
    "pyarrow stream": lambda pa, **_: pa.table(COLUMNS).to_reader(max_chunksize=7),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_automaton_and_scores(model, libraries, form):
    assert automaton(nerode.learn(FORMS[form](**libraries))) == automaton(model)
    assert sorted(model.log_prob(FORMS[form](**libraries))) == sorted(model.log_prob(WORDS))


def test_a_frame_gives_the_model_of_the_command_line(cli, libraries, tmp_path, capsys):
    frame = libraries["pd"].DataFrame(COLUMNS)
    frame.to_parquet(tmp_path / "events.parquet")
    cli("learn", tmp_path / "events.parquet", "-o", tmp_path / "model.json", "--gap", "30m")
    learned = nerode.learn(frame, gap=datetime.timedelta(minutes=30))
    assert automaton(learned) == automaton(nerode.load(tmp_path / "model.json"))
    assert "Case ID" in capsys.readouterr().err
    assert learned.score(frame, quiet=True)["length"] == [1] * len(ROWS)
    assert capsys.readouterr().err == ""


def test_results_join_on_the_users_ids(model, libraries):
    pd, pl = libraries["pd"], libraries["pl"]
    frame = pd.DataFrame(COLUMNS).astype({"Case ID": "int32"})
    frame.loc[0, "Activity"] = "new"
    scores = model.score(frame)
    assert scores["id"] == frame["Case ID"].unique().tolist()
    assert scores.to_pandas()["id"].dtype == "int32"
    assert len(frame.merge(pd.DataFrame(scores), left_on="Case ID", right_on="id")) == len(frame)
    assert pl.DataFrame(scores).to_dicts() == scores.to_polars().to_dicts() == list(scores)
    findings = model.check(frame)
    assert (findings[0]["id"], findings[0]["event"]) == (ROWS[0][0], "new")
    assert findings.to_arrow().to_pylist() == list(pickle.loads(pickle.dumps(findings)))
    assert model.score(pd.Series(WORDS[:2], index=[9, 4]))["id"] == [9, 4]
    assert model.score({"007": "12", "b": []})["id"] == ["007", "b"]


def test_a_model_remembers_its_columns(libraries):
    frame = libraries["pd"].DataFrame(ROWS)
    with pytest.raises(ValueError, match='pass id="COLUMN"'):
        nerode.learn(frame)
    assert len(nerode.learn(frame, id=0, event=1, time=2).score(frame)) == len(WORDS)


def test_missing_values_are_refused_or_left_out(libraries):
    frame = libraries["pd"].DataFrame(COLUMNS).convert_dtypes()
    frame.loc[4, "Case ID"] = None
    with pytest.raises(ValueError, match=r"row 5: .* skip_incomplete=True"):
        nerode.learn(frame)
    assert nerode.learn(frame, skip_incomplete=True).info()["events"] == len(ROWS) - 1


def test_a_list_of_paths_is_read_and_not_spelled_out(model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, part in (("a.txt", WORDS[:100]), ("b.txt", WORDS[100:]), ("ab", WORDS)):
        (tmp_path / name).write_text("".join(" ".join(sequence) + "\n" for sequence in part))
    for data in (["a.txt", "b.txt"], tmp_path.glob("*.txt"), "*.txt", "ab"):
        assert automaton(nerode.learn(data)) == automaton(model)
    for mode in ("r", "rb"):
        with open("ab", mode) as file:
            assert automaton(nerode.learn(file)) == automaton(model)
    assert nerode.learn(["ab"]).alphabet == ["a", "b"]


def test_strings_are_split_as_the_models_events_were():
    words = nerode.learn([["home", "cart"]] * 20)
    assert words.log_prob(["home cart"])[0] == words.log_prob([["home", "cart"]])[0]
    assert words.predict("home")["next"][0]["event"] == "cart"
    characters = nerode.learn(["a b"] * 20, format="chars")
    assert characters.score(["a b"])["length"] == [3]
    assert nerode.learn(["to do;done"] * 20, separator=";").score(["to do"])["length"] == [1]
    assert "a b" in nerode.compile("a b") and "ab" not in nerode.compile("a b")


def test_examples_come_in_many_forms(libraries):
    verdicts = {"a" * length: length % 3 == 0 for length in range(10)}
    columns = {"symbols": [list(text) for text in verdicts], "accept": list(verdicts.values())}
    expected = nerode.learn_dfa(verdicts)
    assert expected.states == 3
    for examples in (
        [(list(text), int(accepted)) for text, accepted in verdicts.items()],
        zip(verdicts, libraries["np"].array(columns["accept"]), strict=True),
        libraries["pd"].DataFrame(columns),
        libraries["pl"].DataFrame(columns),
        libraries["pa"].table(columns),
    ):
        assert nerode.learn_dfa(examples) == expected


def test_a_misspelt_path_in_a_list_is_not_learned_from(model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.txt").write_text("".join(" ".join(sequence) + "\n" for sequence in WORDS))
    with pytest.raises(FileNotFoundError, match=r"my typo\.csv"):
        nerode.learn(["my typo.csv", "a.txt"])
    assert automaton(nerode.learn(["*.txt"])) == automaton(model)
    assert nerode.learn(["b.txt c.txt"]).alphabet == ["b.txt", "c.txt"]


def test_commas_within_strings_are_asked_about():
    for strings in (["home,cart"] * 9, ["home, cart"] * 9):
        with pytest.raises(ValueError, match='separator=","'):
            nerode.learn(strings)
        assert nerode.learn(strings, separator=",").alphabet == ["cart", "home"]
    assert nerode.learn(["1,2"] * 9).alphabet == [",", "1", "2"]


def test_no_time_is_lost_on_the_way_from_pandas(libraries):
    pd = libraries["pd"]
    day = datetime.date(2031, 1, 1)
    late, early = (datetime.datetime(2031, 1, 1, hour) for hour in (11, 10))
    frame = pd.DataFrame({"case": 1, "event": ["a", "c", "b"]})
    model = nerode.learn([["a", "b", "c"]] * 9)
    expected = list(model.log_prob([["a", "b", "c"]]))
    assert list(model.log_prob(frame.assign(time=[day, late, early]))) == expected
    with pytest.raises(ValueError, match="no offset"):
        model.log_prob(frame.assign(time=[START, late, early.replace(tzinfo=START.tzinfo)]))
    indexed = frame.set_axis(pd.to_datetime([day, late, early]))
    with pytest.raises(ValueError, match='time="index"'):
        model.log_prob(indexed)
    assert list(model.log_prob(indexed, time="index")) == expected


def test_labelled_strings_and_open_files_are_read_as_the_dfa_needs(tmp_path):
    verdicts = {"open close": True, "open": False, "close": False}
    dfa = nerode.learn_dfa(verdicts, format="lines")
    assert sorted(dfa.alphabet) == ["close", "open"]
    assert dfa.evaluate(verdicts)["nsp_error"] == 0
    (tmp_path / "a.jsonl").write_text('{"symbols": ["open"], "accept": false}\n')
    with open(tmp_path / "a.jsonl") as file:
        assert dfa.evaluate(file)["nsp_error"] == 0
    with pytest.raises(ValueError, match="next_symbols"):
        nerode.learn_dfa([{"symbols": [], "next_symbols": [[]], "accept": [True]}])


def test_the_rows_of_a_table_are_no_sequences():
    with pytest.raises(ValueError, match="rows of a table"):
        nerode.learn([("case", "event"), (1, "a"), (1, "b")])
    assert nerode.learn([("user", "page"), ("page", "a"), ("a", "b")]).states
