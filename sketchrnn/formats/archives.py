"""A `.zip` is read as the folder that it holds."""

import zipfile
from contextlib import ExitStack, suppress
from pathlib import Path

from sketchrnn.errors import InputError, cause_of, require
from sketchrnn.formats.compressed import require_proportion
from sketchrnn.formats.folders import list_files
from sketchrnn.scratch_directory import create_scratch_directory

MAX_FILES, MAX_EXPANDED_BYTES = 100_000, 8 << 30


def is_archive(path: Path) -> bool:
    return path.suffix.lower() == ".zip"


def names_in(path: Path) -> list[Path]:
    """There are none if it is damaged, which unpacking will say."""
    with suppress(OSError, zipfile.BadZipFile), zipfile.ZipFile(path) as archive:
        return [Path(name) for name in archive.namelist()]
    return []


def with_archives_unpacked(
    files: dict[Path, Path], temporary: ExitStack
) -> tuple[dict[Path, Path], dict[Path, Path], list[str]]:
    """The files and their names, as from `list_files`; where each unpacked one came from; and what went wrong."""
    found, origins, problems = {}, dict[Path, Path](), []
    for path, name in files.items():
        if not is_archive(path):
            found[path] = name
            continue
        folder = temporary.enter_context(create_scratch_directory()) / path.name
        try:
            _unpack(path, folder)
            members = list_files([folder])
        except InputError as error:
            problems.append(str(error).replace(str(folder), str(path)))
            continue
        found |= {member: name / inner for member, inner in members.items()}
        origins |= {member: path / inner for member, inner in members.items()}
    return found, origins, problems


def _unpack(path: Path, folder: Path) -> None:
    """zipfile keeps every name within the folder, makes no links, and writes no more than a member claims."""
    try:
        with zipfile.ZipFile(path) as archive:
            require(len(archive.infolist()) <= MAX_FILES, f"it is past the limit of {MAX_FILES:,} files")
            require_fitting(archive, path.stat().st_size)
            require(len(set(archive.namelist())) == len(archive.namelist()), "two of its files have one name")
            folder.mkdir()
            archive.extractall(folder)
    except Exception as error:  # a damaged or locked one can raise nearly anything
        raise InputError(f"{path} cannot be read: {cause_of(error)}.") from error


def require_fitting(archive: zipfile.ZipFile, stored: int) -> None:
    expanded = sum(member.file_size for member in archive.infolist())
    require(expanded <= MAX_EXPANDED_BYTES, f"it expands past the limit of {MAX_EXPANDED_BYTES >> 30} GiB")
    require_proportion(expanded, stored)
