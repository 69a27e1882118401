"""Build the catalog of a prepared set's candidates."""

from collections.abc import Sequence

from sketchrnn.data.prepare import Prepared
from sketchrnn.data.sideways import find_sideways_pages
from sketchrnn.formats.catalog import Catalog, Note, UnreadableFile
from sketchrnn.formats.decisions import compute_keys
from sketchrnn.formats.drawings import Drawings
from sketchrnn.formats.read import SPLITS
from sketchrnn.prep.piece import Piece


def build_catalog(prepared: Prepared, unreadable_files: Sequence[UnreadableFile]) -> Catalog:
    """Return the kept drawings of each split followed by those set aside, with no directory in their sources."""
    kept_pieces = {split: list[Piece]() for split in SPLITS}
    aside_pieces = {split: list[Piece]() for split in SPLITS}
    for split, piece in prepared.pieces:
        (aside_pieces if piece.reason else kept_pieces)[split].append(piece)
    aside_splits = {split: Drawings([piece.drawing for piece in pieces]) for split, pieces in aside_pieces.items()}
    kept_keys, aside_keys = compute_keys(prepared.splits, aside_splits)
    sideways_pages = find_sideways_pages(prepared)

    def make_note(piece: Piece) -> Note:
        page = piece.drawing.page
        is_from_strokes = page not in prepared.scans and piece.drawing.stroke_count
        return Note(
            box=prepared.compute_box(piece),
            reason=piece.reason,
            twin=piece.twin,
            cut_from=f"{piece.cut_from:016x}" if is_from_strokes else None,
            path=piece.drawing.origin,
            is_sideways=page in sideways_pages,
        )

    splits = {}
    keys = {}
    notes: dict[str, Note] = {}
    for split in SPLITS:
        splits[split] = Drawings.joined([prepared.splits[split], aside_splits[split]]).strip_source_directories()
        keys[split] = kept_keys[split] + aside_keys[split]
        # A split begins with the recipe's drawings. Those that it passed through follow, and have no note.
        notes.update(zip(kept_keys[split], map(make_note, kept_pieces[split]), strict=False))
        notes.update(zip(aside_keys[split], map(make_note, aside_pieces[split]), strict=True))
    return Catalog(splits, keys, notes, prepared.stroke_pages, list(unreadable_files))
