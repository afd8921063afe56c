import re
import shutil
from dataclasses import replace
from html.parser import HTMLParser

import pytest
from markdown_it import MarkdownIt
from mdit_py_plugins.dollarmath import dollarmath_plugin

from derive.errors import InputError
from derive.reader import read_claim
from derive.render.documents import text
from derive.steps import Section, phrase


class Page(HTMLParser):
    def __init__(self, source):
        super().__init__()
        self.tags, self.attributes, self.text = [], [], ""
        self.feed(source)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.attributes += attributes

    def handle_data(self, data):
        self.text += data


def test_a_chain_has_one_idea_a_line_and_its_reason_beside_it(specimen):
    rows = [row for row in specimen.latex().split("\n") if "&&" in row]
    assert len(rows) == 3
    assert rows[1] == r"  & \quad = \sum_{i=1}^{n} 2 (y_i - w x_i - b)(-x_i) && \text{\small chain rule} \notag \\*"


def test_the_short_version_joins_a_chain_and_its_reasons(specimen, monkeypatch):
    monkeypatch.setenv("COLUMNS", "111")
    short = text(specimen, depth="main")
    assert "∂/∂w Σᵢ (yᵢ − w xᵢ − b)² = −2 Σᵢ xᵢ (yᵢ − w xᵢ − b)" in short
    assert "term by term; chain rule; take the constant out" in short
    assert "See" not in short
    assert "Only the main steps are shown." in short


def test_a_reference_has_the_number_of_its_line(specimen):
    assert "See (1)" in repr(specimen)
    assert r"\text{(1)}" in specimen.markdown()
    label = re.search(r"\\label\{(.*?)\}", specimen.latex())[1]
    assert rf"See \eqref{{{label}}}" in specimen.latex()


def test_labels_differ_between_fragments_of_the_same_name(specimen):
    other = replace(specimen, sections=(Section(None, specimen.steps[1:]),))
    fragments = [specimen.latex(), specimen.latex(lang="ko"), specimen.latex(depth="main"), other.latex()]
    assert len(set(re.findall(r"\\label\{(.*?)\}", "".join(fragments)))) == 4


def test_the_summary_counts_only_what_was_proved(specimen, awkward):
    conditions = read_claim(r"\det(X^\top X) \ne 0").relations
    said = " ".join(repr(replace(specimen, conditions=conditions)).split())
    assert "All 3 steps were proved" in said
    assert "provided that XᵀX is invertible" in said
    said = " ".join(repr(awkward).split())
    assert "Of the 17 steps, 16 were proved" in said
    assert "test the formulas on particular data, and are no proof" in said


def test_arithmetic_is_not_counted_as_proved_for_all_values(specimen):
    worked = Section(None, (replace(specimen.steps[0], reason=phrase("example.reason.arithmetic")),))
    said = " ".join(repr(specimen.followed_by(worked)).split())
    assert "All 3 steps were proved" in said
    assert "checked in exact fractions" in said
    assert "for all values" not in " ".join(repr(replace(specimen, sections=(worked,))).split())


def test_a_false_line_is_marked_for_readers_and_for_the_checker(awkward):
    (display,) = re.findall(r"% derive: ignore\n(.*?)\\end", awkward.latex(), re.DOTALL)
    assert r"\sum_{i=1}^{n} x_i^2 & \overset{?}{=} \Bigl(" in display
    assert "\\\\" not in display
    assert "false: a square of a sum" in display
    (display,) = re.findall(r"<!-- derive: ignore -->\s+\$\$(.*?)\$\$", awkward.markdown(), re.DOTALL)
    assert r"\sum_{i=1}^{n} x_i^2 & \overset{?}{=} \Bigl(" in display
    assert "\\\\" not in display


def test_a_web_page_loads_nothing_and_keeps_text_as_text(awkward):
    source = awkward.html()
    page = Page(source)
    assert {"math", "svg", "table"} <= set(page.tags)
    assert not {"script", "link", "img", "merror"} & set(page.tags)
    assert all(value.startswith("#") for name, value in page.attributes if name.endswith(("href", "src")))
    assert all(address.startswith(("#", '"data:')) for address in re.findall(r"url\((.*?)\)", source))
    assert awkward.title in page.text
    ids = [value for name, value in page.attributes if name == "id"]
    assert len(ids) == len(set(ids))


def test_markdown_keeps_text_as_text(awkward):
    page = Page(MarkdownIt("commonmark").enable("table").use(dollarmath_plugin).render(awkward.markdown()))
    assert not {"script", "em"} & set(page.tags)
    assert page.text.count(awkward.title) == 5


def test_markdown_formulas_survive_a_renderer_that_knows_no_mathematics(awkward):
    """GitHub looks for formulas in what Markdown has made of them."""
    source = awkward.markdown()
    formulas = re.findall(r"\$\$.*?\$\$", source, re.DOTALL)
    assert len(formulas) >= 4
    for formula in formulas:
        assert Page(MarkdownIt().render(formula)).text.split() == formula.replace("\\\\", "\\").split()


@pytest.mark.parametrize("name", ["notes.tex", "notes.md", "notes.html"])
def test_the_same_input_gives_the_same_bytes(awkward, tmp_path, name):
    def saved(folder):
        awkward.save(folder / name)
        return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*.*")}

    first = saved(tmp_path / "a")
    assert len(first) == (1 if name.endswith("html") else 2)
    assert saved(tmp_path / "b") == first == saved(tmp_path / "a")


@pytest.mark.parametrize(
    ("name", "choices", "message"),
    [
        ("notes.docx", {}, "must end in .tex, .md, .html or .pdf"),
        ("notes", {}, "must end in"),
        ("notes.md", {"format": "beamer"}, "cannot have the format 'beamer'"),
        ("notes.md", {"language": "ko"}, "there is no option 'language'"),
        ("notes.md", {"parameters": "theta"}, "chosen before anything is derived"),
        ("notes.pdf", {}, "needs TeX and latexmk.*apt install"),
    ],
)
def test_saving_refuses_what_it_cannot_do(specimen, tmp_path, monkeypatch, name, choices, message):
    monkeypatch.setattr(shutil, "which", lambda program: None)
    with pytest.raises(InputError, match=message):
        specimen.save(tmp_path / name, **choices)
    assert not list(tmp_path.iterdir())


def test_each_part_shows_itself(specimen):
    step = specimen.steps[1]
    assert repr(step) == "Σᵢ ∂/∂w (yᵢ − w xᵢ − b)² = Σᵢ 2(yᵢ − w xᵢ − b)(−xᵢ)    [proved: chain rule]"
    assert r"\frac{\partial}{\partial w} (y_i - w x_i - b)^2 &= \sum" in step._repr_markdown_()
    assert repr(specimen.sections[0]).startswith("The slope")
