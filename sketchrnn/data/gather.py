"""Gather handwriting fonts from Debian's and npm's packages, with their licences."""

import csv
import io
import json
import re
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from tqdm.auto import tqdm

from sketchrnn.data.packages import debian_files, npm_files
from sketchrnn.errors import InputError, require
from sketchrnn.files import replacing, write_text

PACKAGES = Path(__file__).with_name("font_packages.txt")
LICENCES = "licences.csv"
_NAME = re.compile(r"fonts-[a-z0-9.+-]+|@fontsource/[a-z0-9-]+|hersheytext")
_OPEN = re.compile(r"\bOFL(-1\.\d)?|Open Font License|Apache-2\.0|Hershey Fonts may be used by anyone", re.IGNORECASE)
_HANDS = re.compile(r"EMS(Allure|Elfin|Felix|Readability|Tech)|Hershey(Sans|Script)1")  # the rest are not like a pen's


class Gathered(NamedTuple):
    file: str
    package: str
    licence: str


def gather(folder: Path, packages: Sequence[str] = ()) -> tuple[list[Gathered], list[str]]:
    """The fonts now in `folder`, and why any package gave none. Packages that it already has are not fetched again."""
    packages = packages or PACKAGES.read_text().split()
    for package in packages:
        require(_NAME.fullmatch(package), f"{package} is not fonts-NAME, @fontsource/NAME or hersheytext.")
    fonts, problems = _recorded(folder), []
    wanted = [package for package in dict.fromkeys(packages) if package not in {font.package for font in fonts}]
    with ThreadPoolExecutor(8) as pool:
        for package, job in tqdm([(p, pool.submit(_fetch, p, folder)) for p in wanted], "Fetching", disable=None):
            try:
                fonts += job.result()
            except InputError as error:
                problems.append(f"{package}: {error}")
    require(fonts, f"No font could be gathered. {problems[0] if problems else ''}.")
    csv.writer(table := io.StringIO()).writerows([Gathered._fields, *sorted(fonts)])
    write_text(folder / LICENCES, table.getvalue())
    return fonts, problems


def _recorded(folder: Path) -> list[Gathered]:
    lines = (folder / LICENCES).read_text("utf-8-sig").splitlines()[1:] if (folder / LICENCES).exists() else []
    return [Gathered(*row) for row in csv.reader(lines) if len(row) == 3 and (folder / row[0]).exists()]


def _fetch(package: str, folder: Path) -> list[Gathered]:
    fonts = []
    for name, data, terms in _fonts(package):
        licence = _OPEN.search(terms)
        require(licence, "its licence is not the OFL or Apache's")
        assert licence
        with replacing(folder / name) as file:
            file.write(data)
        write_text(folder / f"{name}.licence.txt", terms)
        short = {"Open": "OFL", "Hers": "Hershey"}.get(licence[0][:4].title(), licence[0])
        fonts.append(Gathered(name, package, short))
    require(fonts, "it holds no upright Latin font")
    return fonts


def _fonts(package: str) -> list[tuple[str, bytes, str]]:
    """Each font's name, content and terms. Of several weights, the thinnest traces best."""
    members = debian_files(package) if package.startswith("fonts-") else npm_files(package)
    if package == "hersheytext":
        hands = [name for name in members if _HANDS.fullmatch(name.removesuffix(".svg"))]
        return [(name, members[name], members[name].partition(b"<defs")[0].decode()) for name in hands]
    if package.startswith("fonts-"):
        files = sorted(name for name in members if name.endswith((".ttf", ".otf")) and "bold" not in name.lower())
        return [(name, members[name], members.get("copyright", b"").decode(errors="replace")) for name in files[:1]]
    files = sorted(name for name in members if re.search(r"-latin-\d+-normal\.woff2?$", name))
    terms = json.loads(members["package.json"]).get("license", "") + "\n\n" + members.get("LICENSE", b"").decode()
    return [(package.partition("/")[2] + Path(name).suffix, members[name], terms) for name in files[:1]]
