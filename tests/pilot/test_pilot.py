import json
import subprocess
import time
from dataclasses import replace

import pytest
import yaml
from support import COMMAND, ROOT, save_ndjson, write

from sketchrnn import compose, load
from sketchrnn.cli.pilot import read_plan
from sketchrnn.synth.shapes import shapes

# The controls hardly learn, so an arm that does is a real gain.
GUESS = {
    "task": "guess",
    "overrides": [
        "model=tiny",
        "dataset.count=120",
        "batch_size=24",
        "optim.rate=1e-7",
        "optim.final_rate=0",
        "optim.warmup=2",
    ],
    "dose": {"epochs": 2, "examples": 600},
    "arms": {"learns": "optim.rate=5e-3", "plain": "augment=none"},
    "metric": "nll",
    "test": "test.ndjson",
    "price": 3600,
}
DRAW = {"overrides": ["model=tiny", "dataset.count=20", "batch_size=10"], "controls": [1, 2], "arms": {"same": []}}


@pytest.fixture
def pilot(shell, tmp_path):
    def run(plan, *options, name="plan"):
        (tmp_path / f"{name}.yaml").write_text(yaml.safe_dump(plan))
        return json.loads(shell("sketchrnn", "pilot", f"{name}.yaml", *options, "--json", "--jobs", 1))

    return run


@pytest.mark.slow
def test_a_real_gain_is_promoted_tested_once_and_exported(pilot, tmp_path):
    save_ndjson(tmp_path / "test.ndjson", shapes(30, seed=9))
    figures = pilot(GUESS)
    learns = figures["arms"][0]
    assert figures["promoted"] == "learns" and learns["differences"]["nll"]["high"] < 0
    assert figures["test"]["examples"] == 30 and load(figures["exported"]).task == "guess"
    assert learns["cost"] == pytest.approx(learns["seconds"]) and learns["epoch"] in (1, 2)
    page = (tmp_path / figures["report"]).read_text()
    assert "Promoted: learns" in page and page.count("<svg") == 4

    (tmp_path / "test.ndjson").write_text("never read again")
    assert pilot(GUESS) == figures


def test_with_no_gain_the_test_set_stays_unread_and_the_plan_cannot_be_edited(pilot, tmp_path):
    (tmp_path / "test.ndjson").write_text("unreadable")
    plan = DRAW | {"test": "test.ndjson"}
    figures = pilot(plan)
    assert [figures[key] for key in ("promoted", "test", "exported")] == [None] * 3
    assert not list(tmp_path.glob("outputs/pilots/plan/*.ckpt"))
    for edit, key in (({"rule": {"confidence": 0.5}}, "rule.confidence"), ({"controls": [1, 3]}, "controls")):
        with pytest.raises(SystemExit, match=f"{key} was .* cannot be edited afterwards"):
            pilot(plan | edit)


@pytest.mark.slow
def test_earlier_controls_count_only_if_they_match_and_are_other_runs(pilot):
    pilot(DRAW, name="first")
    earlier = DRAW | {"earlier": ["outputs/pilots/first"], "controls": [2, 3]}
    assert [control["seed"] for control in pilot(earlier, name="second")["controls"]] == [2, 3, 1]
    other = pilot(earlier, "dose.epochs=2", name="third")
    assert len(other["controls"]) == 2 and "recipe differ" in other["notes"][0]


@pytest.mark.slow
def test_a_reader_is_checked_against_its_base_and_scored_by_writer(pilot, read_run, tmp_path, monkeypatch):
    monkeypatch.setattr("sketchrnn.pilot.checks.PREVIEW", 60)
    lines = [replace(write("some words", seed), writer=f"lab-{seed % 4}") for seed in range(12)]
    save_ndjson(tmp_path / "dev.ndjson", lines)
    plan = {"task": "read", "base": str(read_run), "overrides": ["batch_size=4"], "dose": {"examples": 8}}
    plan |= {"controls": [0, 1], "dev": "dev.ndjson", "dev_writers": ["lab-[012]"]}
    plan |= {"arms": {"smooth": "synth.smoothing=0.5", "steady": "synth.lognormal=false"}}
    figures = pilot(plan | {"combined": {"both": ["smooth", "steady"]}})
    assert figures["dev"] == {"examples": 9, "groups": 3, "resampled": "writers"}
    assert figures["arms"][2]["overrides"] == ["synth.smoothing=0.5", "synth.lognormal=false"]
    assert set(figures["arms"][0]["differences"]) == {"cer", "cer_greedy"}
    stale, smooth = (" ".join(figures["checks"][name]["warnings"]) for name in ("control-0", "smooth"))
    assert "Only 0% of its data is new" in stale and "loops a letter" in smooth and "hardly make it out" in smooth

    save_ndjson(tmp_path / "dev.ndjson", lines[1:])
    with pytest.raises(SystemExit, match="dev set has changed"):
        pilot(plan | {"combined": {"both": ["smooth", "steady"]}})


@pytest.mark.slow
def test_a_killed_parallel_pilot_goes_on_without_redoing_finished_runs(tmp_path):
    (tmp_path / "plan.yaml").write_text(yaml.safe_dump(DRAW))
    command = [*COMMAND, "pilot", "plan.yaml", "--out", "p"]
    with subprocess.Popen([*command, "--jobs", "2"], cwd=tmp_path, stderr=subprocess.DEVNULL) as process:
        while not (done := list(tmp_path.glob("p/*/scores.npz"))):
            assert process.poll() is None
            time.sleep(0.05)
        process.kill()
    stamp = done[0].stat().st_mtime_ns
    subprocess.run([*command, "--jobs", "1"], cwd=tmp_path, check=True, capture_output=True)
    assert done[0].stat().st_mtime_ns == stamp and len(list(tmp_path.glob("p/*/scores.npz"))) == 3


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"controls": [1, 1]}, "two or more different seeds"),
        ({"arms": {"../up": []}}, "cannot be called"),
        ({"arms": {"a": "seed=4"}}, "set by the plan itself"),
        ({"arms": {"a": "model.nothing=4"}}, "no option called"),
        ({"task": "read", "metric": "cer_greedy"}, "metric must be one of: cer"),
        ({"combined": {"b": ["same", "other"]}}, "two or more arms"),
        ({"base": "draw", "arms": {"a": "model.layer_norm=false"}}, "changes the network"),
        ({"does": 1}, "does"),
    ],
)
def test_a_bad_plan_is_refused_before_anything_is_written(pilot, tmp_path, change, cause):
    with pytest.raises(SystemExit, match=cause):
        pilot(DRAW | change)
    assert not (tmp_path / "outputs").exists()


def test_a_plan_reads_the_same_however_it_was_saved(tmp_path):
    (tmp_path / "a.yaml").write_text(text := yaml.safe_dump(GUESS))
    (tmp_path / "é b.YML").write_bytes(("\ufeff" + text.replace("\n", "\r\n\r\n")).encode())
    assert read_plan(tmp_path / "a.yaml", []) == read_plan(tmp_path / "é b.YML", [])


@pytest.mark.parametrize("path", sorted(ROOT.glob("plans/*.yaml")), ids=lambda path: path.stem)
def test_every_arm_of_a_shipped_plan_differs_from_its_controls(path):
    plan = read_plan(path, [])
    control, *arms = (compose(f"task={plan.task}", *plan.overrides, *o) for o in ([], *plan.changes.values()))
    assert control not in arms
