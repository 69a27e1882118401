"""The README's commands and code, as they are written, with only their doses made small."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from support import FACE, ROOT, TINY_RUN, circle, paint, save_ndjson, slow, write

from sketchrnn.synth.shapes import shapes

README = (ROOT / "README.md").read_text()
SMALL = ["model=tiny", "remix.count=16", "optim.steps=2", "logger=csv"]


def blocks(language, text=README):
    return re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)


@pytest.fixture
def desk(shell, tmp_path):
    """The files that the README takes the reader to have."""
    (tmp_path / "scans").mkdir()
    for number in range(3):
        paint([*FACE, circle(30, 20 + 5 * number, (200, 200))], pen=4).save(tmp_path / f"scans/{number}.png")
    save_ndjson(tmp_path / "doodles.ndjson", shapes(2))
    save_ndjson(tmp_path / "lines.ndjson", [write("one line", seed) for seed in range(6)])
    (tmp_path / "note.inkml").write_text("<ink><trace>0 0, 0 10, 6 10</trace></ink>")


def follow(text, shell):
    for line in (line for block in blocks("sh", text) for line in block.replace("\\\n", " ").splitlines()):
        words = shlex.split(line, comments=True)
        if words[0] == "make":
            assert re.search(rf"^{words[1]}:", (ROOT / "Makefile").read_text(), re.MULTILINE)
        elif words[0] == "python":
            shell(*words[1:], *(SMALL if words[1] == "train.py" else ["max_points=40"]))
        elif words[0] == "vpype":
            subprocess.run([Path(sys.executable).with_name("vpype"), *words[1:]], check=True)
        elif words[0] != "pip" and words[1] not in ("serve", "review"):  # which tests/web runs
            assert shell(*words)


def test_its_commands_run(desk, shell, tmp_path):
    follow(README, shell)
    assert len(list(tmp_path.glob("drawings/*.svg"))) > 16 and (tmp_path / "outputs/me/best.ckpt").exists()


def test_the_tutorial_goes_from_photos_to_g_code(desk, shell, tmp_path):
    follow((ROOT / "docs/tutorial.md").read_text(), shell)
    assert "G01" in (tmp_path / "drawing.gcode").read_text() and any(tmp_path.glob("drawings/002-*.svg"))


def test_its_python_runs(desk, tmp_path):
    for block in blocks("python"):
        exec(block, {})
    assert (tmp_path / "cats.svg").exists()


def test_the_python_page_runs(shell, tmp_path):
    exec("\n".join(re.findall(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text(), re.DOTALL)), {})
    assert (tmp_path / "outputs/trial/best.ckpt").exists()


def test_every_link_in_the_docs_leads_somewhere():
    pages = [ROOT / "README.md", *ROOT.glob("docs/*.md")]
    links = [(page, link) for page in pages for link in re.findall(r"]\((?!https:)([^)#]+)", page.read_text())]
    assert [link for page, link in links if not (page.parent / link).exists()] == []


@pytest.mark.parametrize(
    "command",
    [
        "--help",
        "synth -n 2",
        "language a.txt --out a.npz",
        "show a.svg --out b.png",
        "prepare a.svg --out a.npz",
        "prepare a.png --out a.npz",
        "train --help",
        "sample --help",
    ],
)
def test_commands_that_need_no_model_import_no_torch(command, tmp_path):
    (tmp_path / "a.svg").write_text('<svg><path d="M0 0L9 5L0 9"/></svg>')
    paint(FACE).save(tmp_path / "a.png")
    module, arguments = (command.split()[0], ["--help"]) if command.endswith(" --help") else ("main", command.split())
    (tmp_path / "a.txt").write_text("One sentence.")
    program = f"import sys, sketchrnn.cli.{module} as cli\ntry: cli.main()\nfinally: print('torch' in sys.modules)"
    done = subprocess.run([sys.executable, "-c", program, *arguments], cwd=tmp_path, capture_output=True, text=True)
    assert not done.returncode and done.stdout.endswith("\nFalse\n")


@pytest.mark.parametrize(
    ("module", "arguments", "has_compiler"),
    [("sample", ["checkpoint=draw", "n=1"], False), slow("train", [*TINY_RUN, "trainer.max_steps=1"], True)],
)
def test_a_command_ends_quietly_and_only_training_waits_for_torchs_compiler(module, arguments, has_compiler, tmp_path):
    program = f"import sys, sketchrnn.cli.{module} as cli\ncli.main()\nprint('torch._dynamo' in sys.modules)"
    done = subprocess.run([sys.executable, "-c", program, *arguments], cwd=tmp_path, capture_output=True, text=True)
    assert done.stdout.endswith(f"{has_compiler}\n") and "leaked" not in done.stderr
