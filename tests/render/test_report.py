import json
import re
import shutil
import sys
from pathlib import Path

import pytest

import derive
from derive import cli
from derive.render.documents import Press

REPORTS = Path(__file__).resolve().parents[2] / "reports"


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Runs the command line in an empty folder, and gives its exit status and both of its outputs."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["derive", *arguments])
        with pytest.raises(SystemExit) as ending:
            cli.main()
        return ending.value.code, *capsys.readouterr()

    return run


def contents(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def comparable(folder):
    """The text sources, without the pictures and the font, whose bytes depend on the versions of libraries."""
    varying = re.compile(r"<svg.*?</svg>|base64,[^\"]*|checksum \w+", re.DOTALL)
    return {
        name: "" if name.startswith("figures/") else varying.sub("", content.decode().replace("\r\n", "\n"))
        for name, content in contents(folder).items()
    }


@pytest.mark.skipif(sys.version_info >= (3, 14), reason="reports/ has what latexify sets, and it stops at Python 3.13")
def test_the_committed_reports_are_fresh_and_can_be_written_over(run, tmp_path):
    shutil.copytree(REPORTS, tmp_path / "reports")
    status, _, progress = run("report", "--json")
    assert status == 0, progress
    assert "[13/13] pitfalls" in progress
    fresh, committed = comparable(tmp_path / "reports"), comparable(REPORTS)
    stale = [name for name in fresh if fresh[name] != committed.get(name)]
    assert not stale, "run `derive report` and commit reports/"


def test_a_topic_gives_a_document_a_fragment_markdown_and_a_web_page(run, tmp_path):
    status, output, _ = run("report", "origin", "--json")
    assert status == 0
    result, written = json.loads(output), contents(tmp_path)
    assert sorted(Path(name).as_posix() for name in result["files"]) == sorted(written)
    assert {f"reports/origin{ending}" for ending in (".tex", "-fragment.tex", ".md", ".html")} <= set(written)
    assert set(result["steps"]["origin"]) == {"proved"}
    assert b"\\documentclass" in written["reports/origin.tex"]
    assert b"\\documentclass" not in written["reports/origin-fragment.tex"]


def test_the_course_settings_and_the_options_reach_the_slides(run, tmp_path):
    (tmp_path / "pyproject.toml").write_text('[tool.derive]\nlang = "ko"\nparameters = "a,b"\n')
    options = ["--parameters", "theta", "--count", "m", "--index", "sup", "--title", "3주차 #1"]
    assert run("report", "line", "--format", "beamer", "--out", "week3", *options)[0] == 0
    slides = (tmp_path / "week3" / "line-ko-slides.tex").read_text(encoding="utf-8")
    for expected in (r"\title{3주차 \#1}", "정규방정식", r"\frac{\partial E}{\partial \theta_1}", r"^{m} x^{(i)}"):
        assert expected in slides


def test_show_works_an_example_and_writes_nothing(run, tmp_path):
    status, output, _ = run("show", "line", "--example", "(1,1),(2,3),(3,4),(4,6),(5,5)")
    assert status == 0
    assert "−2 Σᵢ xᵢ (yᵢ − w xᵢ − b)" in output
    assert "y = 1.1 x + 0.5" in output
    assert not contents(tmp_path)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["report", "origin", "lien"], "there is no topic 'lien'. Did you mean line?"),
        (["show", "lien"], "there is no topic"),
        (["report", "origin", "--format", "docx"], "there is no format 'docx'"),
        (["report", "origin", "--lang", "fr"], "choose from en, ko"),
        (["report", "origin", "--format", "pdf"], "apt install"),
        (["report", "origin", "--out", "reports/origin.md"], "is a file"),
        (["report", "origin"], "origin.md exists and derive did not write it"),
    ],
)
def test_bad_input_gets_one_message_and_changes_nothing(run, tmp_path, monkeypatch, arguments, message):
    monkeypatch.setattr(shutil, "which", lambda program: None)
    (tmp_path / "reports").mkdir()
    (tmp_path / "reports" / "origin.md").write_text("my own notes")
    status, _, errors = run(*arguments)
    assert status == 2
    assert errors.count("error: ") == 1
    assert message in errors
    assert contents(tmp_path) == {"reports/origin.md": b"my own notes"}


def test_ctrl_c_in_the_last_format_leaves_the_earlier_report(run, tmp_path, monkeypatch):
    def interrupted(*arguments):
        raise KeyboardInterrupt

    assert run("report", "inverse-2x2")[0] == 0
    before = contents(tmp_path)
    monkeypatch.setattr(Press, "html", interrupted)
    assert run("report", "inverse-2x2", "--title", "Another")[0] != 0
    assert contents(tmp_path) == before


@pytest.mark.parametrize("lang", ["en", "ko"])
def test_every_topic_can_be_read_in_a_terminal(lang, monkeypatch):
    from rich.cells import cell_len

    monkeypatch.setenv("COLUMNS", "80")
    for name in derive.topics():
        text = repr(derive.topic(name, lang=lang))
        assert [line for line in text.split("\n") if cell_len(line) > 80 or re.search(r"[\\{}$\x00-\x1f]", line)] == []
