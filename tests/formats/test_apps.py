"""Ink as real apps and tablets save it."""

import gzip
import io
import zipfile

import numpy as np
import pypdfium2
import pytest
import rmscene
from PIL import Image
from support import FACE, ROOT, paint, public, write

from sketchrnn import InputError, load, read_drawings, split_lines
from sketchrnn.formats.read import read_files
from sketchrnn.ink.transforms import rotate, scale, translate

PAGES = ROOT / "tests/fixtures/pages"
TEXT = "the garden gate was open"


def lines(drawing):
    return [stroke.round(3).tolist() for stroke in drawing.strokes]


@pytest.fixture(scope="module")
def reader():
    return load("read")


@pytest.mark.parametrize("name", ["pressure-segments.svg", "ruled-paper.svg", "highlighter.inkml", "inkml-named.xml"])
def test_only_the_writing_is_read(reader, name):
    (page,) = read_drawings(PAGES / name)
    assert (page.stroke_count, reader.read(page)) == (6, TEXT)


def test_lines_of_different_slopes_are_read_apart(reader):
    (page,) = read_drawings(PAGES / "two-slopes.svg")
    assert reader.read(page) == "bring some bread and cheese\nwe walked along the river"


@pytest.mark.parametrize("seed", range(4))
def test_lines_that_nearly_meet_keep_their_strokes(seed):
    first, second = (write(text, seed, slant=False) for text in (TEXT, "we walked along the river"))
    first, second = (
        rotate(d, degrees=a - np.degrees(np.polyfit(*d.points.T, 1)[0])) for d, a in ((first, 5), (second, -5))
    )
    second = translate(
        second, (first.bounds[0, 0] - second.bounds[0, 0], first.bounds[1, 1] - second.bounds[0, 1] + 30)
    )
    assert [line.stroke_count for line in split_lines(first.then(second))] == [first.stroke_count, second.stroke_count]


def test_writing_with_y_up_is_turned_over_and_that_is_said(reader, caplog):
    (page,) = read_drawings(PAGES / "two-slopes.svg")
    assert reader.read(scale(page, (1, -1))) == reader.read(page)
    assert caplog.text.count("y pointing up") == 1


@pytest.mark.parametrize(
    ("name", "pages"),
    [
        ("paper-paint", [[[[10, 60], [50, 20], [90, 60]], [[20, 80], [80, 80]]]]),
        ("erased", [[[[10, 10], [90, 10]]]]),
        ("origin", [[[[20, 20], [80, 20]], [[50, 50], [50, 80]]]]),
        ("nested", [[[[5, 5], [95, 5]], [[50, 50], [90, 90]]]]),
        ("css", [[[[10, 10], [90, 10]], [[20, 30], [30, 30], [30, 40], [20, 40], [20, 30]]]]),
        ("flow-box", [[[[20, 80], [50, 20], [80, 80]]]]),
    ],
)
def test_an_svg_gives_the_ink_that_one_sees(name, pages):
    assert list(map(lines, read_drawings(PAGES / f"{name}.svg"))) == pages


def test_white_ink_on_a_dark_shape_is_ink():
    assert lines(read_drawings(PAGES / "white-on-dark.svg")[0])[1:] == [[[30, 50], [45, 65], [70, 35]]]


def test_each_of_inkscapes_pages_is_a_drawing_from_its_own_corner():
    first, second = read_drawings(PAGES / "pages.svg")
    assert (first.stroke_count, second.bounds.round().tolist()) == (1, [[20, 20], [80, 80]])


def test_a_compressed_svg_is_the_same(tmp_path):
    (tmp_path / "a.svgz").write_bytes(gzip.compress((PAGES / "css.svg").read_bytes()))
    assert lines(read_drawings(tmp_path / "a.svgz")[0]) == lines(read_drawings(PAGES / "css.svg")[0])


@pytest.mark.parametrize("kind", ["svg", "pdf"])
def test_ink_past_the_page_is_counted_and_a_large_background_is_not(kind, tmp_path, caplog):
    shapes = [[(10, 10), (50, 60)], [(60, 20), (160, 70)], [(200, 0), (230, 40)]]
    if kind == "svg":
        paths = "".join(f'<path d="M{a} {b} {c} {d}" stroke="black"/>' for (a, b), (c, d) in shapes)
        ground = '<rect x="-50" y="-50" width="400" height="400" fill="ivory"/>'
        (tmp_path / "a.svg").write_text(f'<svg width="100" height="100">{ground}{paths}</svg>')
    else:
        page = (document := pypdfium2.PdfDocument.new()).new_page(100, 100)
        for start, end in shapes:
            path = pypdfium2.raw.FPDFPageObj_CreateNewPath(*start)
            pypdfium2.raw.FPDFPath_LineTo(path, *end)
            pypdfium2.raw.FPDFPath_SetDrawMode(path, 0, True)
            pypdfium2.raw.FPDFPage_InsertObject(page, path)
        page.gen_content()
        document.save(tmp_path / "a.pdf")
    (drawing,) = read_drawings(tmp_path / f"a.{kind}")
    assert drawing.stroke_count == 2 and "past the page's edge (2)" in caplog.text


@pytest.mark.slow
def test_goodnotes_paper_is_left_out_and_named(caplog):
    (page,) = read_drawings(public("devices/goodnotes_paper.svg"))
    assert page.bounds[0].min() > 20 and 1450 < page.stroke_count < 1700
    assert "lines and dots of the paper (1,073)" in caplog.text


@pytest.mark.parametrize(("name", "strokes"), [("ballpoint", 39), ("highlighter", 53)])
def test_a_remarkable_page_has_no_erased_strokes_or_highlighter(name, strokes):
    assert read_drawings(public(f"devices/remarkable_{name}.rm"))[0].stroke_count == strokes


def remarkable(*strokes, visible=True):
    items, identity = rmscene.scene_items, rmscene.CrdtId
    layer = items.Group(identity(0, 11), visible=rmscene.LwwValue(identity(0, 1), visible))
    blocks = [
        rmscene.SceneTreeBlock(identity(0, 11), identity(0, 0), True, identity(0, 1)),
        rmscene.TreeNodeBlock(layer),
    ]
    item = rmscene.CrdtSequenceItem(identity(0, 13), identity(0, 0), identity(0, 0), 0, identity(0, 11))
    blocks.append(rmscene.SceneGroupItemBlock(identity(0, 1), item))
    for number, (tool, points) in enumerate(strokes, 20):
        points = [items.Point(x, y, 0, 0, 80 if tool == "ERASER" else 8, 9) for x, y in points]
        line = tool and items.Line(items.PenColor.BLACK, items.Pen[tool], points, 1, 0)
        before = identity(1, number - 1) if number > 20 else identity(0, 0)
        item = rmscene.CrdtSequenceItem(identity(1, number), before, identity(0, 0), int(not tool), line)
        blocks.append(rmscene.SceneLineItemBlock(identity(0, 11), item))
    rmscene.write_blocks(file := io.BytesIO(), blocks)
    return file.getvalue()


def test_a_remarkables_erasers_and_hidden_layers_leave_no_ink(tmp_path):
    strokes = [("BALLPOINT_2", [(0, 0), (90, 9)]), (None, []), ("PENCIL_2", [(0, 50), (90, 50)])]
    strokes += [("ERASER", [(0, 50), (90, 50)]), ("HIGHLIGHTER_2", [(0, 0), (90, 0)]), ("MARKER_2", [(5, 80)])]
    (tmp_path / "a.rm").write_bytes(remarkable(*strokes))
    (tmp_path / "b.rm").write_bytes(remarkable(*strokes, visible=False))
    assert list(map(lines, read_drawings(tmp_path))) == [[[[0, 0], [90, 9]], [[5, 80]]], []]
    (tmp_path / "a.rm").write_bytes(remarkable(*strokes).replace(b"version=6", b"version=5"))
    with pytest.raises(InputError, match=r"a\.rm.*format 6"):
        read_drawings(tmp_path / "a.rm")


def pdf(path, content, page=""):
    form = "/Type/XObject/Subtype/Form/BBox[0 0 99 99]/Matrix[2 0 0 2 0 0]/Length 14>>stream\n1 1 m 9 5 l S \nendstream"
    resources = "/Resources<</XObject<</F 5 0 R>>/ExtGState<</Half<</CA 0.4>>>>>>"
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        "<</Type/Pages/Kids[3 0 R]/Count 1>>",
        f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 200 100]/Contents 4 0 R{resources}{page}>>",
        f"<</Length {len(content)}>>stream\n{content}\nendstream",
        f"<<{form}",
    ]
    body = "".join(f"{number} 0 obj\n{text}\nendobj\n" for number, text in enumerate(objects, 1))
    path.write_text(f"%PDF-1.4\n{body}trailer<</Root 1 0 R>>\n%%EOF")
    return path


STROKES = "90 90 m 10 80 l S 20 10 m 30 40 l S"
READ = [[[90, 10], [10, 20]], [[20, 90], [30, 60]]]
RULES = "q .7 .8 1 RG " + "".join(f"0 {y} m 200 {y} l S " for y in range(5, 100, 10)) + "Q "


@pytest.mark.parametrize(
    ("content", "page", "strokes"),
    [
        (STROKES, "", READ),
        (f"1 1 .9 rg 0 0 200 100 re f {RULES}{STROKES} /Half gs 12 w 1 1 0 RG 0 85 m 99 85 l S", "", READ),
        (STROKES, "/Rotate 90", [[[90, 90], [80, 10]], [[10, 20], [40, 30]]]),
        (STROKES, "/CropBox[5 0 200 95]", [[[85, 5], [5, 15]], [[15, 85], [25, 55]]]),
        (f"q 0 50 200 50 re W n {STROKES} Q 1 0 0 1 50 0 cm /F Do", "", [READ[0], [[52, 98], [68, 90]]]),
        ("", "/Annots[<</Subtype/Ink/Rect[0 0 99 99]/InkList[[90 90 10 80][20 10 30 40]]>>]", READ),
        ("", "/Annots[<</Subtype/Stamp/Rect[0 0 99 99]/AP<</N 5 0 R>>>>]", [[[1, 99], [9, 95]]]),
    ],
    ids=["plain", "paper and highlighter", "turned", "cropped", "clip and form", "ink annotation", "stamp"],
)
def test_a_pdfs_paths_are_read_in_the_pens_order(tmp_path, content, page, strokes):
    assert lines(read_drawings(pdf(tmp_path / "a.pdf", content, page))[0]) == strokes


def test_a_fax_has_its_true_shape():
    width, height = np.ptp(read_drawings(PAGES / "fax.tif")[0].points, axis=0)
    assert width / height == pytest.approx(450 / 148 * 98 / 204, rel=0.03)


@pytest.mark.parametrize("is_first", [False, True])
def test_a_tiffs_thumbnail_is_no_page(tmp_path, is_first):
    page, small = paint(FACE), paint(FACE).resize((100, 100))
    small.encoderinfo, page.encoderinfo = {"tiffinfo": {254: 1}}, {"tiffinfo": {254: 0}}
    first, second = (small, page) if is_first else (page, small)
    first.save(tmp_path / "a.tif", save_all=True, append_images=[second], **first.encoderinfo)
    assert Image.open(tmp_path / "a.tif").n_frames == 2
    (drawing,) = read_drawings(tmp_path / "a.tif")
    assert drawing.size == pytest.approx(300, abs=5)


def test_a_zip_is_read_as_its_folder(tmp_path, caplog):
    for name in ("cats/a.png", "owls/é.png"):
        (path := tmp_path / "scans" / name).parent.mkdir(parents=True)
        paint(FACE).save(path)
    with zipfile.ZipFile(tmp_path / "scans.zip", "w") as archive:
        for path in (tmp_path / "scans").rglob("*.png"):
            archive.write(path, path.relative_to(tmp_path))
        archive.writestr("__MACOSX/._a.png", "litter")
        archive.writestr("../bad.png", "no picture")
    zipped, plain = read_drawings(tmp_path / "scans.zip"), read_drawings(tmp_path / "scans")
    assert [(d.label, d.digest) for d in zipped] == [(d.label, d.digest) for d in plain]
    assert not (tmp_path.parent / "bad.png").exists()
    assert f"{tmp_path}/scans.zip/bad.png cannot be read" in caplog.text
    *_, last = read_files([tmp_path / "scans.zip"], paths=True)
    assert last.splits["train"][0].source == f"{tmp_path}/scans.zip/scans/owls/é.png"
    (tmp_path / "scans.zip").write_bytes(b"PK")
    with pytest.raises(InputError, match=r"scans\.zip cannot be read"):
        read_drawings(tmp_path / "scans.zip")
