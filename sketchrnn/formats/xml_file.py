"""Parse an XML file. Expat itself refuses entities that expand without bound, and fetches nothing."""

from pathlib import Path
from xml.etree import ElementTree

from sketchrnn.errors import InputError, require
from sketchrnn.formats.compressed import open_bytes

MAX_BYTES = 200 << 20
MAX_DEPTH = 200


def read_xml(path: Path) -> ElementTree.Element:
    limit = f"it is past the limit of {MAX_BYTES >> 20} MiB"
    require(path.stat().st_size <= MAX_BYTES, limit)
    with open_bytes(path) as file:
        content = file.read(MAX_BYTES + 1)
    require(len(content) <= MAX_BYTES, limit)
    try:
        return ElementTree.fromstring(content.lstrip())
    except ElementTree.ParseError as error:
        raise InputError(f"it is not well-formed XML ({error})") from error
