"""Fetch published data once. Nothing but a whole, sound file ever takes its place in the cache."""

import hashlib
import logging
import os
import re
from collections.abc import Callable
from pathlib import Path
from urllib.parse import quote

from sketchrnn.data.cache import cached
from sketchrnn.errors import InputError, require
from sketchrnn.files import replacing

log = logging.getLogger(__name__)

_MAX_BYTES = 1 << 30
_MAGENTA = "https://storage.googleapis.com/quickdraw-models/sketchRNN/models"


def download_named(name: str, url: str, blob: str) -> Path:
    """The file at `url`, which must have this git blob id."""
    other_way = "rebuild the set from your own pages with dataset.pages=FILE_OR_FOLDER"
    path = _download(f"dataset={name}", url, url.rpartition("/")[2], lambda data: blob_id(data) == blob, other_way)
    sound = blob_id(path.read_bytes()) == blob
    require(sound, f"{path} is not the published file. Delete it, and it is fetched again.")
    return path


def download_class(name: str, bucket: str) -> Path:
    """One class of Quick, Draw!, in Google's binary format."""
    from sketchrnn.formats.quickdraw_bin import is_whole_file

    require(name.replace(" ", "").replace("-", "").isalpha(), f"{name!r} is not a class of Quick, Draw!")
    other_way = "check its spelling, or use files that you have with dataset=custom"
    return _download(
        f"The class {name}", f"{bucket}/{quote(name)}.bin", f"quickdraw/{name}.bin", is_whole_file, other_way
    )


def download_magenta(name: str) -> Path:
    """One of the models that Google publishes, from the mirror in SKETCHRNN_MAGENTA if there is one."""
    require(re.fullmatch(r"[\w -]+", name, re.ASCII), f"{name!r} is not the name of one of Magenta's models.")
    file, folder = f"{name.lower().replace(' ', '_')}.gen.json", os.environ.get("SKETCHRNN_MAGENTA") or _MAGENTA

    def is_whole(data: bytes) -> bool:
        return data.startswith(b"[{") and data.rstrip().endswith(b'"]]')

    return _download(f"magenta:{name}", f"{folder}/{file}", f"magenta/{file}", is_whole, "check its spelling")


def blob_id(data: bytes) -> str:
    return hashlib.sha1(b"blob %d\0" % len(data) + data).hexdigest()


def _download(what: str, url: str, name: str, is_sound: Callable[[bytes], bool], other_way: str) -> Path:
    def fetch(path: Path) -> None:
        log.info(f"Downloading {url}")
        try:
            data = _get(url)
            require(is_sound(data), "what arrived is not the published file")
        except InputError as error:
            raise InputError(
                f"{what} could not be downloaded: {error}. Either save {url} as {path}, or {other_way}."
            ) from error
        with replacing(path) as file:
            file.write(data)

    return cached(f"downloads/{name}", fetch)


def _get(url: str) -> bytes:
    import requests

    data = bytearray()
    try:
        with requests.get(url, stream=True, timeout=(10, 60)) as response:
            require(response.ok, f"the server answered {response.status_code}")
            for chunk in response.iter_content(1 << 16):
                data += chunk
                require(len(data) <= _MAX_BYTES, "it is far larger than the published file")
    except requests.exceptions.ChunkedEncodingError as error:
        raise InputError("the download broke off") from error
    except requests.RequestException as error:
        raise InputError("the server cannot be reached") from error
    return bytes(data)
