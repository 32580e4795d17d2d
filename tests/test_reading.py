"""Files as other programs write them give the model that their plain sequences give."""

import datetime
import json
import random
import uuid

import pytest

START = datetime.datetime(2031, 1, 31, tzinfo=datetime.UTC)


@pytest.fixture(scope="module")
def sequences():
    draw = random.Random(1)
    return [draw.choices(["NA", "007", "pay", "café"], k=draw.randint(1, 6)) for _ in range(200)]


@pytest.fixture(scope="module")
def columns(sequences):
    rows = [
        (f"c{case}", event, START + datetime.timedelta(days=case, milliseconds=step))
        for case, sequence in enumerate(sequences)
        for step, event in enumerate(sequence)
    ]
    random.Random(2).shuffle(rows)
    return dict(
        zip(["case_id", "activity", "timestamp"], map(list, zip(*rows, strict=True)), strict=True)
    )


@pytest.fixture
def assert_same_model(cli, tmp_path, sequences):
    def learned(path, stdin=None):
        cli("learn", path, "-o", tmp_path / "model.json", stdin=stdin)
        model = json.loads((tmp_path / "model.json").read_bytes())
        return model["alphabet"], model["states"]

    expected = learned("-", "\n".join(map(json.dumps, sequences)))

    def check(path):
        assert learned(path) == expected

    return check


@pytest.mark.parametrize("compression", ["none", "snappy", "gzip", "brotli", "lz4", "zstd"])
@pytest.mark.parametrize("pages", ["1.0", "2.0"])
def test_parquet_of_pyarrow(module, columns, tmp_path, assert_same_model, compression, pages):
    path = tmp_path / "events.parquet"
    module("pyarrow.parquet").write_table(
        module("pyarrow").table(columns),
        path,
        compression=compression,
        data_page_version=pages,
        row_group_size=100,
    )
    assert_same_model(path)


def test_parquet_with_uuids_and_sparks_timestamps(module, columns, tmp_path, assert_same_model):
    arrow = module("pyarrow")
    ids = [uuid.UUID(int=int(case[1:])).bytes for case in columns["case_id"]]
    # Some cases straddle the day in 2262 on which a count of nanoseconds overflows.
    overflow = datetime.datetime(2262, 4, 11, 23, 47, 16, 853000)
    times = [
        overflow.replace(microsecond=853000 + time.microsecond) for time in columns["timestamp"]
    ]
    table = arrow.table(columns | {"case_id": arrow.array(ids, arrow.uuid()), "timestamp": times})
    path = tmp_path / "events.parquet"
    module("pyarrow.parquet").write_table(table, path, use_deprecated_int96_timestamps=True)
    assert_same_model(path)


@pytest.mark.parametrize("ending", ["csv", "csv.gz", "jsonl", "parquet"])
def test_files_of_pandas(module, columns, tmp_path, assert_same_model, ending):
    frame = module("pandas").DataFrame(columns).astype({"activity": "category"})
    frame["timestamp"] = frame["timestamp"].dt.tz_convert("Europe/Amsterdam")
    path = tmp_path / f"events.{ending}"
    if ending == "jsonl":
        frame.to_json(path, orient="records", lines=True, date_format="iso")
    else:
        (frame.to_parquet if ending == "parquet" else frame.to_csv)(path)
    assert_same_model(path)


@pytest.mark.parametrize("kind", ["csv", "ndjson", "parquet"])
def test_files_of_polars(module, columns, tmp_path, assert_same_model, kind):
    polars = module("polars")
    frame = polars.DataFrame(columns).cast({"activity": polars.Categorical})
    frame = frame.with_columns(extra=polars.struct("case_id") if kind != "csv" else 1)
    getattr(frame, f"write_{kind}")(tmp_path / f"events.{kind}")
    assert_same_model(tmp_path / f"events.{kind}")


def test_parquet_is_held_to_its_checksums(module, cli, columns, tmp_path):
    path = tmp_path / "events.parquet"
    table = module("pyarrow").table(columns)
    module("pyarrow.parquet").write_table(table, path, compression="none", write_page_checksum=True)
    path.write_bytes(path.read_bytes().replace(b"pay", b"pax"))
    assert "damaged" in cli("learn", path, status=2).stderr
