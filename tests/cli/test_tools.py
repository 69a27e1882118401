import json
import os
import pty
import subprocess
import sys
from dataclasses import replace
from xml.etree import ElementTree

import pytest
from support import COMMAND, save_stroke3, scribbles

from sketchrnn import Drawing, load
from sketchrnn.formats.svg_out import to_svg
from sketchrnn.report.sheet import sheet_svg

SVG = "{http://www.w3.org/2000/svg}"


def test_a_second_sampling_keeps_the_first_and_both_match_the_api(shell, run, tmp_path):
    shell("sample.py", f"checkpoint={run}", "n=3", "seed=1", "out=ink")
    first = {path: path.read_text() for path in sorted((tmp_path / "ink").iterdir())}
    assert list(first.values())[:3] == [to_svg(drawing) for drawing in load(run).sample(3, seed=1)]
    printed = shell("sample.py", f"checkpoint={run / 'last.ckpt'}", "n=3", "out=ink")
    assert "002-sheet.svg" in printed
    assert len(list(tmp_path.rglob("*.*"))) == 8
    assert all(path.read_text() == text for path, text in first.items())


def test_evaluate_prints_one_json_object_for_the_test_split(shell, run, tmp_path):
    path = save_stroke3(tmp_path / "a.npz", train=scribbles(3), valid=scribbles(4), test=scribbles(5))
    scores = json.loads(shell("sketchrnn", "evaluate", run, path, "--json"))
    assert (scores["split"], scores["drawings"]) == ("test", 5)
    assert scores["nll"] == pytest.approx(scores["offsets"] + scores["pen"] + scores["kl"])


def test_show_draws_every_stroke_without_importing_torch(tmp_path):
    path = save_stroke3(tmp_path / "a.npz", train=scribbles(5))
    program = "import sys; from sketchrnn.cli.main import main; main(); assert 'torch' not in sys.modules"
    subprocess.run([sys.executable, "-c", program, "show", path, "--out", tmp_path / "s.svg"], check=True)
    paths = ElementTree.parse(tmp_path / "s.svg").findall(f".//{SVG}path")
    assert len(paths) == sum(drawing.stroke_count for drawing in scribbles(5))


def test_show_pages_through_a_file_with_each_drawings_number_and_name(shell, tmp_path):
    save_stroke3(tmp_path / "a.npz", train=scribbles(5))
    figures = json.loads(shell("sketchrnn", "show", "a.npz", "-n", "2", "--page", "3", "--out", "s.svg", "--json"))
    assert (figures["shown"], figures["pages"]) == (1, 3)
    assert [text.text for text in ElementTree.parse("s.svg").findall(f".//{SVG}text")] == ["4 a.npz#train/4"]
    with pytest.raises(SystemExit, match="from 1 to 3"):
        shell("sketchrnn", "show", "a.npz", "-n", "2", "--page", "4", "--out", "s.svg")


def test_show_never_writes_over_its_input(shell, tmp_path):
    path = save_stroke3(tmp_path / "a.npz", train=scribbles(5))
    with pytest.raises(SystemExit, match="also an input"):
        shell("sketchrnn", "show", path, "--out", path.name)


def test_a_label_stays_text_and_a_dot_stays_visible():
    dot = replace(Drawing.from_strokes([[(1, 1)]]), label="</title><script>&\x00")
    sheet = ElementTree.fromstring(sheet_svg([dot]))
    assert sheet.find(f".//{SVG}title").text.strip() == "</title><script>&"
    assert sheet.find(f".//{SVG}path").get("d") == "M80 80h.01"


@pytest.mark.slow
def test_a_terminal_is_told_once_why_a_first_run_waits(tmp_path):
    (tmp_path / "a.ndjson").write_text('{"drawing": [[[0, 5], [0, 5]]]}')
    told = []
    for _ in range(2):
        ours, theirs = pty.openpty()
        command, environment = [*COMMAND, "show", "a.ndjson", "--out", "a.svg"], {"NUMBA_CACHE_DIR": str(tmp_path)}
        subprocess.run(command, cwd=tmp_path, env=os.environ | environment, stdout=theirs, stderr=theirs, check=True)
        told.append(os.read(ours, 10_000).count(b"Compiling kernels"))
        os.close(ours)
        os.close(theirs)
    assert told == [1, 0]
