"""The share of simulated pages that `prepare` gets right: the kinds of `pages.py`, and harder ones.

    python benchmarks/tracing.py SHARED FOLDER --seed 0 --each 3

None of this shares code with the scenes in `tracer/`, on which the networks were trained.
"""

import argparse
import json
import sys
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont
from scipy import ndimage
from skimage import data, transform


def hard_kinds(p):
    """`p` is the module `pages.py`."""
    y, x = np.mgrid[:1600, :1200]

    def page(s, r):
        return p.inked(p.paper(r), s)

    def on_wood(sheet, r, **options):
        return p.photographed(sheet, p.wood(r), r, **options)

    def gingham(r):
        pitch = r.integers(50, 140)
        checks = ((x // pitch % 2 + y // pitch % 2) / 2)[..., None]
        return 0.93 * (1 - checks) + checks * r.uniform(0.1, 0.7, 3)

    def marble(r):
        veins = np.exp(-abs(ndimage.zoom(p.noise(r, (200, 150), 14), 8, order=1) + 0.04 * p.noise(r, x.shape, 4)) * 25)
        return (0.9 - 0.5 * veins)[..., None] * np.ones(3)

    def cutting_mat(r):
        lines = ((x % 60 < 3) | (y % 60 < 3))[..., None]
        return np.where(lines, (0.85, 0.85, 0.6), (0.1, 0.38, 0.27))

    def clutter(r):
        return transform.resize(data.stereo_motorcycle()[r.integers(2)].swapaxes(0, 1), x.shape)

    def shaded(photo, r):
        across = x * np.cos(angle := r.uniform(0, 6)) + y * np.sin(angle) + 60 * np.sin(y / 90)
        shade = ndimage.gaussian_filter((across > np.median(across)).astype(np.float32), r.uniform(2, 12))
        return photo * (1 - shade[..., None] * (0.55, 0.52, 0.45))

    def blinds(photo, r):
        return photo * (0.75 + 0.25 * np.tanh(4 * np.sin((y + 0.4 * x) / r.uniform(18, 40))))[..., None]

    def lamplit(photo, r):
        fall = np.exp(-((x - 300) ** 2 + (y - 400) ** 2) / 2.2e6)[..., None]
        return photo * fall * (0.75, 0.55, 0.32) + r.normal(0, 0.025, photo.shape)

    def glare(photo, r):
        spot = np.exp(-((x - 600) ** 2 + (y - r.uniform(500, 1100)) ** 2) / 7e4)[..., None]
        return 1 - (1 - photo) * (1 - 0.7 * spot)

    def legal_pad(s, r):
        return on_wood(p.inked(p.ruled(p.paper(r, (0.97, 0.93, 0.6)), r), s, colour=(0.2, 0.3, 0.7), width=4), r)

    def black_on_white(s, r):
        sheet = p.inked(p.paper(r, (0.09, 0.09, 0.1)), s, colour=(0.9,) * 3)
        return p.photographed(sheet, p.desk(r, (0.9,) * 3, 0.005), r)

    def spread(s, r):
        both = np.hstack([p.paper(r), page(s, r)][:: r.choice([1, -1])])
        off = abs(np.arange(2 * p.W) - p.W)
        both = both * (1 - 0.35 * np.exp(-off / 40) - 0.4 * (off < 2))[:, None]
        return p.photographed(both, p.wood(r).swapaxes(0, 1), r)

    def glimpse(s, r):
        other = p.inked(p.paper(r), p.figures()[r.integers(len(p.figures()))], (300, 300, 950, 1200))
        both = np.hstack([other[:, -220:], page(s, r)])
        both = both * (1 - 0.4 * np.exp(-abs(np.arange(both.shape[1]) - 220) / 25))[:, None]
        return np.pad(both, ((60, 60), (0, 60), (0, 0)), constant_values=0.25)

    def overleaf(s, r):
        behind = p.inked(np.ones((p.H, p.W, 3), np.float32), p.figures()[r.integers(len(p.figures()))])[:, ::-1]
        return p.inked(p.paper(r) * (0.88 + 0.12 * ndimage.gaussian_filter(behind, (1.8, 1.8, 0))), s)

    def staves(r):
        lines = [(120, top + 26 * k, 1880, top + 26 * k) for top in range(200, 2600, 250) for k in range(5)]
        return p.marked(p.paper(r), lambda pen: [pen.line(line, 255, 2) for line in lines], (0.3, 0.3, 0.3))

    def isometric(r):
        lines = [(a, 0, a + lean, 2800) for a in range(-1700, 3700, 90) for lean in (-1617, 1617)]
        return p.marked(p.paper(r), lambda pen: [pen.line(line, 255, 3) for line in lines], (0.62, 0.75, 0.68))

    def crumpled(r):
        seeds = r.random((p.H, p.W)) < 6e-5
        nearest = ndimage.distance_transform_edt(~seeds, return_distances=False, return_indices=True)
        facets = ndimage.gaussian_filter(r.uniform(0.86, 1.02, seeds.shape)[tuple(nearest)], 1.2)
        return (p.paper(r) * facets[..., None]).astype(np.float32)

    def cup_ring(sheet, r):
        left, top = r.uniform((200, 200), (1200, 2000))
        ring = (left, top, left + 640, top + 640)
        cover = (0.3 + 0.12 * p.noise(r, (p.H, p.W), 25)).clip(0)
        return p.marked(sheet, lambda pen: pen.ellipse(ring, outline=255, width=20), (0.55, 0.36, 0.18), cover)

    def with_pencil(photo, r):
        line = (r.uniform(200, 420), 1500, r.uniform(100, 300), 3000)
        photo = p.marked(photo, lambda pen: pen.line(np.add(line, 24).tolist(), 255, 50), (0, 0, 0), 0.3)
        return p.marked(photo, lambda pen: pen.line(line, 255, 46), (0.9, 0.7, 0.1))

    def with_thumb(photo, r):
        top = r.uniform(1000, 2000)
        return p.marked(photo, lambda pen: pen.ellipse((1960, top, 2900, top + 200), 255), (0.8, 0.58, 0.47))

    def captioned(s, r):
        sheet = p.inked(p.paper(r), s, (170, 100, 850, 1130))
        sheet[1200:1290] = p.written(p.paper(r), r)[88:178]
        return sheet

    def printed(r):
        sheet, words = Image.new("RGB", (p.W, p.H), "#f4f0e6"), (p.DATA / "README.md").read_text().split()
        for row in range(40):
            line = " ".join(r.choice(words, 12))[:75]
            ImageDraw.Draw(sheet).text((90, 90 + 30 * row), line, "#222", ImageFont.load_default(22))
        return np.asarray(sheet, np.float32) / 255

    kraft = 0.68, 0.53, 0.36
    return {
        "kraft": lambda s, r: p.inked(p.paper(r, kraft) + 0.03 * p.noise(r, (p.H, p.W), (0.7, 3))[..., None], s),
        "blue-on-yellow-ruled": legal_pad,
        "pencil-on-squared": lambda s, r: on_wood(p.pencilled(p.ruled(p.paper(r), r, squared=True), s, r), r),
        "pencil-on-dotted": lambda s, r: p.pencilled(p.dotted(p.paper(r), r), s, r),
        "pencil-and-wash": lambda s, r: p.pencilled(p.washed(p.paper(r), r, 3), s, r),
        "staves": lambda s, r: p.inked(staves(r), s),
        "red-on-isometric": lambda s, r: p.inked(isometric(r), s, colour=(0.8, 0.15, 0.15), width=5),
        "crumpled": lambda s, r: on_wood(p.inked(crumpled(r), s), r),
        "overleaf": overleaf,
        "cup-ring": lambda s, r: cup_ring(page(s, r), r),
        "black-on-white-desk": black_on_white,
        "on-gingham": lambda s, r: p.photographed(page(s, r), gingham(r), r),
        "on-marble": lambda s, r: p.photographed(page(s, r), marble(r), r),
        "on-cutting-mat": lambda s, r: p.photographed(page(s, r), cutting_mat(r), r),
        "on-clutter": lambda s, r: p.photographed(page(s, r), clutter(r), r),
        "steep": lambda s, r: on_wood(page(s, r), r, skew=110),
        "hard-shadow": lambda s, r: shaded(on_wood(p.pencilled(p.paper(r), s, r), r), r),
        "blinds": lambda s, r: blinds(on_wood(page(s, r), r), r),
        "lamplight": lambda s, r: lamplit(on_wood(page(s, r), r), r),
        "glare": lambda s, r: glare(on_wood(page(s, r), r), r),
        "spread": spread,
        "facing-page": glimpse,
        "out-of-frame": lambda s, r: on_wood(p.inked(p.spiral(p.paper(r)), s), r)[230:, :1000],
        "pencil-lying": lambda s, r: with_pencil(on_wood(page(s, r), r), r),
        "thumb": lambda s, r: with_thumb(on_wood(page(s, r), r), r),
        "bordered": lambda s, r: np.pad(on_wood(page(s, r), r), ((30, 30), (30, 30), (0, 0)), constant_values=0.05),
        "captioned": captioned,
        "no-figure-squared-in-shadow": lambda s, r: shaded(on_wood(p.ruled(p.paper(r), r, squared=True), r), r),
        "no-figure-spiral-on-marble": lambda s, r: p.photographed(p.spiral(p.paper(r)), marble(r), r),
        "no-figure-notes-sideways": lambda s, r: np.rot90(on_wood(p.written(p.ruled(p.paper(r), r), r), r)),
        "no-figure-print": lambda s, r: on_wood(printed(r), r),
        "no-figure-paint-on-wood": lambda s, r: on_wood(cup_ring(p.washed(p.paper(r), r, 4), r), r),
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("shared", type=Path, help="the folder that holds pages.py")
    parser.add_argument("folder", type=Path, help="a new folder for the pictures")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--each", type=int, default=3)
    options = parser.parse_args()
    sys.path.append(str(options.shared))
    import pages

    shares = {}
    # A kind at a time, since figures repeat, and the same figure on the same paper is rightly taken for a second scan.
    for number, (kind, make) in enumerate((pages.KINDS | hard_kinds(pages)).items()):
        shares |= pages.trial(options.folder / kind, {kind: make}, 1000 * options.seed + number, options.each)
    usual = [shares.pop(kind) for kind in pages.KINDS]
    print(json.dumps(shares | {"usual": np.mean(usual), "hard": np.mean(list(shares.values()))}, indent=1))
