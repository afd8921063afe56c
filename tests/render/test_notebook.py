from pathlib import Path

import nbformat
from nbclient import NotebookClient

TOUR = Path(__file__).resolve().parents[2] / "docs" / "tour.ipynb"


def test_the_tour_runs_and_its_values_are_typeset(tmp_path):
    notebook = nbformat.read(TOUR, as_version=4)
    NotebookClient(notebook, timeout=120, resources={"metadata": {"path": tmp_path}}).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", ())]
    assert {output.output_type for output in outputs} == {"execute_result"}
    _, line, step, slope, fitted, crosscheck, proved, refuted, korean, own = (output.data for output in outputs)
    assert "## The normal equations" in line["text/markdown"]
    assert r"\text{chain rule}" in step["text/markdown"]
    assert r"\frac{\sum_{i=1}^{n} (x_i - \bar{x})(y_i - \bar{y})}" in slope["text/latex"]
    assert "w=1.1" in fitted["text/plain"]
    assert {"text/markdown", "text/html"} & set(crosscheck)
    assert proved["text/markdown"].startswith("**proved**")
    assert "counterexample: $n$ = $2$" in refuted["text/markdown"]
    assert "정규방정식" in korean["text/markdown"]
    assert "All 2 steps were proved" in own["text/markdown"]
