"""Input past a limit is refused, and input within one is taken, in a process that is short of memory and time."""

import gzip
import os
import subprocess
import sys
import zipfile

import numpy as np
import pytest
from numpy.lib import format as npy
from PIL import Image, ImageDraw
from support import COMMAND, object_array, save_ndjson, slow

from sketchrnn import Drawing

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs a cap on a process's data")

GIGABYTES, CPU_SECONDS = 2, 90  # a first run also compiles its kernels


def capped(*arguments, cwd):
    cap = f'ulimit -d {GIGABYTES << 20} -t {CPU_SECONDS}; exec "$@"'
    environment = os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}  # each thread reserves memory
    command = ["bash", "-c", cap, "-", *COMMAND, *map(str, arguments)]
    return subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True)


def gzipped(head, row):
    def write(path):
        path.write_bytes(gzip.compress(head) + gzip.compress(row * ((1 << 22) // len(row))) * 1000)

    return write


def text(content):
    return lambda path: path.write_text(content())


def ink(strokes):
    return lambda path: save_ndjson(path, [Drawing.from_strokes(strokes())])


def zeros(path):
    np.savez_compressed(path, train=np.zeros((100_000, 250, 3), np.int8))


def repeats(path):
    np.savez(path, train=object_array([np.ones((100_000, 3), np.int8)] * 20_000))


def vast_memo(path):
    with zipfile.ZipFile(path, "w") as archive, archive.open("train.npy", "w") as member:
        npy.write_array_header_1_0(member, {"descr": "|O", "fortran_order": False, "shape": (1,)})
        member.write(b"\x80\x03]r\xff\xff\xff\x1f.")


def nested_uses():
    groups = "".join(f'<g id="a{level + 1}">' + f'<use href="#a{level}"/>' * 10 + "</g>" for level in range(5))
    return f'<svg><defs><path id="a0" d="M0 0L1 1"/>{groups}</defs><use href="#a5"/></svg>'


def noise(points):
    return np.random.default_rng(0).integers(0, 1000, (points, 2))


PAST = {
    "a.ndjson.gz": ("show", gzipped(b"", b'{"drawing":[]}\n'), "200 times its size"),
    "a.csv.gz": ("show", gzipped(b"drawing\n", b"[]\n"), "200 times its size"),
    "a.bin.gz": ("show", gzipped(b"", bytes(17)), "200 times its size"),
    "a.txt.gz": ("language", gzipped(b"", b"a\n"), "200 times its size"),
    "zeros.npz": ("show", zeros, "200 times its size"),
    "repeats.npz": ("show", repeats, "points for a file of its size"),
    "memo.npz": ("show", vast_memo, "pickle is damaged"),
    "wide.png": ("show", lambda path: Image.new("1", (14_000, 14_000)).save(path), "178 megapixels"),
    "deep.svg": ("show", text(lambda: "<svg>" + "<g>" * 10**5 + "</g>" * 10**5 + "</svg>"), "200 levels"),
    "uses.svg": ("show", text(nested_uses), "200 times its size"),
    "deep.inkml": ("show", text(lambda: f"<ink>{'<traceGroup>' * 10**5}{'</traceGroup>' * 10**5}</ink>"), "200 levels"),
    "long.ndjson": ("show", text(lambda: f'{{"drawing":[{[[0] * 2_000_001] * 2}]}}'), "2,000,000 points"),
    "stages.ndjson": ("guess", ink(lambda: np.split(noise(101_000), 1000)), "100,000 points"),
    "line.ndjson": ("read", ink(lambda: [noise(100_000)]), "5,000 characters"),
}


@pytest.mark.parametrize("name", PAST)
def test_input_past_a_limit_is_refused_in_one_line(tmp_path, name):
    command, write, cause = PAST[name]
    write(tmp_path / name)
    out = {"show": ["--out", "out.svg"], "language": ["--out", "out.npz"]}.get(command, [])
    (line,) = capped(command, name, *out, cwd=tmp_path).stderr.splitlines()
    assert line.startswith(f"error: {name}")
    assert cause in line


def largest_scan(path):
    picture = Image.new("LA", (13_000, 13_000))
    ImageDraw.Draw(picture).ellipse((2000, 2000, 9000, 9000), outline=(0, 255), width=60)
    picture.save(path, compress_level=1)


WITHIN = {
    "large.png": largest_scan,
    "spaces.inkml": text(lambda: f"<ink><trace>1 1, 5 5{' ' * 10**6}</trace></ink>"),
    "zigzag.ndjson": ink(lambda: [np.column_stack([np.arange(10**6), np.arange(10**6) % 2 * 10**5])]),
}


@pytest.mark.parametrize("name", [slow(name) if name == "large.png" else name for name in WITHIN])
def test_awkward_input_within_the_limits_is_prepared(tmp_path, name):
    WITHIN[name](tmp_path / name)
    done = capped("prepare", name, "--recipe", "whole", "--out", "out.npz", "--json", cwd=tmp_path)
    assert '"drawings": 1' in done.stdout, done.stderr


def test_a_page_with_too_much_ink_to_retrace_does_not_stop_the_others(tmp_path):
    pages = [Drawing.from_strokes(np.split(noise(points), 2)) for points in (100_000, 20)]
    done = capped("prepare", save_ndjson(tmp_path / "a.ndjson", pages), "--out", "out.npz", "--json", cwd=tmp_path)
    assert "Dropped 1: too much ink to retrace" in done.stderr
    assert '"drawings": 1' in done.stdout
