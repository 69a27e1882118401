import numpy as np
import pytest
from support import public

from sketchrnn import InputError, read_drawings
from sketchrnn.ink.transforms import rescale

LINE = '<path d="M10 10L20 30" stroke="black"/>'
PAGE = 'xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" viewBox="0 0 100 100"'


@pytest.fixture
def read(tmp_path):
    def read(body, root=PAGE, encoding="utf-8", before=""):
        (tmp_path / "é a.SVG").write_text(f"{before}<svg {root}>{body}</svg>", encoding)
        return read_drawings(tmp_path / "é a.SVG")[0]

    return read


def lines(drawing):
    return [stroke.round(6).tolist() for stroke in drawing.strokes]


@pytest.mark.parametrize("root", ["", 'xmlns="http://www.w3.org/2000/svg"'])
@pytest.mark.parametrize(
    ("body", "strokes"),
    [
        ('<path d="M0 0L1 0M5 5L6 5"/>', [[[0, 0], [1, 0]], [[5, 5], [6, 5]]]),
        ('<g transform="translate(10,50) scale(1,-1)"><path d="M0 0L10 20"/></g>', [[[10, 50], [20, 30]]]),
        ('<path d="M3 4z"/>', [[[3, 4]]]),
        ('<path d="M0 0A0 0 0 0 1 5 5"/>', [[[0, 0], [5, 5]]]),
        ('<path d="M0 0h9v9zl0 5" fill="none"/>', [[[0, 0], [9, 0], [9, 9], [0, 0]], [[0, 0], [0, 5]]]),
        ('<rect width="8" height="6" fill="red"/>', [[[0, 0], [8, 0], [8, 6], [0, 6], [0, 0]]]),
    ],
)
def test_paths_become_strokes(read, root, body, strokes):
    assert lines(read(body, root)) == strokes


@pytest.mark.parametrize("size", ["", 'width="10cm"', 'width="10cm" height="10cm"', 'width="100%" height="100%"'])
@pytest.mark.parametrize("r", [0.001, 40, 1e5])
def test_a_circle_is_as_round_at_any_size(read, size, r):
    drawing = read(f'<circle r="{r}" fill="none" stroke="red"/>', f'viewBox="{-2 * r} {-2 * r} {4 * r} {4 * r}" {size}')
    points = rescale(drawing, size=2).points - 1
    assert np.allclose(np.hypot(*(points[1:] + points[:-1]).T / 2), 1, atol=2e-3)
    assert len(points) < 150


def test_a_skewed_arc_is_skewed(read):
    x, y = read('<circle cx="30" cy="50" r="20" transform="skewX(30)" stroke="red" fill="none"/>').points.T
    assert np.allclose(np.hypot(x - y * np.tan(np.pi / 6) - 30, y - 50), 20, atol=0.01)


@pytest.mark.parametrize(
    "unseen",
    [
        '<g style="display:none">{}</g>',
        '<g visibility="hidden">{}</g>',
        '<g opacity="0"><g opacity="1">{}</g></g>',
        '<g class="off">{}</g><style>.off {{ display: none }}</style>',
        '<g transform="translate(500)">{}</g>',
        *(f"<{tag}>{{}}</{tag}>" for tag in ("defs", "symbol", "marker", "mask", "clipPath", "pattern")),
        '<path/><path d=""/><path d="M5 5"/><polyline points=""/><polygon/><circle/><rect/>',
        '<rect width="100" height="100" fill="ivory"/>',
        '<rect width="100%" height="100%" fill="white" stroke="grey"/>',
        '<path d="M0 0H100V100H0Z" fill="#eee"/>',
        '<rect width="100" height="100" fill="none"/>',
        '<path d="M1 1L9 9" fill="none" stroke="white"/>',
        '<path d="M1 1L9 9" fill="none" stroke="red" stroke-opacity="0"/>',
        '<path d="M1 1L9 9" fill="none" stroke="red" stroke-width="0"/>',
    ],
)
def test_only_the_ink_one_sees_is_read(read, unseen):
    assert lines(read(unseen.format(LINE) + LINE)) == [[[10, 10], [20, 30]]]


PAINT = '<pattern id="p"/><linearGradient id="g"><stop stop-color="#fff"/></linearGradient><style>*{--p:#fff}</style>'
DOTS = "".join(f"M{x} {y}h.4v.4h-.4z" for x in range(5, 100, 10) for y in range(5, 100, 10))
RULES = "".join(f"M0 {y}H100" for y in range(5, 100, 10))


@pytest.mark.parametrize(
    "paper",
    [
        *(f'{PAINT}<rect width="100" height="100" fill="{p}"/>' for p in ("url(#p)", "url(#g)", "var(--p)")),
        '<rect width="100" height="100" rx="3" style="fill: rgb(255 255 255)"/>',
        f'<path d="{DOTS}" fill="grey"/>',
        f'<path d="{RULES}" stroke="black"/>',
        f'<path d="{RULES}" stroke="#bde"/><path d="M12 0V100" stroke="pink"/>',
        f'<path d="{RULES}{RULES.replace("M0 ", "M").replace("H", " 0V")}" stroke="#ccc"/>',
        "".join(f'<rect x="8" y="{y}" width="84" height=".2" fill="#999"/>' for y in range(5, 100, 10)),
        '<path d="M5 20H60" stroke="yellow" stroke-width="8"/>',
        '<path d="M5 16H90V22H5Z" fill="lime" fill-opacity=".4"/>',
    ],
)
def test_paper_and_highlighter_are_not_ink(read, paper):
    assert lines(read(paper + LINE)) == [[[10, 10], [20, 30]]]


def test_a_grid_that_the_pen_drew_is_ink(read):
    assert read(f'<path d="{RULES}" stroke="#bde"/>').stroke_count == 10
    assert read(f'<path d="{RULES.replace("H100", "H80")}" stroke="black"/>{LINE}').stroke_count == 11


def test_a_stroke_that_begins_where_another_ends_is_its_own_unless_only_the_width_changes(read):
    assert read(LINE + '<path d="M20 30L40 9" stroke="black"/>').stroke_count == 2
    assert read(LINE + '<path d="M20 30L40 9" stroke="black" stroke-width="1.2"/>').stroke_count == 1


@pytest.mark.parametrize(("size", "zoom"), [('width="auto" height="auto"', 1), ('width="12.5em" height="12.5em"', 2)])
def test_a_root_may_be_sized_as_css_allows(read, size, zoom):
    assert lines(read(LINE, f"{PAGE} {size}")) == [[[10 * zoom, 10 * zoom], [20 * zoom, 30 * zoom]]]


def test_numbers_may_have_leading_zeros_and_arcs_line_breaks(read):
    assert lines(read('<path d="M010 007L20.05 030"/>')) == [[[10, 7], [20.05, 30]]]
    assert read('<path d="M0 0a5 5 0&#10;0110 0"/>', "").size == pytest.approx(10)


def test_white_ink_on_a_black_page_is_ink(read):
    assert read('<rect width="100" height="100"/><path d="M1 1L9 9" stroke="white"/>').stroke_count == 1


def test_use_places_copies(read):
    shared = '<defs><path id="p" d="M0 0L5 0"/></defs><symbol id="s" viewBox="0 0 1 1"><path d="M0 0L1 1"/></symbol>'
    copies = '<use href="#p" y="7"/><use xlink:href="#p" x="1"/><use href="#s" x="10" width="20" height="20"/>'
    assert lines(read(shared + copies)) == [[[0, 7], [5, 7]], [[1, 0], [6, 0]], [[10, 0], [30, 20]]]


@pytest.mark.parametrize("fill", ["", 'fill="navy"', 'fill="navy" stroke="navy"'])
def test_a_thin_filled_outline_becomes_its_centre_line(read, fill):
    (stroke,) = read(f'<path d="M10 49H90V51H10Z" {fill}/>').strokes
    assert np.allclose(stroke[:, 1], 50, atol=0.5)
    assert np.ptp(stroke[:, 0]) > 76


def test_a_filled_ring_is_one_loop_and_a_small_disc_a_dot(read):
    ring = '<path fill-rule="evenodd" d="M10 10H90V90H10ZM13 13H87V87H13Z"/><circle cx="50" cy="50" r="1"/>'
    drawing = read(ring)
    assert drawing.stroke_lengths.tolist() == pytest.approx([4 * 77, 0], 0.03)
    assert np.allclose(drawing.strokes[1], 50, atol=0.3)


@pytest.mark.parametrize(
    ("encoding", "before"), [("utf-8-sig", ""), ("utf-16", ""), ("utf-8", '\r\n<?xml version="1.0"?>\r\n')]
)
def test_a_file_as_editors_save_it_reads_the_same(read, encoding, before):
    assert read(LINE, encoding=encoding, before=before) == read(LINE)


BOMB = "".join(f'<g id="n{i + 1}">' + f'<use href="#n{i}"/>' * 10 + "</g>" for i in range(12))


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("<g>", "not well-formed"),
        ('<path d="M0 0L5"/>', "cannot be read"),
        ('<g id="a"><use href="#a"/></g>', "refers to itself"),
        ('<clipPath id="c"><path clip-path="url(#c)"/></clipPath><g clip-path="url(#c)"/>', "refers to itself"),
        ("<g>" * 5000 + "</g>" * 5000, "nests past the limit"),
        ('<path id="n0" d="M0 0L1 1"/>' + BOMB, "expands past the limit"),
    ],
    ids=range(6),
)
def test_a_bad_file_is_refused_with_its_name_and_the_cause(read, body, cause):
    with pytest.raises(InputError, match=f"a.SVG.*{cause}"):
        read(body)


@pytest.mark.parametrize(
    ("name", "strokes"), [("kanjivg_cat", 11), ("inkscape_star", 1), ("vpype_two_layers", 400), ("figma_rocket", 8)]
)
def test_real_files(name, strokes):
    assert read_drawings(public(f"svg/{name}.svg"))[0].stroke_count == strokes


def test_a_relative_folder_is_read_from_where_the_caller_is_now(tmp_path, monkeypatch):
    for width in (10, 20):
        (folder := tmp_path / f"{width}/pages").mkdir(parents=True)
        for number in range(5):
            (folder / f"{number}.svg").write_text(f'<svg><path stroke="black" d="M0 0L{width} 5"/></svg>')
        monkeypatch.chdir(folder.parent)
        assert [drawing.size for drawing in read_drawings("pages")] == [width] * 5
