"""Find the pen's line on a page, by the network and then by the pen's own colour."""

import numpy as np
from PIL import Image, ImageOps
from scipy import ndimage
from scipy.spatial import KDTree

from sketchrnn.ink.drawing import Flags, Floats
from sketchrnn.prep.contrast import LEAST_THINNED, ink_is_light, resized, working_size
from sketchrnn.prep.skeleton import line_width, longer_sides
from sketchrnn.prep.unet import segment

_LEAST_SEEN = 700  # pixels on the longer side of the smallest pages that the network knows
_DARK = 100  # paper, from 0 to 255
# Thresholds on the logits.
_CONCEIVABLE = -3.0
_FAINT = -1.8
_MAYBE = -0.5
_SURE = 1.0
_CERTAIN = 4.0
_ALIKE = 0.25  # how far a colour may be from the pen's, as a share of how far that is from the paper's
_MANY, _FINE = 15, 6  # marks, and pixels across a line
_MIN_FAINT_LENGTH = 14  # pixels
_EIGHT_WAYS = np.ones((3, 3))


def pen_mask(page: Image.Image, inner: Image.Image) -> Flags:
    """The pen's line, without print, paint, shadows or binding. `inner` masks what is clear of the page's edge."""
    picture = resized(page, _LEAST_SEEN)
    grey = np.asarray(picture.convert("L"), np.float32)
    if np.median(grey[::8, ::8]) < _DARK and ink_is_light(grey):
        picture = ImageOps.invert(picture)  # the network has seen far more dark ink than light
    logits = segment("ink", picture)
    found = _threshold_with_hysteresis(logits)
    on_page = np.asarray(inner.resize(picture.size))
    line = _completed(found, picture, on_page, logits > _CONCEIVABLE) if (found & on_page).any() else found
    line = _fill_doubtful_holes(line, logits)
    if line_width(line) < _FINE:  # the eye of a small loop is only a dip among logits that are very sure
        line &= (logits > 2.5 * _SURE) | (ndimage.grey_closing(logits, 5) < 5 * _SURE)
    # The logits place an edge between pixels, which matters once they are enlarged.
    edges = np.where(line, np.where(found, logits - _MAYBE, 2), np.minimum(logits - _MAYBE, -1)).clip(-4, 4)
    return np.asarray(Image.fromarray(edges).resize(working_size(page, LEAST_THINNED), Image.Resampling.BICUBIC)) > 0


def _threshold_with_hysteresis(logits: Floats) -> Flags:
    """Return the marks that the network is sure of in part, and the longer pieces of faint line that they lead to."""
    is_sure = logits > _SURE
    is_linked = marks_mostly_in(logits > _FAINT, is_sure, share=0.1)
    is_ink = logits > _MAYBE
    labels, count = ndimage.label(is_ink, _EIGHT_WAYS)
    ink_labels = labels[is_ink]
    areas, sure_areas, linked_areas = (
        np.bincount(ink_labels, m[is_ink], count + 1) for m in (is_ink, is_sure, is_linked)
    )
    is_long = longer_sides(labels) >= _MIN_FAINT_LENGTH
    is_kept = (sure_areas > 0.15 * areas) | ((linked_areas > 0) & is_long)

    # Beside a line, the network half believes the dots of a printed grid.
    is_doubtful_dot = is_kept & ~is_long & (np.bincount(labels[logits > _CERTAIN], minlength=count + 1) == 0)
    if is_doubtful_dot.sum() >= _MANY:
        sums = [np.bincount(ink_labels, coordinates, count + 1) for coordinates in np.nonzero(is_ink)]
        if _is_lattice(np.column_stack(sums)[is_doubtful_dot] / areas[is_doubtful_dot, None]):
            is_kept &= ~is_doubtful_dot
    return is_kept[labels]


def _is_lattice(points: Floats) -> bool:
    """Whether most of `points` (n, 2) are a square grid's distances from their nearest neighbor, unlike stippling."""
    spacings = KDTree(points).query(points, [2])[0]
    grid_distances = np.percentile(spacings, 15) * np.sqrt([1, 2, 4, 5])
    return bool(np.mean(abs(spacings / grid_distances - 1).min(1) < 0.05) > 0.65)


def _fill_doubtful_holes(line: Flags, logits: Floats) -> Flags:
    """An inked-in area that the network is unsure of would be thinned to a net. A real hole shows paper somewhere."""
    labels, count = ndimage.label(~line)
    shows_paper = np.zeros(count + 1, bool)
    shows_paper[labels[logits < _CONCEIVABLE]] = True
    return line | ~shows_paper[labels] if shows_paper.any() else line


def _completed(line: Flags, picture: Image.Image, on_page: Flags, conceivable: Flags) -> Flags:
    """With the marks of just the pen's own colour that touch its line, or lie among it and are `conceivable`.

    The network sees only a part of the page, so it can take a long straight stroke for print. Where the line touches
    much more of that colour, print does look like the pen, and the network's word stands.
    """
    pen_width = line_width(line)
    small = picture.reduce(4)
    window = 5 + 2 * round(pen_width / 2)
    paper = Image.fromarray(ndimage.grey_closing(np.asarray(small), (window, window, 1))).resize(picture.size)
    bands = zip(picture.split(), paper.split(), strict=True)
    darkness = np.array([1 - np.asarray(ink) / (np.asarray(around) + np.float32(1)) for ink, around in bands])
    inked = darkness[:, line & on_page]
    pen = np.median(inked[:, inked.sum(0) >= np.median(inked.sum(0))], 1)
    darkness -= pen[:, None, None]
    unlikeness = np.sqrt(np.einsum("cyx,cyx->yx", darkness, darkness) / max(pen @ pen, 1e-6))
    rejected, area = (unlikeness < 2 * _ALIKE) & on_page & ~line, np.count_nonzero(line)
    if np.count_nonzero(rejected) > 5 * area and _largest_mark(line) < 0.08 * max(line.shape):
        return np.zeros_like(line)  # a few letters from a page of type
    if np.count_nonzero(marks_mostly_in(line | rejected, line, share=0)) > 1.8 * area:
        return line
    is_alike, among = (unlikeness < _ALIKE) & on_page, np.zeros_like(line)
    if ndimage.label(is_alike & ~conceivable, _EIGHT_WAYS)[1] < _MANY:  # or they are printed dots, or a binding
        among[ndimage.find_objects((line & on_page).view(np.uint8))[0]] = True
    is_alike &= ~_find_broad_marks(is_alike & ~conceivable, pen_width)
    return marks_mostly_in(line | is_alike, line | (is_alike & among & conceivable), share=0)


def _find_broad_marks(mask: Flags, pen_width: float) -> Flags:
    """Flag the marks that are somewhere much broader than the pen, as a binding's wires are."""
    broad_pixels = ndimage.minimum_filter(mask, round(1.5 * pen_width) + 1)
    return marks_mostly_in(mask, broad_pixels, share=0) if broad_pixels.any() else broad_pixels


def _largest_mark(mask: Flags) -> int:
    return int(longer_sides(ndimage.label(mask, _EIGHT_WAYS)[0]).max())


def marks_mostly_in(mask: Flags, region: Flags, *, share: float) -> Flags:
    """The connected marks of which more than this share lies in the region."""
    labels, _ = ndimage.label(mask, _EIGHT_WAYS)
    own = labels[mask]
    return (np.bincount(own, region[mask], 1) > share * np.bincount(own, minlength=1))[labels]
