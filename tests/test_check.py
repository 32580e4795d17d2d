"""`nerode check` as a script and an operator use it."""

import json
import os
import subprocess
import sys

import pytest

NORMAL = ("open read close\n" * 9 + "open write close\n") * 120
TODAY = "open read close\nread open close\nopen write\nopen \x1b[2Jwipe close\n"


@pytest.fixture(scope="module")
def model(cli, tmp_path_factory):
    path = tmp_path_factory.mktemp("check") / "model.json"
    cli("learn", "-", "-o", path, stdin=NORMAL)
    return path


def test_json_has_a_line_for_each_flagged_sequence(cli, model):
    done = cli("check", model, "-", "--json", stdin=TODAY, status=1)
    findings = [json.loads(line) for line in done.stdout.splitlines()]
    assert [(f["id"], f["position"], f["event"], f["reason"]) for f in findings] == [
        ("2", 1, "read", "wrong order"),
        ("3", 3, None, "early end"),
        ("4", 2, "\x1b[2Jwipe", "unknown event"),
    ]
    assert findings[1]["expected"] == [{"event": "close", "probability": pytest.approx(1, 0.01)}]
    assert "Flagged 3 of 4" in done.stderr and "Expect about" in done.stderr


def test_normal_input_exits_0(cli, model):
    assert cli("check", model, "-", stdin=NORMAL).stdout.startswith("Nothing flagged in 1,200")


@pytest.mark.parametrize("options", [[], ["--each"]])
def test_names_cannot_drive_the_terminal(cli, model, options):
    text = cli("check", model, "-", *options, stdin=TODAY, status=1).stdout
    assert "wipe" in text and "\x1b" not in text


def test_the_rate_is_a_share_or_a_percentage(cli, model):
    for rate in ["0.5", "50%"]:
        done = cli("check", model, "-", "--false-alarm-rate", rate, stdin=NORMAL, status=1)
        assert "Flagged 120 of 1,200" in done.stdout
    for rate in ["5", "-0.1", "nan", "some"]:
        done = cli("check", model, "-", f"--false-alarm-rate={rate}", stdin=NORMAL, status=2)
        assert "share" in done.stderr


def test_a_finding_comes_before_the_input_ends(model):
    command = [os.environ["NERODE"]] if "NERODE" in os.environ else [sys.executable, "-m", "nerode"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([*command, "check", model, "-", "--each"], **pipes, text=True) as process:
        for number in (2, 4):
            process.stdin.write("open read close\nopen write\n")
            process.stdin.flush()
            assert process.stdout.readline().startswith(f"{number}, event 3: it ends after write")
        process.stdin.close()
        assert process.wait() == 1


@pytest.mark.parametrize(
    "calibration",
    [
        {},
        {"stride": 0, "levels": [[[255, 2**32 - 1]] * 3] * 6, "mixes": [9, 3, 3]},
        {"stride": 2**32 - 1, "levels": [[[200, 1]], [[0, 1]], *[[]] * 4], "free_events": ["?"]},
    ],
)
def test_a_damaged_calibration_does_no_harm(cli, model, tmp_path, calibration):
    damaged = tmp_path / "damaged.json"
    damaged.write_text(json.dumps(json.loads(model.read_text()) | {"calibration": calibration}))
    assert "Nothing flagged" in cli("check", damaged, "-", stdin=NORMAL).stdout


def test_score_prints_numbers_of_every_length(cli, model):
    lengths = [1, 9, 10, 99, 100, 9_999, 10_000, 123_456]
    lines = "".join(" ".join(["close"] * length) + "\n" for length in lengths) + NORMAL * 10
    output = cli("score", model, "-", "--json", stdin=lines).stdout
    rows = [json.loads(line) for line in output.splitlines()]
    assert [row["id"] for row in rows] == [str(number) for number in range(1, 12_009)]
    assert [row["length"] for row in rows[: len(lengths)]] == lengths
    plain = [f"{row['id']}\t{row['length']}\t{row['log_prob']:.6f}" for row in rows]
    assert cli("score", model, "-", stdin=lines).stdout.splitlines()[1:] == plain
