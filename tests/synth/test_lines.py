import gzip
import io
import json
import shutil
import tarfile
from dataclasses import replace
from pathlib import Path

import matplotlib
import numpy as np
import pytest
from fontTools import subset
from fontTools.ttLib import TTFont
from support import circle, save_ndjson, stray_length, write

from sketchrnn import Drawing, InputError, read_drawings
from sketchrnn.data import gather
from sketchrnn.data.fonts import load_fonts
from sketchrnn.data.synthesisers import load_synthesiser
from sketchrnn.report.ink_check import ink_figures
from sketchrnn.synth.builtin import builtin_fonts
from sketchrnn.synth.lines import Synthesis
from sketchrnn.synth.movement import lognormal
from sketchrnn.synth.text import ALPHABET, Texts, builtin_sentences

SVG_FONT = """<svg xmlns="http://www.w3.org/2000/svg"><defs><font horiz-adv-x="9">
<glyph unicode="o" d="M0 0L0 10L7 10L7 0z"/><glyph unicode="ô" d="M0 0L0 10L7 10L7 0z"/>
<glyph unicode="l" horiz-adv-x="4" d="M0 20L0 0"/><glyph unicode="x" d=""/></font></defs></svg>"""


@pytest.fixture(scope="module")
def fonts(tmp_path_factory):
    """An outline font with small letters only, and an SVG font with two."""
    folder, cutter = tmp_path_factory.mktemp("fonts"), subset.Subsetter()
    font = TTFont(Path(matplotlib.get_data_path(), "fonts/ttf/DejaVuSans.ttf"))
    cutter.populate(text="abcdefghijklmnopqrstuvwxyz")
    cutter.subset(font)
    font.flavor = "woff2"
    font.save(folder / "Petit é.WOFF2")
    (folder / "two.svg").write_text(SVG_FONT)
    return folder


def test_the_built_in_hand_has_every_character():
    assert all(font.covers(ALPHABET) for font in builtin_fonts())


def test_lines_are_seeded_and_timed():
    synthesiser = load_synthesiser(Synthesis())
    lines = [synthesiser.line(number, seed=seed) for number, seed in ((5, 0), (5, 0), (6, 0), (5, 1))]
    assert lines[0] == lines[1] and len(set(lines)) == 3
    assert all((np.diff(line.times) > 0).all() for line in lines)


@pytest.mark.parametrize("switch", ["lognormal", "width", "speed", "slant", "smoothing"])
def test_each_switch_changes_the_ink_and_not_the_text(switch):
    on, off = (load_synthesiser(Synthesis(**{switch: value})).line(0, seed=3) for value in (0.2, 0))
    assert (on.text, on.writer) == (off.text, off.writer) and on.digest != off.digest


def test_a_lognormal_stroke_has_a_bell_of_speed_and_ends_near_its_target():
    line = lognormal(Drawing.from_strokes([[(0, 0), (3, 0)]]), np.random.default_rng(0), speed=1, care=1)
    speed = np.hypot(*line.segments.T)[:-2]
    peak = speed.argmax()
    assert 0 < peak < len(speed) / 2 and (np.diff(speed[:peak]) >= 0).all() and (np.diff(speed[peak:]) <= 0).all()
    assert stray_length(line, Drawing.from_strokes([[(0, 0), (3, 0)]]), within=0.15) == 0


def test_text_is_half_sentences_and_never_a_banned_line():
    banned, rng = [builtin_sentences()[0].upper(), "the"], np.random.default_rng(0)
    texts = Texts([*builtin_sentences(), "Short.", "Привет, мир, и так далее"], banned=banned)
    drawn = [texts.draw(rng) for _ in range(2000)]
    assert np.mean([text.lower() in map(str.lower, builtin_sentences()) for text in drawn]) == pytest.approx(
        0.5, abs=0.04
    )
    assert not {text.lower() for text in drawn} & {text.lower() for text in banned}
    assert set("7A?é+=") <= set("".join(drawn)) <= set(ALPHABET)


def test_a_line_never_uses_a_glyph_that_its_font_lacks(fonts):
    assert {font.name: len(font.glyphs) for font in load_fonts(fonts)} == {"Petit é": 26, "two": 2}
    synthesiser = load_synthesiser(Synthesis(fonts=str(fonts), single_line=0.3))
    lines = [synthesiser.line(number, seed=0) for number in range(200)]
    own = [line.text for line in lines if line.writer == "Petit é"]
    assert own and all(text.replace(" ", "").isalpha() and text.islower() and text.isascii() for text in own)
    with pytest.raises(InputError, match="No font has all"):
        load_synthesiser(Synthesis(fonts=str(fonts), builtin=0)).line(0, seed=0, text="É")


def test_hersheys_format_is_read_across_wrapped_lines(tmp_path):
    shapes = {"l": "  3NVRFR[", "o": "  9I[MMM[W[\r\nWMMM RRRRS"}
    (tmp_path / "a.jhf").write_text("".join(f"12345{shapes.get(chr(code), '  1JZ')}\r\n" for code in range(32, 127)))
    (font,) = load_fonts(tmp_path)
    assert font.glyphs["l"][0].ink.bounds[:, 1].tolist() == [-1.5, 0] and font.glyphs["o"][0].ink.stroke_count == 2


def test_a_broken_font_is_named_and_the_others_are_kept(fonts, tmp_path, caplog):
    shutil.copytree(fonts, tmp_path, dirs_exist_ok=True)
    (tmp_path / "bad.ttf").write_text("<html>")
    assert len(load_fonts(tmp_path)) == 2 and "bad.ttf cannot be read as a font" in caplog.text


def test_the_command_writes_lines_that_read_back_and_never_replaces_a_file(shell, tmp_path):
    save_ndjson(tmp_path / "dev.ndjson", map(write, builtin_sentences()[1:]))
    shell(
        "sketchrnn",
        "synth",
        "-n",
        20,
        "--out",
        "a.ndjson.gz",
        "--sentences",
        1,
        "--exclude",
        "dev.ndjson",
        "--no-slant",
    )
    lines = read_drawings(tmp_path / "a.ndjson.gz")
    assert len(lines) == 20 and {line.text.lower() for line in lines} == {builtin_sentences()[0].lower()}
    assert lines[0].times is not None and gzip.decompress((tmp_path / "a.ndjson.gz").read_bytes())
    with pytest.raises(SystemExit, match="exists"):
        shell("sketchrnn", "synth", "--out", "a.ndjson.gz")


def test_loops_are_crossings_that_enclose_paper():
    coil = circle(200, 10, turns=3.2)[::-1] + np.linspace((0, 0), (60, 0), 200)
    stems = [(x, y) for x in range(0, 60, 20) for y in (0, -20, 0)]
    assert [ink_figures([Drawing.from_strokes([s], text="a")])["loops"] for s in (coil, stems)] == [3, 0]


def test_the_data_check_warns_of_ink_unlike_the_real(shell, fonts, tmp_path):
    real = [replace(write(text, seed), writer="me") for text in ("hello people", "sleep <b>") for seed in range(12)]
    save_ndjson(tmp_path / "real.ndjson", real)
    options = "sketchrnn", "synth", "--check", "real.ndjson", "--json"
    alike, smoothed = (json.loads(shell(*options, *more)) for more in ((), ("--smoothing", 0.5, "--fonts", fonts)))
    assert not alike["warnings"] and "loops" in smoothed["warnings"][0]
    assert "outline fonts, simple" in (tmp_path / smoothed["report"]).read_text()


@pytest.mark.parametrize("kind", ["woff", "woff2"])
def test_gathering_keeps_open_fonts_with_their_licences(shell, tmp_path, monkeypatch, caplog, kind):
    def npm(folder, *command):
        licence = "OFL-1.1" if command[-1].endswith("good") else "Proprietary"
        members = {
            "package.json": json.dumps({"license": licence}),
            f"../a-latin-400-normal.{kind}": "font",
            "a.css": "",
        }
        with tarfile.open(Path(folder, "a.tgz"), "w:gz") as tar:
            for name, text in members.items():
                (member := tarfile.TarInfo(name)).size = len(text)
                tar.addfile(member, io.BytesIO(text.encode()))

    monkeypatch.setattr("sketchrnn.data.packages._run", npm)
    shell("sketchrnn", "fonts", "f", "@fontsource/good", "@fontsource/closed")
    assert (tmp_path / "f/licences.csv").read_text().split() == [
        "file,package,licence",
        f"good.{kind},@fontsource/good,OFL-1.1",
    ]
    assert len(list(tmp_path.rglob(f"*.{kind}"))) == 1 and "closed: its licence" in caplog.text
    assert len(gather.PACKAGES.read_text().split()) >= 40
    with pytest.raises(SystemExit, match="is not fonts-NAME"):
        shell("sketchrnn", "fonts", "f", "git+file:///x")
