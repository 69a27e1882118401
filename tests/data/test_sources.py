import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np
import pytest
from support import bin_record, plain_network, save_stroke3, scribbles

from sketchrnn import Drawing, InputError, load, read_drawings
from sketchrnn.data import dataset
from sketchrnn.data.dataset import load_dataset
from sketchrnn.data.download import blob_id
from sketchrnn.data.source import Source
from sketchrnn.draw.magenta import to_magenta
from sketchrnn.formats.drawings import Drawings
from sketchrnn.formats.set_file import map_splits, write_splits
from sketchrnn.formats.svg_out import to_svg


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("SKETCHRNN_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    return tmp_path / "cache"


@pytest.fixture
def server(tmp_path):
    content = save_stroke3(tmp_path / "published.npz", train=scribbles(9), valid=scribbles(3, seed=1)).read_bytes()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            content = server.content
            server.paths.append(self.path)
            fault = server.faults.pop() if server.faults else None
            server.requests += 1
            self.send_response(404 if fault == "missing" else 200)
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            self.wfile.write({"half": content[: len(content) // 2], "other": content[::-1]}.get(fault, content))

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.faults, server.requests, server.content, server.paths = [], 0, content, []
        url = f"http://127.0.0.1:{server.server_port}/look.npz"
        server.source = Source(name="20231214", recipe="20231214", url=url, blob=blob_id(content))
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def test_one_of_magentas_models_is_downloaded_once_and_only_whole(server, monkeypatch):
    monkeypatch.setenv("SKETCHRNN_MAGENTA", f"http://127.0.0.1:{server.server_port}/models")
    server.content, server.faults = to_magenta(plain_network(), "clock").encode(), ["other", "missing"]
    for cause in ("404", "not the published file"):
        with pytest.raises(InputError, match=f"magenta:alarm clock could not be downloaded.*{cause}"):
            load("magenta:alarm clock")
    assert load("magenta:alarm clock").sample(2) == load("magenta:alarm_clock").sample(2)
    assert server.paths == ["/models/alarm_clock.gen.json"] * 3
    with pytest.raises(InputError, match="not the name"):
        load("magenta:../cat")


def test_the_blob_id_is_gits():
    assert blob_id(b"hello\n") == "ce013625030ba8dba906f756967f9e9ca394464a"


def test_a_named_set_is_downloaded_once_and_used_as_published(server):
    for data in (load_dataset(server.source), load_dataset(server.source)):
        assert (data.name, data.train.lengths.tolist()) == ("20231214", [len(d.points) for d in scribbles(9)])
    assert server.requests == 1


@pytest.mark.parametrize(
    ("fault", "cause"), [("missing", "404"), ("half", "broke off"), ("other", "not the published")]
)
def test_a_failed_download_gives_both_ways_out_and_poisons_nothing(server, cache, fault, cause):
    server.faults.append(fault)
    with pytest.raises(InputError, match=rf"{cause}.*save http.* as .*dataset\.pages="):
        load_dataset(server.source)
    assert not list(cache.rglob("*.npz"))
    assert len(load_dataset(server.source).train) == 9


def test_being_offline_gives_both_ways_out(server):
    server.shutdown()
    server.server_close()
    with pytest.raises(InputError, match=r"cannot be reached.*dataset\.pages="):
        load_dataset(server.source)


def test_quickdraw_downloads_each_class_once_and_takes_the_recognised_up_to_a_cap(server, cache):
    server.content = b"".join(bin_record([[[0, i], [5, 9]]], recognized=i % 2) for i in range(40))
    bucket = f"http://127.0.0.1:{server.server_port}/binary"
    source = Source(name="quickdraw", bucket=bucket, classes=["cat", "hot dog"], per_class=10, recognized=True)
    for fault in ("half", "other", "missing"):
        server.faults.append(fault)
        with pytest.raises(InputError, match="The class cat could not be downloaded"):
            load_dataset(source)
    for data in (load_dataset(source), load_dataset(source)):
        assert data.train.labels == ["cat", "hot dog"]
        assert sorted(d.points[1, 0] for d in [*data.train, *data.valid]) == sorted([*range(1, 20, 2)] * 2)
    assert server.paths[3:] == ["/binary/cat.bin", "/binary/hot%20dog.bin"]
    with pytest.raises(InputError, match="not a class"):
        load_dataset(replace(source, classes="../cat"))


def test_a_rebuilt_set_has_another_name_and_needs_no_network(server, tmp_path, cache):
    data = load_dataset(replace(server.source, pages=str(tmp_path / "published.npz")))
    assert data.name.startswith("20231214@")
    assert ([path.stem for path in cache.rglob("*.npz")], server.requests) == ([data.name], 0)


def test_a_folder_is_prepared_once_for_each_content_and_recipe(tmp_path, monkeypatch, caplog):
    (tmp_path / "book").mkdir()
    for number, drawing in enumerate(scribbles(3, longest=60)):
        (tmp_path / f"book/{number}.svg").write_text(to_svg(drawing))
    (tmp_path / "book/torn.svg").write_text("<svg")
    calls, prepare = [], dataset.prepare
    monkeypatch.setattr(dataset, "prepare", lambda *given, **named: calls.append(1) or prepare(*given, **named))
    source = Source(name="custom", path=str(tmp_path / "book"))

    with ThreadPoolExecutor(3) as jobs:
        (name,) = {data.name for data in jobs.map(load_dataset, [source] * 3)}
    assert len(calls) == 1
    assert caplog.text.count("torn.svg") == 3
    assert load_dataset(replace(source, recipe="whole")).name != name
    (tmp_path / "book/0.svg").write_text(to_svg(scribbles(1, seed=5)[0]))
    assert load_dataset(source).name != name


def test_the_stored_format_keeps_everything_and_holds_no_pickle(tmp_path):
    timed = Drawing.from_strokes([[(0.1, 1e-9)], [(1, 2), (3, 4)]], times=[0, 5, 9], label="été", text="", writer="\0a")
    drawings = [timed, Drawing.from_strokes([]), *scribbles(3), replace(timed, source="b")]
    write_splits(tmp_path / "a.npz", {"train": Drawings(drawings)})
    assert read_drawings(tmp_path / "a.npz") == list(map_splits(tmp_path / "a.npz")[0]["train"]) == drawings
    assert not any(column.dtype.hasobject for column in np.load(tmp_path / "a.npz").values())
