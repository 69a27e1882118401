import contextlib

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import public

from sketchrnn import InputError, read_drawings, split_lines

FORMAT = '<traceFormat xml:id="f"><channel name="T" units="s"/><channel name="Y"/><channel name="X"/></traceFormat>'


def read(tmp_path, body, *, name="a.inkml", encoding="utf-8"):
    (tmp_path / name).write_bytes(f'<ink xmlns="http://www.w3.org/2003/InkML">{body}</ink>'.encode(encoding))
    return read_drawings(tmp_path / name)[0]


@pytest.mark.parametrize(
    "trace",
    [
        "10 0, 9 14, 8 28, 6 44",
        "10 0,'-1'14,-1 14,-2 16",
        "10 0,'-1'14,\"0\"0,-1 2",
        "#A 0,'-1'14,* *,!6!44",
        "1e1 .0,9. 14,8+28,6 44,",
    ],
)
def test_values_differences_and_second_differences_give_the_same_points(tmp_path, trace):
    assert read(tmp_path, f"<trace>{trace}</trace>").points.tolist() == [[10, 0], [9, 14], [8, 28], [6, 44]]


@pytest.mark.parametrize(
    "body",
    [
        FORMAT + "<trace>0 2 1, 0.5 4 3</trace>",
        f'<definitions><traceFormat><channel name="X"/><channel name="Y"/></traceFormat>{FORMAT}'
        '<context xml:id="c" traceFormatRef="#f"/></definitions>'
        '<traceGroup contextRef="#c"><trace>0 2 1, 0.5 4 3</trace><trace type="penUp">1 1 1</trace></traceGroup>',
    ],
)
def test_channels_come_in_the_order_of_their_format(tmp_path, body):
    ink = read(tmp_path, body)
    assert (ink.points.tolist(), ink.times.tolist()) == ([[1, 2], [3, 4]], [0, 500])


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_annotations_are_kept_however_the_file_is_saved(tmp_path, encoding):
    body = '\r\n<annotation type="truth"> été </annotation><annotation type="writer">Zoé</annotation>'
    body += "<trace>\r\n1 2\r\n</trace>"
    ink = read(tmp_path, body, name="é 1.INKML", encoding=encoding)
    assert (ink.text, ink.writer, ink.points.tolist()) == ("été", "Zoé", [[1, 2]])


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("<trace>1 2, 3</trace>", "trace 1 has a point without"),
        ("<trace>1 2</trace><trace>1 nan</trace>", "trace 2 holds more than numbers"),
        ("<trace>1 1e999</trace>", "finite"),
        ("<trace>1 2", "well-formed"),
        ('<context xml:id="a" contextRef="#a"/>', "circle"),
        ("<traceGroup>" * 300 + "</traceGroup>" * 300, "200 levels"),
    ],
)
def test_bad_ink_is_refused_with_the_file_and_the_cause(tmp_path, body, cause):
    with pytest.raises(InputError, match=rf"a\.inkml.*{cause}"):
        read(tmp_path, body)


@settings(max_examples=200)
@given(st.text("0123456789 ,,.-+'\"!*?#eTF", max_size=30))
def test_any_trace_gives_finite_points_or_a_clear_error(tmp_path_factory, trace):
    with contextlib.suppress(InputError):
        assert np.isfinite(read(tmp_path_factory.getbasetemp(), f"<trace>{trace}</trace>").points).all()


def test_offices_ink_has_two_lines():
    (page,) = read_drawings(public("handwriting/office-ink.inkml"))
    assert len(split_lines(page)) == 2


def strokes_of(tmp_path, body):
    (tmp_path / "a.xml").write_text(f"<ink>{body}</ink>")
    return [stroke.tolist() for stroke in read_drawings(tmp_path / "a.xml")[0].strokes]


def test_a_continued_trace_is_one_stroke(tmp_path):
    begin, other = '<trace xml:id="a" continuation="begin">10 10, 12 11</trace>', "<trace>0 0</trace>"
    end = """<trace continuation="end" priorRef="#a">'2 '1, "1 "0</trace>"""
    assert strokes_of(tmp_path, begin + other + end) == [[[10, 10], [12, 11], [14, 12], [17, 13]], [[0, 0]]]


def test_an_unused_format_does_not_replace_the_default(tmp_path):
    unused = '<definitions><traceFormat><channel name="Y"/><channel name="X"/></traceFormat></definitions>'
    assert strokes_of(tmp_path, unused + "<trace>1 2, 3 4</trace>") == [[[1, 2], [3, 4]]]


def test_a_highlighter_may_come_from_a_context_or_a_group(tmp_path):
    brush = (
        '<brush xml:id="b"><brushProperty name="rasterOp" value="maskPen"/></brush><context xml:id="c" brushRef="#b"/>'
    )
    marked = '<trace contextRef="#c">5 5</trace><traceGroup brushRef="#b"><trace>6 6</trace></traceGroup>'
    assert strokes_of(tmp_path, f"<definitions>{brush}</definitions>{marked}<trace>1 2</trace>") == [[[1, 2]]]
