import json
import subprocess
import sys

import pytest
from click.testing import CliRunner

from derive.cli import application

pytest_plugins = ["pytester"]
PROVED, UNKNOWN = r"$(a+b)^2 = a^2 + 2ab + b^2$", r"$\sum_i x_i^2 = n s^2 + q$"
REFUTED = r"평균: $\sum_i (x_i - \bar x)^2 = \sum_i x_i^2 + n \bar x^2$"


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(text, *options, name="a.md"):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return CliRunner().invoke(application(), ["check", ".", *options])

    return run


@pytest.mark.parametrize(
    ("text", "options", "code"),
    [
        (PROVED, ["--strict"], 0),
        (UNKNOWN, [], 0),
        (UNKNOWN, ["--strict"], 3),
        (REFUTED + UNKNOWN.center(40), ["--strict"], 1),
    ],
)
def test_the_exit_status(run, text, options, code):
    assert run(text, *options).exit_code == code


def test_a_mistake_is_shown_as_a_compiler_would(run):
    assert run(REFUTED).stdout.splitlines() == [
        "a.md:1:30: refuted: the two sides differ",
        f"    {REFUTED}",
        "                                   ^",
        "    read as: Σᵢ (xᵢ − x̄)² = Σᵢ xᵢ² + n x̄²",
        "    counterexample: n = 2, x = (0, 1)",
        "    left side  = 1/2",
        "    right side = 3/2",
        "    fix: change the sign of n x̄², to get Σᵢ xᵢ² − n x̄²",
        "",
        "0 proved, 0 tested, 1 refuted, 0 unknown in 1 file",
    ]


def test_json_lists_each_relation_and_given_settles_one(run):
    findings = json.loads(run(f"{PROVED}\n{UNKNOWN}\n{REFUTED}", "--json").stdout)["findings"]
    assert [(each["file"], each["line"], each["status"]) for each in findings] == [
        ("a.md", 1, "proved"),
        ("a.md", 2, "unknown"),
        ("a.md", 3, "refuted"),
    ]
    assert run(UNKNOWN, "--strict", "--given", r"q := \sum_i x_i^2 - n s^2").exit_code == 0


def test_an_annotation_is_one_line_with_its_text_escaped(run):
    annotation, _ = run(REFUTED, "--format", "github", name="50%,a.md").stdout.splitlines()
    assert annotation.startswith(
        "::error file=50%25%2Ca.md,line=1,col=30,title=derive%3A refuted::the two sides differ%0A"
    )


def test_one_bad_file_does_not_hide_the_others(run, tmp_path):
    (tmp_path / "b.ipynb").write_text("{")
    result = run(REFUTED)
    assert result.exit_code == 2
    assert "a.md:1:30: refuted" in result.output
    assert "b.ipynb: not a Jupyter notebook" in result.output


def test_checking_loads_nothing_heavy_and_the_plugin_not_even_the_checker(tmp_path):
    (tmp_path / "a.md").write_text(REFUTED, encoding="utf-8")
    script = (
        "import sys, derive.pytest_plugin; print('derive.notes' in sys.modules)\n"
        "print(derive.check(sys.argv[1]).ok, {'sympy', 'numpy', 'matplotlib', 'jinja2'} & {*sys.modules})"
    )
    done = subprocess.run([sys.executable, "-c", script, tmp_path], capture_output=True, text=True)
    assert done.stdout.split() == ["False", "False", "set()"]


@pytest.mark.parametrize(
    ("options", "outcomes"),
    [
        ([], {}),
        (["--derive"], {"passed": 2, "failed": 1}),
        (["--derive-strict"], {"passed": 1, "failed": 2}),
        (["-o", "derive_notes=true"], {"passed": 2, "failed": 1}),
    ],
)
def test_the_plugin_collects_notes_only_when_asked(pytester, monkeypatch, options, outcomes):
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    pytester.makefile(".md", proved=PROVED, unknown=UNKNOWN, refuted=REFUTED)
    result = pytester.runpytest_inprocess("-p", "derive.pytest_plugin", *options)
    result.assert_outcomes(**outcomes)
    assert ("refuted.md:1:30: refuted" in result.stdout.str()) == bool(outcomes)
