"""Find the page in a photo, and the turn of the camera that would have seen it straight."""

from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy import ndimage
from scipy.optimize import least_squares
from scipy.spatial.transform import Rotation
from skimage.measure import find_contours
from skimage.morphology import convex_hull_image

from sketchrnn.ink.drawing import Flags, Floats
from sketchrnn.ink.transforms import project
from sketchrnn.prep.unet import segment

SIDE = 224  # of the square that the network sees
_FOCAL = 0.8  # a phone's main camera, in lengths of the picture's longer side
_CHORD = 24  # points of the page's outline that make one straight piece
# A pose is pitch, yaw, roll, and the log of the focal length over a phone's. Each needs so much evidence.
_RELUCTANCE = np.array([0.18, 0.18, 0, 0.3])
_DOUBT = -2.0  # a logit
_FLAT_SCAN_COVERAGE = 0.88  # a page that fills this fraction of the picture was scanned, or cropped by an app
_SHARP = 5.0  # the least rise of the logits across an edge


class Page(NamedTuple):
    mask: Flags  # stretched over the whole picture
    straighten: Floats  # (3, 3), from the picture's pixels to those of a straight view of about the same size


WHOLE_PICTURE = Page(np.ones((SIDE, SIDE), bool), np.eye(3))


def find_page(picture: Image.Image) -> Page:
    """A spread counts as one page. Where no page stands out, the whole picture is taken for it."""
    small = picture.resize((SIDE, SIDE), reducing_gap=2)
    logits = segment("page", small)
    # Where the network wavers it is better to keep some desk than to lose some page.
    labels, count = ndimage.label(logits > _DOUBT)
    areas = np.bincount(labels[logits > 0], minlength=count + 1)
    if areas.max() < 0.03 * logits.size:
        return WHOLE_PICTURE
    mask = (areas > 0.25 * areas.max())[labels]
    # A real edge is sharp, and only that is straightened by.
    is_edge = ndimage.binary_dilation(mask, iterations=3) & (ndimage.morphological_gradient(logits, 7) > _SHARP)
    outlines = [(line[:, ::-1] + 0.5) / SIDE * picture.size for line in find_contours(logits, 0, mask=is_edge)]
    chords = [np.stack([line[:-_CHORD], line[_CHORD:]], 1) for line in outlines if len(line) > _CHORD]
    mask = convex_hull_image(mask)  # paper is convex, so a bay is a thumb, a shadow or a stain
    straighten = WHOLE_PICTURE.straighten
    if chords and mask.mean() < _FLAT_SCAN_COVERAGE:
        straighten = _straightening(np.concatenate(chords), picture.size)
    return Page(WHOLE_PICTURE.mask if _paper_goes_on(np.asarray(small), mask) else mask, straighten)


def _paper_goes_on(pixels: NDArray[np.uint8], mask: Flags) -> bool:
    """Whether nearly all that is left out has the very colour of the paper, as outside a frame that the pen drew."""
    if mask.all():
        return True
    paper = np.median(pixels[mask], 0)
    return bool((abs(pixels[~mask] - paper).max(1) < 6).mean() > 0.7)


def _straightening(chords: Floats, size: tuple[int, int]) -> Floats:
    """The view in which pieces of the page's edge, (n, 2 ends, 2), run level or upright.

    Corners may be rounded, hidden or out of the frame. What the edges leave open stays as it is.
    """
    ends, middles, (dx, dy) = chords.reshape(-1, 2), chords.mean(1), (chords[:, 1] - chords[:, 0]).T
    headings = np.arctan2(dy, dx)
    if len(chords) < SIDE // 3 or abs(np.exp(1j * headings).mean()) > 0.9:
        return np.eye(3)  # one edge says nothing of the pose, and may be a binding or a shadow

    def view(pose: Floats) -> Floats:
        focal = _FOCAL * max(size) * np.exp(pose[3])
        camera = np.array([[focal, 0, size[0] / 2], [0, focal, size[1] / 2], [0, 0, 1]])
        return camera @ Rotation.from_euler("xyz", pose[:3]).as_matrix() @ np.linalg.inv(camera)

    def slants(pose: Floats) -> Floats:
        """By how much each chord misses the nearer of the two vanishing points."""
        vanishing = np.linalg.inv(view(pose)).T[:2, None]
        ways = vanishing[..., :2] - middles * vanishing[..., 2:]
        across, down = (headings - np.arctan2(ways[..., 1], ways[..., 0]) + np.pi / 2) % np.pi - np.pi / 2
        return np.where(abs(across) < abs(down), across, down)

    def misfit(pose: Floats, tolerance: float) -> Floats:
        """Chords that miss by much are corners or thumbs, and cost no more than a fixed amount."""
        return np.concatenate([tolerance * np.tanh(slants(pose) / tolerance), pose * _RELUCTANCE])

    if np.median(abs(slants(np.zeros(4)))) < np.radians(0.4):
        return np.eye(3)  # a scan keeps its pixels' places
    roll, tilts = -np.angle(np.exp(4j * headings).sum()) / 4, np.linspace(-0.5, 0.5, 5)
    starts = np.array(list(product(tilts, tilts, roll + np.array([-0.15, 0, 0.15]), [0])))
    pose = min(starts, key=lambda start: np.square(misfit(start, 0.3)).sum())
    for tolerance in (0.3, 0.05):
        pose = least_squares(misfit, pose, bounds=(-1, 1), ftol=1e-4, args=(tolerance,)).x
    if np.median(abs(slants(pose))) > np.radians(2):
        return np.eye(3)  # its edges are not a rectangle's
    seen = project(ends, view(pose))
    zoom = np.sqrt(ends.var(0).sum() / seen.var(0).sum())
    x, y = ends.mean(0) - zoom * seen.mean(0)
    return np.array([[zoom, 0, x], [0, zoom, y], [0, 0, 1]]) @ view(pose)
