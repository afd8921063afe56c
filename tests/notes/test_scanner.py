import json
import re
from pathlib import Path
from random import Random

import pytest

from derive.errors import InputError
from derive.notes import check

RIGHT, WRONG = "(a+b)^2 = a^2 + 2ab + b^2", "(a+b)^2 = a^2 - 2ab + b^2"


def found(tmp_path, name, text, **options):
    path = tmp_path / name
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(text.encode(options.get("encoding", "utf-8")))
    return [(finding.line, finding.column, finding.status) for finding in check(path, **options).findings]


@pytest.mark.parametrize(
    ("name", "template"),
    [
        ("a.md", "text\nso $F$."),
        ("a.md", "text\nso $ F $ and"),
        ("a.md", "text\nso $`F`$"),
        ("a.md", "$$\nF\n$$"),
        ("a.md", "> $$\n> F\n> $$"),
        ("a.md", "```math\nF\n```"),
        ("a.md", "text\n\\\\( F \\\\)"),
        ("a.md", "It is $5, or $6.\n한글 \\[ F \\]"),
        ("a.Rmd", "\\begin{equation}\nF \\tag{2}\n\\end{equation}"),
        ("a.md", "\ufeff$$\r\nF\r\n$$\r\n"),
        ("a.tex", "50\\% of \\verb|$| % $x\n$F$"),
        ("a.tex", "\\begin{alignat*}{2}\n& F \\end{alignat*}"),
        ("a.tex", "\\def\\be{\\begin{equation}}\\def\\ee{\\end{equation}}\\be\nF \\ee"),
    ],
)
def test_a_formula_is_found_at_its_line_and_column(tmp_path, name, template):
    text = template.replace("F", WRONG)
    assert found(tmp_path, name, text) == [(2, text.splitlines()[1].rindex("=") + 1, "refuted")]


@pytest.mark.parametrize(
    ("name", "template"),
    [
        ("a.md", "`$F$` and ``$F$``"),
        ("a.md", "~~~\n$$F$$\n~~~"),
        ("a.md", "<pre>$F$</pre> <!-- $$F$$ -->"),
        ("a.md", "---\ntitle: $F$\n---"),
        ("a.md", "\\$F\\$"),
        ("a.tex", "% $F$"),
        ("a.tex", "\\begin{lstlisting}\n$F$\n\\end{lstlisting} \\iffalse $F$ \\fi \\end{document} $F$"),
        ("a.tex", "\\newcommand{\\unused}{$F$}"),
        ("a.tex", "% derive: ignore\n\\[ F \\]"),
        ("a.tex", "\\begin{align} % derive: ignore\nF\n\\end{align}"),
        ("a.md", "<!-- derive: ignore -->\nFor any $a$ and\n$b$, people write\n$$F$$"),
    ],
)
def test_code_comments_and_ignored_lines_are_passed_over(tmp_path, name, template):
    assert found(tmp_path, name, template.replace("F", WRONG)) == []


def test_a_comment_inside_a_display_ignores_one_row(tmp_path):
    rows = [
        r"\begin{gather}",
        rf"{WRONG} \\ % derive: ignore",
        rf"{RIGHT} \\",
        "% derive: ignore",
        rf"{WRONG} \\",
        WRONG,
        r"\end{gather}",
    ]
    assert found(tmp_path, "a.tex", "\n".join(rows)) == [(3, 9, "proved"), (6, 9, "refuted")]


@pytest.mark.parametrize("as_lines", [True, False])
def test_a_notebook_is_reported_by_its_own_lines(tmp_path, as_lines):
    lines = ["평균 😀\n", rf"$\frac{{1}}{{2}} + 1 = 2$"]  # noqa: F541
    cells = [
        {"cell_type": "code", "source": ["'$1 + 1 = 3$'"]},
        {"cell_type": "markdown", "source": lines if as_lines else "".join(lines)},
    ]
    text = json.dumps({"cells": cells}, indent=1)
    [(line, column, status)] = found(tmp_path, "a.ipynb", text)
    assert (text.splitlines()[line - 1][column - 1 :][:4], status) == ("= 2$", "refuted")


@pytest.mark.parametrize(
    ("macros", "left"),
    [
        (r"\newcommand\sq[1]{(#1)^2}", r"\sq{a+b}"),
        (r"\newcommand{\pow}[2][2]{(#2)^{#1}}", r"\pow{a+b} \pow[0]{2}"),
        (r"\def\f#1#2{(#1+#2)} \let\g\f \def\f{0}", r"\g ab^2"),
        (r"\DeclarePairedDelimiter{\p}{(}{)} \newcommand{\s}{a+b}", r"\p*{\s}^2"),
        (r"\newcommand{\s}{a} \renewcommand{\s}{(a+b)}", r"\alert<2>{\s\s}"),
    ],
)
def test_macros_are_expanded(tmp_path, macros, left):
    assert [status for *_, status in found(tmp_path, "a.tex", f"{macros} ${left} = a^2 + 2ab + b^2$")] == ["proved"]


def test_macros_come_from_settings_includes_and_options(tmp_path):
    (tmp_path / "_quarto.yml").write_text('header: |\n  tex: { macros: {\n    sq: ["(#1)^{\\\\two}", 1] } }\n')
    (tmp_path / "_two.qmd").write_text(r"$$\newcommand{\two}{2}$$")
    (tmp_path / "more.sty").write_text("\\def\\cross{2ab}\n% \\def\\cross{0}")
    text = r"{{< include _two.qmd >}} $\sq{a+b} = a^2 + \cross + b^2$"
    assert found(tmp_path, "a.qmd", text, macros=tmp_path / "more.sty") == [(1, 36, "proved")]


def test_a_chapter_is_checked_once_with_the_macros_of_its_book(tmp_path):
    (tmp_path / "a_chapter.tex").write_text(r"$\sq{a+b} = a^2 - 2ab + b^2$")
    (tmp_path / "book.tex").write_text(r"\documentclass{book} \def\sq#1{(#1)^2} \include{a_chapter} \input{book}")
    report = check(tmp_path)
    assert [(Path(finding.file).name, finding.status) for finding in report.findings] == [("a_chapter.tex", "refuted")]
    assert [notice for _, notice in report.notices] == ["book includes itself"]


def test_input_stays_inside_the_folder(tmp_path):
    (tmp_path / "outside.tex").write_text(f"${WRONG}$")
    notes = tmp_path / "notes"
    notes.mkdir()
    (notes / "link.tex").symlink_to(tmp_path / "outside.tex")
    (notes / "a.tex").write_text(rf"\input{{../outside}} \input{{{tmp_path / 'outside'}}} \input{{link.tex}}")
    report = check(notes)
    assert (report.findings, len(report.notices)) == ((), 3)


@pytest.mark.parametrize(
    ("formula", "reason"),
    [
        (r"\def\a{\a} \a = 1", "the macro \\a does not end"),
        (r"\def\a#1{\a{#1#1}} \a{x} = 1", "longer than 20,000 characters"),
        ("x + " * 6000 + "1 = 2", "longer than 20,000 characters"),
        ("1 + " + "(" * 5000 + "x" + ")" * 5000 + " = 2", "nested more than"),
    ],
    ids=["recursive", "doubling", "long", "deep"],
)
def test_a_formula_past_a_limit_does_not_stop_the_file(tmp_path, formula, reason):
    (tmp_path / "a.md").write_text(f"$$ {formula} $$\n\n$${RIGHT}$$")
    first, second = check(tmp_path / "a.md").findings
    assert (first.status, second.status) == ("unknown", "proved")
    assert reason in first.reason


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.md", "평균".encode("cp949"), "name its encoding"),
        ("a.md", "$a$".encode("utf-16-le"), "name its encoding"),
        ("a.ipynb", b"{", "not a Jupyter notebook"),
        ("a.ipynb", b"[" * 5000, "not a Jupyter notebook"),
        ("a.txt", b"", "only files that end in"),
        ("a.tex", b"\n% derive: given x +", "a.tex:2: derive: given"),
        ("a.tex", b"% derive: ignroe", "expected 'derive: given"),
    ],
)
def test_a_bad_file_gets_a_message(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=message):
        check(tmp_path / name)


def test_another_encoding_can_be_named(tmp_path):
    assert found(tmp_path, "a.md", f"평균 ${RIGHT}$", encoding="cp949") == [(1, 13, "proved")]


@pytest.mark.parametrize("seed", range(4))
def test_damaged_notes_give_a_report_or_a_message(tmp_path, seed):
    random = Random(seed)
    for sample in sorted((Path(__file__).parent / "styles").iterdir()):
        pieces = re.findall(r"\\[A-Za-z]+|.", sample.read_text(encoding="utf-8"), re.DOTALL)
        for _ in range(8):
            at = random.randrange(len(pieces))
            pieces[at : at + random.randint(0, 3)] = random.choices(pieces, k=random.randint(0, 2))
        path = tmp_path / sample.name
        path.write_text("".join(pieces), encoding="utf-8")
        try:
            findings = check(path).findings
        except InputError as error:
            assert path.name in str(error)
        else:
            assert all(0 < finding.column <= len(finding.source) + 1 for finding in findings)
