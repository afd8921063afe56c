"""Compiles the documents and reads TeX's logs: nothing overfull, undefined, defined twice or missing."""

import re
import shutil
import subprocess
from dataclasses import replace
from functools import cache

import pytest

import derive
from derive.examples import accompanied
from derive.options import Options
from derive.reader import read_formula
from derive.render import tex
from derive.render.documents import Press
from derive.render.outline import outline
from derive.render.pdf import compiled
from derive.render.slides import slides
from derive.steps import Paragraph, Premise, Reference, Section, Table, phrase
from derive.terms import Definition, Matrix, Sym

pytestmark = pytest.mark.tex

PRESS = Press()
"""One for all the tests, as a picture has the same size in any notation."""
WIDEST = {"parameters": "theta", "count": "m", "index": "sup", "loss": "half-mean", "bold": True, "transpose": "sans"}
NOTATIONS = {
    "plain": {},
    "korean": {"lang": "ko", "parameters": "beta", "loss": "mean"},
    "widest": WIDEST,
    "short": {"parameters": "a,b", "transpose": "prime", "depth": "main"},
}
LOSSES = [
    (r"\sum_i (y_i - a x_i^2 - b x_i - c)^2", "a,b,c", ()),
    (r"\sum_i v_i (y_i - a \sin x_i - b \cos x_i - c \log x_i - d)^2", "a,b,c,d", ["v_i > 0"]),
    (r"\frac{1}{2m} \sum_{i=1}^m (w_0 + w_1 x^{(i)} - y^{(i)})^2 + \lambda w_1^2", "w_0,w_1", [r"\lambda > 0"]),
    (r"(y - X w)^\top W (y - X w) + \lambda \|w - m\|^2", "w", [r"W \succ 0", r"\lambda > 0"]),
    (r"\sum_i (\text{몸무게}_i - w \text{키}_i - b)^2", "w,b", ()),
    (r"\sum_i (y_i - a e^{k x_i})^2", "a,k", ()),
    (r"\sum_i \log(1 + e^{-y_i (w x_i + b)})", "w,b", ()),
]  # fmt: skip


@cache
def course(notation):
    return [
        accompanied(derive.topic(name, **NOTATIONS[notation]), exercise=1, strict=False) for name in derive.topics()
    ]


def in_a_document(fragments, size, packages=""):
    korean = ",kotex" * ("and kotex" in "".join(fragments))
    preamble = rf"\documentclass[{size}pt]{{article}}\usepackage{{amsmath,amssymb{korean}{packages}}}"
    return "\n".join([preamble, r"\begin{document}", *fragments, r"\end{document}"])


def sources(derivations, kind):
    options = derivations[0].options
    if kind == "fragments":
        return in_a_document([tex.fragment(outline([each], options)) for each in derivations], 11), {}
    notes = outline(derivations, options)
    return (slides if kind == "slides" else tex.article)(notes), PRESS.pictures(notes, "pdf")


@pytest.fixture
def faults(tmp_path):
    def faults(source, files, engine="pdflatex", passes=1):
        """One pass, which writes no PDF, finds every overfull box. The contents and references need a second."""
        (tmp_path / "figures").mkdir()
        for path, content in {**files, "notes.tex": source.encode()}.items():
            (tmp_path / path).write_bytes(content)
        command = [engine, "-interaction=nonstopmode", "-draftmode" if engine == "pdflatex" else "-no-pdf", "notes"]
        for _ in range(passes):
            subprocess.run(command, cwd=tmp_path, capture_output=True, check=False)
        log = (tmp_path / "notes.log").read_text(encoding="utf-8", errors="replace")
        signs = "^! |Overfull|Missing character" + "|multiply.defined|undefined references" * (passes > 1)
        return [line for line in log.split("\n") if re.search(signs, line)]

    return faults


def text_of(pdf):
    if not shutil.which("pdftotext"):
        pytest.skip("needs pdftotext, from poppler-utils")
    return subprocess.run(["pdftotext", "-", "-"], input=pdf, capture_output=True, check=True).stdout.decode()


@pytest.mark.parametrize("kind", ["article", "slides", "fragments"])
@pytest.mark.parametrize("notation", NOTATIONS)
def test_every_topic_fits(notation, kind, faults):
    source, files = sources(course(notation), kind)
    assert "[shrink]" not in source
    assert faults(source, files, passes=2 if notation == "plain" else 1) == []


@pytest.mark.parametrize("kind", ["article", "slides"])
def test_korean_compiles_with_xelatex(kind, faults):
    assert faults(*sources(course("korean"), kind), engine="xelatex") == []


@pytest.mark.parametrize("kind", ["article", "slides", "fragments"])
def test_a_users_own_losses_fit(kind, faults):
    derivations = [accompanied(derive.minimize(loss, wrt.split(","), given)) for loss, wrt, given in LOSSES]
    assert faults(*sources(derivations, kind)) == []


@pytest.mark.parametrize("kind", ["article", "slides", "fragments"])
def test_awkward_content_fits(awkward, kind, faults):
    assert faults(*sources([awkward], kind)) == []


@pytest.mark.parametrize("kind", ["article", "slides", "fragments"])
def test_a_huge_formula_fits_in_a_sentence_a_table_and_a_matrix(specimen, kind, faults):
    terms = " + ".join(rf"{k} x^{{{k}}} \sin(y)" for k in range(2, 12))
    huge = read_formula(rf"\frac{{{terms}}}{{\sqrt{{1 + {terms}}}}}").term
    matrix = Definition(Sym("H"), Matrix(((huge, huge), (huge, huge))))
    sentence = Paragraph(phrase("list.two", first=huge, second=huge))
    blocks = (sentence, Table(None, ("k", huge, huge), ((1, 2, 3),)), Premise("definition", matrix))
    assert faults(*sources([specimen.followed_by(Section(None, blocks))], kind)) == []


def test_a_fragment_finds_its_figures_from_another_folder(awkward):
    notes = outline([awkward], Options())
    files = {f"week 1/{path}": content for path, content in Press().pictures(notes, "pdf").items()}
    files["week 1/notes.tex"] = tex.fragment(notes).encode()
    source = in_a_document([r"% and kotex", r"\input{week 1/notes}"], 10, ",graphicx")
    assert "figures/awkward-fit.pdf" in compiled(source, files).log


@pytest.mark.parametrize("engine", ["pdflatex", "xelatex"])
def test_a_particle_follows_the_number_that_the_document_gives(specimen, engine):
    both = Section(None, (Paragraph(phrase("list.two", first=Reference("slope"), second="끝")),))
    derivation = replace(specimen.followed_by(both), options=Options(lang="ko"))
    fragments = [derivation.latex(), derivation.latex(depth="main")]
    said = re.sub(r"\s", "", text_of(compiled(in_a_document(fragments, 10), {}, engine).pdf))
    assert re.findall(r"\(\d\).끝", said) == ["(1)과끝", "(2)와끝"]


def test_a_pdf_has_the_same_bytes_each_time_and_keeps_text_as_text(awkward, tmp_path):
    first = awkward.save(tmp_path / "notes.pdf").read_bytes()
    assert awkward.save(tmp_path / "notes.pdf").read_bytes() == first
    assert r"50% of a_b & #1 {x} ~^ \input{/nowhere}" in text_of(first)
    assert [path.name for path in tmp_path.iterdir()] == ["notes.pdf"]
