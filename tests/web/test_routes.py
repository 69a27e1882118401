import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
import requests
from starlette.datastructures import Headers
from support import public, read_settings, write

from sketchrnn import InputError, load, read_drawings
from sketchrnn.data.source import Source
from sketchrnn.formats.ndjson_out import stroke_lists
from sketchrnn.ink.resample import subdivide
from sketchrnn.ink.transforms import centre, scale
from sketchrnn.runs.fit import fit
from sketchrnn.runs.load import locate
from sketchrnn.synth.shapes import shapes
from sketchrnn.synth.text import ALPHABET
from sketchrnn.web.guard import Guard
from sketchrnn.web.prompts import Prompts
from sketchrnn.web.store import Store

SHAPE = shapes(4)[3]
DRAWING = stroke_lists(SHAPE)
JSON = {"Content-Type": "application/json"}


def post(server, route, **fields):
    return requests.post(f"{server.url}api/{route}", json=fields, timeout=60)


def test_it_listens_on_this_machine_alone_and_loads_nothing_from_elsewhere(server):
    page = requests.get(server.url)
    assert (
        server.url.startswith("http://127.0.0.1:") and "default-src 'self'" in page.headers["content-security-policy"]
    )


def test_raw_points_are_guessed_as_the_library_guesses_them_at_any_size_and_rate(server):
    label, probability = load("guess").guess(SHAPE)[0]
    for drawing in (SHAPE, subdivide(scale(SHAPE, 3), spacing=2)):
        best = post(server, "guess", drawing=stroke_lists(drawing, decimals=6)).json()["guesses"][0]
        assert best == {"label": label, "probability": pytest.approx(probability, abs=0.02)}


def test_continuations_keep_to_their_length_and_seed(server):
    first, again, other = (post(server, "complete", drawing=DRAWING, length=7, seed=s).json() for s in (1, 1, 2))
    assert first == again != other and len(first["continuations"]) == 4
    assert all(sum(len(xs) for xs, _ in ending) <= 8 for ending in first["continuations"])


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        ('{"drawing": [[[0, NaN], [0, 1]]]}', 400, "not finite"),
        ('{"drawing": [[[0, 1e999], [0, 1]]]}', 400, "not finite"),
        ('{"drawing": [[[0, 1], [0]]]}', 400, "as many xs as ys"),
        ('{"drawing": [[["0"], [true]]]}', 400, "more than numbers"),
        ('{"drawing": [[0, 1]]}', 400, "must be \\[xs, ys]"),
        ('{"drawing": []}', 400, "one or more strokes"),
        ('{"drawing": [[[0], [0]]], "path": "/etc/passwd"}', 400, "not a field"),
        ("[]", 400, "JSON object"),
        ("[" * 100_000, 400, "not JSON"),
        (json.dumps({"drawing": [[[0] * 60_000] * 2]}), 400, "50,000 points"),
        (" " * (5 << 20), 413, "4 MiB"),
    ],
    ids=range(11),
)
def test_bad_points_get_a_4xx_with_the_cause(server, body, status, cause):
    for route in ("guess", "read", "complete", "save"):
        answer = requests.post(f"{server.url}api/{route}", body, headers=JSON)
        assert answer.status_code == status and cause.replace("\\", "") in answer.json()["error"]


def test_a_body_of_unstated_length_is_limited_too(server):
    answer = requests.post(f"{server.url}api/guess", iter([b" " * (1 << 20)] * 5), headers=JSON)
    assert answer.status_code == 413


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "evil.example"}, 403),
        ({"Host": "localhost.evil.example:80"}, 403),
        ({"Origin": "http://evil.example"}, 403),
        ({"Origin": "http://127.0.0.1:1"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec-Fetch-Site": "cross-site"}, 403),
        ({"Content-Type": "text/plain"}, 415),
    ],
)
def test_other_hosts_and_origins_are_refused(server, headers, status):
    answer = requests.post(f"{server.url}api/guess", json.dumps({"drawing": DRAWING}), headers=JSON | headers)
    assert answer.status_code == status


def test_a_tablet_may_use_the_machines_address_only_if_it_listens_there():
    tablet = Headers({"host": "192.0.2.7:8765"})
    assert [Guard(None, host=host)._refusal(tablet, "/") is None for host in ("127.0.0.1", "0.0.0.0")] == [False, True]
    assert Guard(None, host="0.0.0.0")._refusal(Headers({"host": "evil.example"}), "/")


def test_no_path_reaches_a_file_outside_the_page(server):
    assert {requests.get(server.url + path).status_code for path in ("%2e%2e/app.py", "..%2fapp.py", "app.py")} == {404}


@pytest.mark.slow
def test_lines_saved_at_once_survive_a_kill_and_train(serving, tmp_path):
    line, texts = write("hello"), [f'../{number} "é"\u2028x' for number in range(24)]
    with serving(tmp_path / "ink") as server, ThreadPoolExecutor(8) as pool:
        saves = pool.map(
            lambda i: post(server, "save", drawing=stroke_lists(scale(line, i + 1)), text=texts[i]), range(24)
        )
        assert all(answer.ok for answer in saves)
        assert post(server, "save", drawing=DRAWING, text=" ").status_code == 400
    saved = read_drawings(tmp_path / "ink/lines")
    assert sorted(line.text for line in saved) == sorted(text.replace("\u2028", " ") for text in texts)
    assert np.allclose(saved[0].times, line.times)
    source = replace(Source(name="custom", path=str(tmp_path / "ink/lines")), valid_share=0.2)
    assert fit(read_settings(1, dataset=source), tmp_path / "run")["steps"] == 1


def test_offers_for_real_first_strokes_stay_on_the_paper(server):
    for doodle in read_drawings(public("quickdraw/mixed-dev.ndjson.gz"))[::400]:
        first = stroke_lists(centre(doodle.pick(np.arange(1)), box=(600, 400), margin=80))
        answer = post(server, "complete", drawing=first, paper=[0, 0, 600, 400]).json()
        assert answer["finished"] or answer["continuations"]
        for xs, ys in (stroke for ending in answer["continuations"] for stroke in ending):
            assert 0 <= min(xs) <= max(xs) <= 600 and 0 <= min(ys) <= max(ys) <= 400


def test_no_name_reaches_a_file_that_the_page_does_not_list(server):
    assert post(server, "sample", model=str(locate("draw"))).status_code == 400
    for fields in ({"kind": "..", "id": "a"}, {"kind": "lines", "id": "../doodles/*"}):
        assert post(server, "delete", **fields).status_code == 400


def test_a_file_in_the_way_of_a_save_is_named(tmp_path):
    (tmp_path / "doodles").touch()
    with pytest.raises(InputError, match="doodles is a file, and not a folder") as refusal:
        Store(tmp_path).save("doodles", SHAPE)
    assert isinstance(refusal.value.__cause__, OSError)  # which the server answers with 507


def test_hundreds_of_lines_are_offered_with_accents_and_none_twice(tmp_path):
    prompts = Prompts(store := Store(tmp_path))
    lines = {prompts(skip) for skip in range(1000)}
    assert len(lines) > 200 and sum(not line.isascii() for line in lines) > 30 and set("".join(lines)) <= set(ALPHABET)
    store.save("lines", replace(SHAPE, text=prompts(5)))
    assert len({prompts(skip) for skip in range(1000)}) == len(lines) - 1
