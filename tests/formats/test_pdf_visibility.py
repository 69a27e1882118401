"""Only the ink that a viewer shows is read from a PDF."""

import io

import numpy as np
import pypdfium2
import pytest
from PIL import Image
from scipy import ndimage
from support import ROOT, paint, slow, stray_length

from sketchrnn import Drawing, read_drawings
from sketchrnn.formats.pdf import read_pdf
from sketchrnn.ink.resample import subdivide
from sketchrnn.prep.tracing import Tracing

FIXTURES = ROOT / "tests/fixtures/pdf"
# Pages are 400 points square. PDF's y points up, and a drawing's points down.
PUBLIC = "2 w 50 350 m 200 250 l 350 350 l S "
PRIVATE = "2 w 100 60 m 200 140 l 300 60 l S "
PUBLIC_STROKE = [[50, 50], [200, 150], [350, 50]]
PRIVATE_STROKE = [[100, 340], [200, 260], [300, 340]]
BOX = "80 40 240 120 re "
RECT = "/Rect[80 40 320 160]"
SCAN = "q 400 0 0 400 0 0 cm /Scan Do Q "
HIDDEN_LAYER = "5 0 R"
WHITE_FORM = "6 0 R"


def build_stream(dictionary, data):
    return f"<<{dictionary}/Length {len(data)}>>stream\n{data}\nendstream"


def build_form(content, extra=""):
    return build_stream(f"/Type/XObject/Subtype/Form/BBox[80 40 320 160]{extra}", content)


def build_image(picture, extra=""):
    size = f"/Width {picture.width}/Height {picture.height}"
    dictionary = f"/Subtype/Image{size}/ColorSpace/DeviceGray/BitsPerComponent 8/Filter/ASCIIHexDecode{extra}"
    return build_stream(dictionary, picture.tobytes().hex() + ">")


def write_pdf(directory, content, annotations="", *, page="", appearance="", scan=None):
    """Write one page that inherits its box and resources. Object 7 is a form with the stream `appearance`."""
    white = Image.new("L", (2, 2), "white")
    states = "/Half<</CA 0.4/ca 0.4>>/Multiply<</BM/Multiply>>/Masked<</SMask<</S/Luminosity/G 13 0 R>>>>"
    xobjects = "/HiddenForm 8 0 R/Patch 9 0 R/HiddenPatch 10 0 R/Scan 11 0 R/HiddenScan 12 0 R"
    shading = "/ShadingType 2/ColorSpace/DeviceGray/Coords[0 0 400 0]/Function<</FunctionType 2/Domain[0 1]/N 1>>"
    resources = (
        f"/Resources<</Properties<</Off {HIDDEN_LAYER}>>/ExtGState<<{states}>>/XObject<<{xobjects}>>"
        f"/Shading<</Ramp<<{shading}>>>>/Font<</Symbols<</Type/Font/Subtype/Type1/BaseFont/ZapfDingbats>>>>>>"
    )
    objects = [
        f"<</Type/Catalog/Pages 2 0 R/OCProperties<</OCGs[{HIDDEN_LAYER}]/D<</OFF[{HIDDEN_LAYER}]>>>>>>",
        f"<</Type/Pages/Kids[3 0 R]/Count 1/MediaBox[0 0 400 400]{resources}>>",
        f"<</Type/Page/Parent 2 0 R/Contents 4 0 R/Annots[{annotations}]{page}>>",
        build_stream("", content),
        "<</Type/OCG/Name(Sketch)>>",
        build_form(f"1 g {BOX}f"),
        build_form(appearance, resources),
        build_form(PRIVATE, f"/OC {HIDDEN_LAYER}"),
        build_image(white),
        build_image(white, f"/OC {HIDDEN_LAYER}"),
        build_image(scan or white),
        build_image(scan or white, f"/OC {HIDDEN_LAYER}"),
        build_form(f"0 g {BOX}f", "/Group<</S/Transparency/CS/DeviceGray>>"),
    ]
    body = "".join(f"{number} 0 obj\n{text}\nendobj\n" for number, text in enumerate(objects, 1))
    path = directory / "page.pdf"
    path.write_text(f"%PDF-1.6\n{body}trailer<</Root 1 0 R>>\n%%EOF")
    return path


def read_strokes(path):
    (drawing,) = read_drawings(path)
    return [stroke.round().tolist() for stroke in drawing.strokes]


def render_gray(path, zoom):
    with pypdfium2.PdfDocument(path) as document:
        return np.asarray(document[0].render(zoom).to_pil().convert("L"))


def assert_traces(drawing, strokes):
    """Compare by length, so that small changes in the traced pixels do not matter."""
    expected = Drawing.from_strokes(strokes)
    assert stray_length(drawing, expected, within=4) < 0.05 * expected.length
    assert stray_length(expected, drawing, within=4) < 0.1 * expected.length


@pytest.fixture(scope="module")
def scan():
    return paint([PUBLIC_STROKE, PRIVATE_STROKE], pen=2.5, size=800, mode="L")


@pytest.mark.parametrize("name", ["hidden-layer", "ink-annot-highlighter", "white-ink-annot"])
def test_vector_fixture_has_one_stroke(name):
    assert read_strokes(FIXTURES / f"{name}.pdf") == [[[100, 100], [200, 200], [300, 100], [400, 200]]]


@pytest.mark.parametrize(("name", "stroke_count"), [("scan-blacked-out", 1), ("scan-whited-out-plus-tick", 2)])
def test_covered_scan_fixture_has_no_ink_under_cover(name, stroke_count):
    (drawing,) = read_drawings(FIXTURES / f"{name}.pdf")
    assert drawing.stroke_count == stroke_count
    assert drawing.bounds[1, 1] < 450


def test_review_picture_matches_rendering():
    path = FIXTURES / "scan-blacked-out.pdf"
    (page,) = read_pdf(path, Tracing())
    actual = np.asarray(Image.open(io.BytesIO(page.jpeg)).convert("L").resize((600, 800)), float)
    assert np.abs(actual - render_gray(path, 1)).mean() < 2


def test_small_scan_is_traced_beside_vector_mark():
    (drawing,) = read_drawings(FIXTURES / "small-scan-and-mark.pdf")
    assert drawing.strokes[-1].round().tolist() == [[60, 740], [70, 760], [90, 730]]
    traced = drawing.pick(np.arange(drawing.stroke_count - 1))
    assert traced.bounds == pytest.approx(np.array([(200, 240), (400, 550)]), abs=6)


COVERS = {
    "white shape": (f"1 g {BOX}f", ""),
    "white pen": ("1 G 120 w 80 100 m 320 100 l S", ""),
    "picture": ("240 0 0 120 80 40 cm /Patch Do", ""),
    "square annotation": ("", f"<</Subtype/Square{RECT}/C[1 1 1]/IC[1 1 1]>>"),
    "redaction": ("", f"<</Subtype/Redact{RECT}>>"),
    "stamp": ("", f"<</Subtype/Stamp{RECT}/AP<</N {WHITE_FORM}>>>>"),
    "free text": ("", f"<</Subtype/FreeText{RECT}/AP<</N {WHITE_FORM}>>>>"),
    "white ink annotation": ("", f"<</Subtype/Ink{RECT}/C[1 1 1]/BS<</W 120>>/InkList[[80 100 320 100]]>>"),
    "stamp after unclosed transform": ("1 0 0 1 0 200 cm q", f"<</Subtype/Stamp{RECT}/AP<</N {WHITE_FORM}>>>>"),
}


@pytest.mark.parametrize("name", COVERS)
def test_cover_hides_paths(tmp_path, name):
    content, annotations = COVERS[name]
    assert read_strokes(write_pdf(tmp_path, PUBLIC + PRIVATE + content, annotations)) == [PUBLIC_STROKE]


@pytest.mark.parametrize(
    "content",
    [
        f"/OC/Off BDC {PRIVATE} EMC",
        "/HiddenForm Do",
        f"/Masked gs {PRIVATE}",
        f"0 0 400 400 re {BOX}W* n {PRIVATE}",
        f"{PRIVATE} {BOX}W n /Ramp sh",
        f"{PRIVATE} BT 1 g /Symbols 320 Tf 75 10 Td (n) Tj ET",
    ],
    ids=["layer", "form in layer", "soft mask", "even-odd clip", "shading", "glyph"],
)
def test_path_that_is_not_rendered_is_omitted_with_warning(tmp_path, caplog, content):
    assert read_strokes(write_pdf(tmp_path, PUBLIC + content)) == [PUBLIC_STROKE]
    assert "hidden or covered paths (1)" in caplog.text


@pytest.mark.parametrize(
    "entry",
    [
        f"/OC {HIDDEN_LAYER}",
        f"/OC<</Type/OCMD/OCGs[{HIDDEN_LAYER}]>>",
        f"/OC<</Type/OCMD/VE[/Not[/Not {HIDDEN_LAYER}]]>>",
        "/OC<</Type/OCG/Usage<</View<</ViewState/OFF>>>>>>",
        "/F 2",
        "/F 32",
    ],
    ids=["layer", "membership", "expression", "print only", "Hidden", "NoView"],
)
def test_hidden_annotation_is_not_read(tmp_path, entry):
    hidden = f"<</Subtype/Ink{RECT}{entry}/InkList[[100 60 300 60]]>><</Subtype/Stamp{RECT}{entry}/AP<</N 7 0 R>>>>"
    visible = "<</Subtype/Ink/Rect[0 0 400 400]/OC<</Type/OCG/Name(On)>>/InkList[[50 350 200 250 350 350]]>>"
    assert read_strokes(write_pdf(tmp_path, "", hidden + visible, appearance=PRIVATE)) == [PUBLIC_STROKE]


@pytest.mark.parametrize(
    ("content", "annotations"),
    [
        (f"/OC/Off BDC 1 g {BOX}f EMC", ""),
        ("/OC/Off BDC 1 g 0 0 400 400 re f EMC", ""),
        ("240 0 0 120 80 40 cm /HiddenPatch Do", ""),
        ("", f"<</Subtype/Stamp{RECT}/OC {HIDDEN_LAYER}/AP<</N {WHITE_FORM}>>>>"),
        ("/Multiply gs 1 1 0 RG 120 w 80 100 m 320 100 l S", ""),
        ("/Half gs 0 0 1 RG 120 w 80 100 m 320 100 l S", ""),
        ("", f"<</Subtype/Highlight{RECT}/C[1 1 0]/QuadPoints[80 110 320 110 80 90 320 90]>>"),
    ],
    ids=["hidden shape", "hidden background", "hidden picture", "hidden stamp", "multiply", "alpha", "highlight"],
)
def test_hidden_or_translucent_cover_keeps_ink(tmp_path, content, annotations):
    actual = read_strokes(write_pdf(tmp_path, PUBLIC + PRIVATE + content, annotations))
    assert actual == [PUBLIC_STROKE, PRIVATE_STROKE]


def test_black_marker_cuts_line_under_it(tmp_path):
    actual = read_strokes(write_pdf(tmp_path, PRIVATE + "60 w 80 130 m 320 130 l S"))
    expected = [[[100, 340], [150, 300]], [[250, 300], [300, 340]], [[80, 270], [320, 270]]]
    assert np.array(actual) == pytest.approx(np.array(expected), abs=1)


def test_crossing_and_retracing_keep_line_whole(tmp_path):
    actual = read_strokes(write_pdf(tmp_path, PRIVATE + "100 60 m 200 140 l S 250 20 m 250 180 l S"))
    assert actual == [PRIVATE_STROKE, PRIVATE_STROKE[:2], [[250, 380], [250, 220]]]


def test_dashed_line_is_one_stroke(tmp_path):
    assert read_strokes(write_pdf(tmp_path, f"[10 10] 0 d {PUBLIC}")) == [PUBLIC_STROKE]


def test_crop_box_hides_paths_and_annotations(tmp_path):
    annotation = f"<</Subtype/Ink{RECT}/InkList[[100 60 300 60]]>>"
    assert read_strokes(write_pdf(tmp_path, PUBLIC + PRIVATE, annotation, page="/CropBox[0 200 400 400]")) == [
        PUBLIC_STROKE
    ]


def test_outlined_ink_annotation_is_read_from_its_ink_list(tmp_path):
    annotation = f"<</Subtype/Ink{RECT}/AP<</N 7 0 R>>/InkList[[299 100 101 100]]>>"
    actual = read_strokes(write_pdf(tmp_path, "", annotation, appearance="100 98 200 4 re f"))
    assert actual == [[[299, 300], [101, 300]]]


@pytest.mark.slow
def test_bitmap_ink_annotation_is_traced(tmp_path):
    annotation = f"<</Subtype/Ink{RECT}/AP<</N 7 0 R>>/InkList[[100 100 300 100]]>>"
    appearance = "200 0 0 2 100 99 cm /Scan Do"
    (drawing,) = read_drawings(
        write_pdf(tmp_path, PUBLIC, annotation, appearance=appearance, scan=Image.new("L", (2, 2)))
    )
    assert_traces(drawing, [PUBLIC_STROKE, [[100, 300], [300, 300]]])


def test_ink_annotation_keeps_dots(tmp_path):
    annotation = f"<</Subtype/Ink{RECT}/InkList[[100 60 300 60][200 100]]>>"
    assert read_strokes(write_pdf(tmp_path, "", annotation)) == [[[100, 340], [300, 340]], [[200, 300]]]


@pytest.mark.parametrize("name", [slow("white pen"), "square annotation", slow("redaction")])
def test_cover_hides_scan(tmp_path, scan, name):
    content, annotations = COVERS[name]
    (drawing,) = read_drawings(write_pdf(tmp_path, SCAN + content, annotations, scan=scan))
    assert_traces(drawing, [PUBLIC_STROKE])


def test_redaction_applies_with_tracing_options(tmp_path, scan):
    (page,) = read_pdf(write_pdf(tmp_path, SCAN, COVERS["redaction"][1], scan=scan), Tracing(threshold=0.3))
    assert_traces(page.traced.drawing, [PUBLIC_STROKE])


@pytest.mark.slow
def test_black_marker_hides_scan(tmp_path, scan):
    (drawing,) = read_drawings(write_pdf(tmp_path, SCAN + "120 w 80 100 m 320 100 l S", scan=scan))
    assert_traces(drawing, [PUBLIC_STROKE, [[80, 300], [320, 300]]])


def test_highlighter_on_scan_is_omitted_and_keeps_ink(tmp_path, scan):
    (drawing,) = read_drawings(write_pdf(tmp_path, SCAN + "/Half gs 1 1 0 RG 30 w 20 100 m 380 100 l S", scan=scan))
    assert_traces(drawing, [PUBLIC_STROKE, PRIVATE_STROKE])


@pytest.mark.slow
def test_scan_in_hidden_layer_is_not_traced(tmp_path, scan):
    path = write_pdf(tmp_path, SCAN.replace("Scan", "HiddenScan") + PUBLIC, scan=scan)
    assert read_strokes(path) == [PUBLIC_STROKE]


@pytest.mark.slow
def test_white_ink_on_dark_picture_is_read(tmp_path):
    path = write_pdf(tmp_path, f"{SCAN} 1 G {PUBLIC} 0 G {PRIVATE}", scan=Image.new("L", (2, 2)))
    assert read_strokes(path) == [PUBLIC_STROKE]


def generate_page(rng):
    """Return the content and annotations of a page with black lines and random covers, some of them hidden."""
    content = []
    annotations = []
    for _ in range(25):
        x, y, end_x, end_y = rng.integers(20, 380, 4)
        width, height = rng.integers(30, 120, 2)
        line = f"{x} {y} m {end_x} {end_y} l S"
        rectangle = f"/Rect[{x} {y} {x + width} {y + height}]"
        is_hidden = rng.random() < 0.25
        flags = "/F 32" if is_hidden else ""  # not /OC, which PDFium's rendering of annotations ignores
        choices = [
            *[f"{rng.uniform(1.5, 2.5):.2f} w {line}"] * 6,
            f"1 G {width // 3} w {line}",
            f"1 g {x} {y} {width} {height} re f",
            f"{width} 0 0 {height / 8} {x} {y} cm /Patch Do",
            f"<</Subtype/Circle{rectangle}{flags}/C[1 1 1]/IC[1 1 1]>>",
            f"<</Subtype/Stamp{rectangle}{flags}/AP<</N {WHITE_FORM}>>>>",
            f"<</Subtype/Ink/Rect[0 0 400 400]{flags}/BS<</W 2>>/InkList[[{x} {y} {end_x} {end_y}]]>>",
        ]
        item = choices[rng.integers(len(choices))]
        if item.startswith("<<"):
            annotations.append(item)
        else:
            content.append(f"/OC/Off BDC q {item} Q EMC" if is_hidden else f"q {item} Q")
    return " ".join(content), "".join(annotations)


@pytest.mark.parametrize("seed", range(8))
def test_strokes_match_rendering_of_random_page(tmp_path, seed):
    zoom = 2
    path = write_pdf(tmp_path, *generate_page(np.random.default_rng(seed)), page=f"/Rotate {seed % 4 * 90}")
    gray = render_gray(path, zoom)
    (drawing,) = read_drawings(path)
    columns, rows = (subdivide(drawing, spacing=0.25).points * zoom).astype(int).T
    is_read = np.zeros(gray.shape, bool)
    is_read[rows, columns] = True

    distance_to_rendered = ndimage.distance_transform_edt(gray > 250) / zoom
    distance_to_read = ndimage.distance_transform_edt(~is_read) / zoom
    assert distance_to_rendered[is_read].max() <= 1.5
    assert (distance_to_read[gray < 128] <= 3).mean() > 0.98
