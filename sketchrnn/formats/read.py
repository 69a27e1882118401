"""Read any supported file, or a folder of them."""

import logging
import os
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, NamedTuple

from tqdm.auto import tqdm

from sketchrnn.errors import NO_MEMORY, InputError, cause_of, require
from sketchrnn.formats.archives import is_archive, names_in, with_archives_unpacked
from sketchrnn.formats.choice import Choice
from sketchrnn.formats.classes import PictureClasses, class_of, classes_of
from sketchrnn.formats.drawings import Drawings, Splits
from sketchrnn.formats.folders import list_files
from sketchrnn.formats.review import ReviewedSet, describe_missing_sidecar
from sketchrnn.formats.scan import Scan
from sketchrnn.formats.set_file import header_of
from sketchrnn.formats.spellings import Spellings
from sketchrnn.formats.trace_key import compute_trace_key
from sketchrnn.ink.drawing import Drawing, stamp_of
from sketchrnn.parallel import each_on_all_cores
from sketchrnn.prep.tracing import Tracing, tracing_for

log = logging.getLogger(__name__)

SPLITS = ("train", "valid", "test")
MAX_POINTS = 2_000_000  # in one drawing; not in an .npz, since every stored set must open
# By name, so that reading one format does not import the libraries of all.
_IMAGES = (".png", ".jpg", ".jpeg", ".jfif", ".tif", ".tiff", ".bmp", ".gif", ".webp", ".heic", ".heif", ".avif")
_TRACED = {".pdf": "pdf:read_pdf", **dict.fromkeys(_IMAGES, "raster:read_image")}
_PICTURE_READERS = {".svg": "svg.read:read_svg", ".svgz": "svg.read:read_svg", **_TRACED}
_STREAMS = {
    ".bin": "quickdraw_bin:stream_bin",
    **dict.fromkeys((".csv", ".tsv"), "kaggle_csv:stream_csv"),
    **dict.fromkeys((".ndjson", ".jsonl", ".json"), "ndjson:stream_ndjson"),
}
_PEN_READERS = {".inkml": "inkml:read_inkml", ".xml": "inkml:read_inkml", ".rm": "remarkable:read_remarkable"}
_READERS: dict[str, Any] = {**_STREAMS, **_PICTURE_READERS, **_PEN_READERS}
_SHARED = (".json", ".xml", ".tsv", ".rm", ".svgz")  # endings that a registered reader may take over
_EVERYTHING = Choice()


@dataclass
class Reading:
    """One file's drawings, or why there are none."""

    splits: Splits = field(default_factory=dict)
    problem: str | None = None
    scans: dict[str, Scan] = field(default_factory=dict)  # by their drawings' sources
    name: str = ""  # of the file
    is_picture: bool = False
    is_annotated: bool = False  # whether the file itself gives its drawings labels or texts
    is_prepared: bool = False  # whether they have been through a recipe
    is_page_file: bool = False  # a picture, PDF, SVG or pen file, as opposed to a collection of drawings
    trace_key: str | None = None  # of a picture or PDF, if `read_files` was given `traces`
    set_aside_reason: str | None = None  # why `prepare` must set all its drawings aside
    starred_digests: set[int] = field(default_factory=set)
    warning: str | None = None  # that the set's decisions are missing


class _Job(NamedTuple):
    path: Path
    name: str  # with which its drawings' sources begin
    label: str | None
    is_given: bool  # by its own name, and not by its folder's
    tracing: Tracing
    starred: bool
    trace_key: str | None
    stored_pages: list[Scan | Drawing] | None  # the result of an earlier trace with that key


def read_drawings(
    path: str | Path, split: str | None = None, *, per_class: int | None = None, recognized: bool | None = None,
    starred: bool = False,
) -> Drawings:  # fmt: skip
    """Every drawing in a file or a folder, or only those of one split. A picture gives one drawing a page.

    `per_class` takes only the first so many of each label in each split. `recognized` filters Quick, Draw! files.
    A data set is read as it was reviewed, and `starred` takes only the drawings that got a star there.
    """
    found: dict[str, list[Drawings]] = {}
    # A file that cannot be read is an error if it is the only one, and a warning among others.
    for reading in list(read_files([Path(path).expanduser()], Choice(per_class, recognized, starred))):
        if reading.problem:
            log.warning(f"Left out: {reading.problem}")
        if reading.warning:
            log.warning(reading.warning)
        for name, drawings in reading.splits.items():
            found.setdefault(name, []).append(drawings)
    require(split is None or split in found, f"{path} has no {split} split, only {', '.join(found)}.")
    return Drawings.joined(part for name in ([split] if split else SPLITS) for part in found.get(name, []))


def register_format(ending: str, read: Callable[[Path], Iterable[Drawing]]) -> None:
    """From now on, this process reads files with that ending, such as `.pen`, through `read`."""
    require(ending.startswith(".") and ending.count(".") == 1, f"A file's ending is like .pen, and not {ending}.")
    is_ours = ending.lower() in (".npz", ".zip") or isinstance(_READERS.get(ending.lower()), str)
    require(not is_ours or ending.lower() in _SHARED, f"sketchrnn reads {ending} files itself.")
    _STREAMS.pop(ending.lower(), None)
    _READERS[ending.lower()] = read


def is_picture(path: Path) -> bool:
    """Or an archive with one."""
    return any(name.suffix.lower() in _PICTURE_READERS for name in (names_in(path) if is_archive(path) else [path]))


def read_files(
    inputs: list[Path], choice: Choice = _EVERYTHING, *, bar: bool = False, paths: bool = False,
    tracing: Sequence[Tracing] = (), traces: Mapping[str, list[Scan | Drawing]] | None = None,
    picture_classes: PictureClasses = "auto",
) -> Iterator[Reading]:  # fmt: skip
    """A reading for each file. Drawings with no label take the class that their file's name stands for, if any.

    With `paths`, sources begin with a file's whole path, and not only with its name within its input.
    A picture or PDF whose trace key is in `traces` is not decoded: it gives the pages that are stored there.
    """
    with ExitStack() as temporary:
        files, origins, problems = with_archives_unpacked(list_files(inputs, notify=log.info), temporary)
        yield from (Reading(problem=problem) for problem in problems)
        readable_files = {path: name for path, name in files.items() if _is_read(path)}
        classes = classes_of(readable_files, inputs, is_picture, picture_classes)
        jobs, given, count = [], set(inputs), len(files) + len(problems)
        for path, name in files.items():
            _check_choice(path, choice)
            file_tracing = tracing_for(path, tracing)
            has_trace_key = traces is not None and _ending(path) in _TRACED
            trace_key = compute_trace_key(path, file_tracing) if has_trace_key else None
            job = _Job(
                path=path,
                name=_text(origins.get(path, path) if paths else name),
                label=classes.get(path),
                is_given=path in given,
                tracing=file_tracing,
                starred=choice.starred,
                trace_key=trace_key,
                stored_pages=traces.get(trace_key) if traces and trace_key else None,
            )
            jobs.append(job)
        for job, reading in zip(jobs, _readings(jobs, choice, bar=bar), strict=True):
            reading.name = job.name
            if reading.problem:
                reading.problem = reading.problem.replace(str(job.path), str(origins.get(job.path, job.path)))
                problems.append(reading.problem)
            yield reading
    if len(problems) == count:
        raise InputError(problems[0] + f" The other {count - 1} files cannot be read either." * (count > 1))


def _check_choice(path: Path, choice: Choice) -> None:
    require(_ending(path) == ".npz" or not choice.starred, f"{path} has no stars: only a prepared set is reviewed.")
    says = _ending(path) in _STREAMS or not _is_read(path) or choice.recognized is not False
    require(says, f"{path} does not say which drawings were recognised, so recognized=false cannot choose among them.")


def _readings(jobs: list[_Job], choice: Choice, *, bar: bool) -> Iterator[Reading]:
    pictures = [job for job in jobs if _needs_decoding(job)]
    traced = each_on_all_cores(_read_whole, pictures, worth_it=len(pictures) > 3, bar=None)
    taken, spelt = defaultdict[str, Counter[str | None]](Counter), Spellings()
    for job in tqdm(jobs, "Reading", disable=not bar or len(jobs) < 2):
        if _ending(job.path) in _STREAMS:
            reading = _read_stream(job, choice, taken["train"], spelt)
        else:
            reading = next(traced) if _needs_decoding(job) else _read_whole(job)
            if not (_ending(job.path) == ".npz" and header_of(job.path)):  # a stored set opens as it was stored
                reading.splits = {split: spelt(own) for split, own in reading.splits.items()}
            reading.splits = {split: choice.capped(own, taken[split]) for split, own in reading.splits.items()}
        yield reading
    next(traced, None)  # so that the workers see their jobs through


def _needs_decoding(job: _Job) -> bool:
    return is_picture(job.path) and job.stored_pages is None


def _is_read(path: Path) -> bool:
    return _ending(path) in (".npz", *_READERS)


def _ending(path: Path) -> str:
    inner = Path(path.stem).suffix.lower()
    return inner if path.suffix.lower() == ".gz" and inner in _STREAMS else path.suffix.lower()


def _read_stream(job: _Job, choice: Choice, taken: Counter[str | None], spelt: Spellings) -> Reading:
    counted, parts, count, is_annotated = taken.copy(), [], 0, False
    try:
        with _reader(job.path) as stream:
            for drawings, recognized in stream(job.path, job.name):
                count += len(drawings)
                has_texts, labels = any(drawings.words("text")), drawings.words("label")
                is_annotated |= has_texts or any(labels)
                # In a folder, a file of one drawing is named for that drawing, and not for its class.
                if job.label and not has_texts and (job.is_given or count > 1):
                    drawings = drawings.with_default("label", job.label)
                if choice.recognized is not None:
                    drawings = drawings.where(recognized == choice.recognized)
                parts.append(choice.capped(spelt(drawings), counted))
                if _ending(job.path) == ".bin" and labels and counted[spelt.of(labels[0])] == choice.per_class:
                    break  # the rest are of the same class
        _require_within_limit(job.path, whole := Drawings.joined(parts))
    except InputError as error:
        return Reading(problem=str(error))
    taken |= counted  # only now, since a file that breaks off gives nothing
    return Reading({"train": whole}, is_annotated=is_annotated)


def _read_whole(job: _Job) -> Reading:
    reading, label = Reading(is_picture=is_picture(job.path), trace_key=job.trace_key), job.label
    try:
        if _ending(job.path) == ".npz":
            splits, reading.starred_digests = _read_set(job)
            reading.warning = describe_missing_sidecar(job.path)
            label = label if header_of(job.path) else class_of(job.path)  # stroke-3 has nowhere else to say it
        else:
            table, reading.scans = _pages(job)
            reading.is_page_file = True
            splits, label = {"train": table}, label if reading.is_picture else None
    except InputError as error:
        return Reading(problem=str(error))
    reading.is_annotated = any(table.words("label") or table.words("text") for table in splits.values())
    reading.is_prepared = any(stamp_of(table[0].source) >= 0 for table in splits.values() if table)
    reading.splits = {name: own.with_default("label", label) if label else own for name, own in splits.items()}
    return reading


def _read_set(job: _Job) -> tuple[Splits, set[int]]:
    """Return the drawings as they were reviewed, and the digests of the starred ones."""
    reviewed_set = ReviewedSet(_openable(job.path), job.name)
    if not reviewed_set.state.get_keys("star"):
        require(not job.starred, f"{job.path} has no starred drawings.")
        return reviewed_set.get_splits(), set()
    stars = reviewed_set.get_splits(starred=True)
    starred_digests = {digest for table in stars.values() for digest in table.digests.tolist()}
    return stars if job.starred else reviewed_set.get_splits(), starred_digests


def _pages(job: _Job) -> tuple[Drawings, dict[str, Scan]]:
    found = job.stored_pages
    if found is None:
        with _reader(job.path) as read:
            found = list(read(job.path, job.tracing) if _ending(job.path) in _TRACED else read(job.path))
    pages = [page.traced.drawing if isinstance(page, Scan) else page for page in found]
    sources = [job.name] if len(pages) == 1 else [f"{job.name}#{number}" for number in range(1, len(pages) + 1)]
    table = Drawings([replace(page, source=source) for page, source in zip(pages, sources, strict=True)])
    _require_within_limit(job.path, table)
    return table, {source: page for source, page in zip(sources, found, strict=True) if isinstance(page, Scan)}


@contextmanager
def _reader(path: Path) -> Iterator[Any]:
    known = " ".join([".npz", *_READERS, ".zip"])
    require(_ending(path) in _READERS, f"{path} is not in a format that sketchrnn reads: {known}.")
    require(_openable(path).stat().st_size, f"{path} is empty.")
    read = _READERS[_ending(path)]
    read = resolve_name(f"sketchrnn.formats.{read}") if isinstance(read, str) else read
    try:
        yield read
    except MemoryError as error:
        raise InputError(f"{path} cannot be read: {NO_MEMORY}.") from error
    except UnicodeError as error:
        raise InputError(f"{path} cannot be read: its encoding is not UTF-8 throughout. Save it so.") from error
    except Exception as error:  # decoders raise nearly anything on a damaged file
        raise InputError(f"{path} cannot be read: {cause_of(error)}.") from error


def _openable(path: Path) -> Path:
    require(path.is_file() and os.access(path, os.R_OK), f"{path} is not a file that may be opened.")
    return path


def _require_within_limit(path: Path, drawings: Drawings) -> None:
    longest = drawings.lengths.max(initial=0)
    require(longest <= MAX_POINTS, f"{path} has a drawing past the limit of {MAX_POINTS:,} points.")


def _text(name: Path) -> str:
    return os.fsencode(name.as_posix()).decode(errors="replace")
