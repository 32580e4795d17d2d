"""nerode.dask agrees with one machine, however the frame is cut and whatever worker is lost."""

import datetime
import os
import random
from collections import Counter
from pathlib import Path

import nerode
import pytest

VISITS = Path(__file__).parent.parent / "examples" / "shop-visits.txt"
START = datetime.datetime(2031, 1, 1)


@pytest.fixture(scope="module")
def pd(module):
    return module("pandas")


@pytest.fixture(scope="module")
def cut(module):
    dd = module("dask.dataframe")
    return lambda frame, parts: dd.from_pandas(frame, npartitions=parts, sort=False)


@pytest.fixture(scope="module")
def frame(pd):
    """Rows in no order. Many of a case's times tie, and then the order of the rows decides."""
    draw = random.Random(1)
    rows = [
        (case, event, START + datetime.timedelta(hours=case + step // 2))
        for case, line in enumerate(VISITS.read_text().splitlines()[:2000])
        for step, event in enumerate(line.split())
    ]
    draw.shuffle(rows)
    return pd.DataFrame(rows, columns=["case", "event", "time"]).assign(unused=1.5)


def by_id(table):
    return table.sort_values("id").to_dict("list")


@pytest.mark.parametrize(
    ("parts", "options"),
    [
        (1, {}),
        (11, {"max_states": 6}),
        (4, {"gap": "30m"}),
        (4, {"time": "none", "acyclic": True}),
        (4, {"fold_rare": 500}),
        (4, {"id": ["case", "unused"]}),
    ],
)
def test_a_sample_of_everything_gives_the_model_of_one_machine(frame, cut, parts, options):
    model = nerode.dask.learn(cut(frame, parts), **options)
    assert model == nerode.learn(frame, **options)
    scores = nerode.dask.score(model, cut(frame, parts)).compute()
    assert by_id(scores) == by_id(model.score(frame).to_pandas())


def test_categories_empty_partitions_and_an_id_in_the_index(frame, cut):
    typed = frame.astype({"case": "category", "event": "category"})
    later = cut(typed.assign(row=range(len(frame))), 9).query("row > 3000")
    assert nerode.dask.learn(later) == nerode.learn(frame[3001:])
    few = frame[frame["case"] < 2]
    assert nerode.dask.learn(cut(few.set_index("case"), 5)) == nerode.learn(few)
    with pytest.raises(ValueError, match="no sequences"):
        nerode.dask.learn(cut(frame, 3).query("case < 0"))


def test_events_outside_the_sample_are_counted(frame, cut):
    frame = frame.copy()
    frame.loc[:29, "event"] = [f"rare {number}" for number in range(30)]
    model = nerode.dask.learn(cut(frame, 7), sample_events=500)
    counts = Counter()
    for row in model.transition_table():
        counts[row["event"]] += row["count"]
    assert counts == Counter(frame["event"])
    assert model.info()["sequences"] == frame["case"].nunique()
    assert model == nerode.dask.learn(cut(frame, 2), sample_events=500) != nerode.learn(frame)
    with pytest.raises(ValueError, match="pass sample_events="):
        nerode.dask.learn(cut(frame, 2), sample_events=500, acyclic=True)


def test_one_date_settles_day_and_month_for_every_partition(pd, cut):
    rows = [(case, "second", "01/02/2031") for case in range(200)]
    rows += [(case, "first", "02/01/2031") for case in range(200)]

    def learn(*more):
        frame = pd.DataFrame([*rows, *more], columns=["case", "event", "date"])
        model = nerode.dask.learn(cut(frame, 8))
        assert model == nerode.learn(frame)
        return model.predict()["next"][0]["event"]

    assert learn((999, "first", "25/03/2031")) == "first"
    assert learn((999, "first", "03/25/2031")) == "second"
    with pytest.raises(ValueError, match=r'partition 0, row 1: .* time_format="dmy"'):
        learn()
    with pytest.raises(ValueError, match="day and month in another order"):
        learn((998, "first", "25/03/2031"), (999, "first", "03/25/2031"))


def test_the_first_rows_choose_the_columns_for_every_partition(pd, cut):
    # Most partitions would take `start` for a time, and then refuse the first rows.
    frame = pd.DataFrame({"case": [n // 2 for n in range(400)], "event": ["a", "b"] * 200})
    frame["start"] = ["kiosk"] * 20 + [f"2031-01-0{2 - n % 2}" for n in range(20, 400)]
    assert nerode.dask.learn(cut(frame, 8)) == nerode.learn(frame)


def test_a_bad_row_is_located_or_left_out(frame, cut, capsys):
    frame = frame[:400].copy()
    frame.loc[[204, 399], "event"] = None
    with pytest.raises(ValueError, match=r"partition (2, row 5|3, row 100): the event"):
        nerode.dask.learn(cut(frame, 4))
    model = nerode.dask.learn(cut(frame, 4), skip_incomplete=True)
    assert "left out 2 rows" in capsys.readouterr().err
    assert model == nerode.learn(frame, skip_incomplete=True)


def test_check_flags_what_one_machine_flags(module, frame, cut):
    model = nerode.learn(VISITS)
    found = nerode.dask.check(model, cut(frame, 5)).compute().sort_values("id")
    expected = model.check(frame).to_arrow().drop_columns("index").sort_by("id").to_pydict()
    assert module("pyarrow").table(found.reset_index(drop=True)).to_pydict() == expected
    assert expected["id"]


@pytest.fixture
def client(module, tmp_path):
    distributed = module("distributed")
    local = {"host": "127.0.0.1", "dashboard_address": None, "local_directory": str(tmp_path)}
    with (
        distributed.LocalCluster(n_workers=2, threads_per_worker=1, **local) as cluster,
        distributed.Client(cluster) as client,
    ):
        yield client


def test_losing_a_worker_changes_nothing(module, client, frame, cut, tmp_path):
    cut(frame, 6).to_parquet(tmp_path / "events")
    events = module("dask.dataframe").read_parquet(tmp_path / "events")
    whole = nerode.dask.learn(events)
    assert whole == nerode.learn(frame)
    scores = nerode.dask.score(whole, events).compute()
    assert by_id(scores) == by_id(whole.score(frame).to_pandas())
    sampled = nerode.dask.learn(events, sample_events=2000)

    class Crash(module("distributed").WorkerPlugin):
        """The first worker to start a task of each stage dies on the spot."""

        def transition(self, key, start, finish, **_):
            for stage in ("shuffle-barrier", "_tally"):
                mark = tmp_path / f"died-in-{stage}"
                if finish == "executing" and stage in str(key) and not mark.exists():
                    mark.touch()
                    os._exit(1)

    client.register_plugin(Crash())
    assert nerode.dask.learn(events, sample_events=2000) == sampled
    assert len(list(tmp_path.glob("died-in-*"))) == 2
