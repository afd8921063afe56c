import json
import sys

import pytest

from derive.cli import main


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "scores.csv").write_text("시간,점수\n1,1\n2,3\n3,4\n4,6\n5,5\n", encoding="utf-8")

    def call(*options, file="scores.csv"):
        monkeypatch.setattr(sys, "argv", ["derive", "fit", file, "--y", "점수", *options])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code, *capsys.readouterr()

    return call


def test_text(run):
    status, out, _ = run()
    assert status == 0
    assert "intercept          0.5  0.99498743710662\n시간               1.1               0.3\n" in out


def test_json(run):
    assert list(json.loads(run("--json")[1])["coefficients"].items()) == [("intercept", 0.5), ("시간", 1.1)]
    assert json.loads(run("--json", "--no-intercept")[1])["coefficients"] == {"시간": 68 / 55}


def test_bad_input_is_one_message(run):
    for status, out, err in (run("--x", "age"), run(file="absent.csv"), run("--plot", "fit.bmp")):
        assert (status, out, err.count("\n")) == (2, "", 1)


def test_a_plot_replaces_no_other_file_unasked(run, tmp_path):
    (path := tmp_path / "fit.png").write_text("mine")
    assert (run("--plot", "fit.png")[0], path.read_text()) == (2, "mine")
    status, out, _ = run("--plot", "fit.png", "--force", "--json")
    assert (status, json.loads(out)["rows"], path.read_bytes()[:4]) == (0, 5, b"\x89PNG")


def test_a_worked_example(run, tmp_path):
    assert run("--worked", "fit.md", "--lang", "ko")[0] == 0
    assert "y=1.1x+0.5" in "".join((tmp_path / "fit.md").read_text(encoding="utf-8").replace("&", "").split())
