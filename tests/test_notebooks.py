import nbformat
import pytest
from nbclient import NotebookClient
from support import ROOT

TINY = "MADE_UP, STEPS, UNITS, DRAWINGS, COUNT = 2, 2, 16, 20, 2"


@pytest.mark.parametrize("path", sorted(ROOT.glob("notebooks/*.ipynb")), ids=lambda path: path.stem)
@pytest.mark.slow
def test_a_notebook_runs_at_a_tiny_size_and_shows_drawings(path, tmp_path):
    notebook = nbformat.read(path, 4)
    notebook.cells.insert(2, nbformat.v4.new_code_cell(TINY))
    NotebookClient(notebook, timeout=400, resources={"metadata": {"path": tmp_path}}).execute()
    shown = [output.get("data", {}) for cell in notebook.cells for output in cell.get("outputs", [])]
    assert any("<path" in data.get("image/svg+xml", "") for data in shown)
