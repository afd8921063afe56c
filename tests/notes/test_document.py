import csv
import re
from pathlib import Path
from random import Random

import pytest

from derive.notes import check
from tests.notes.planting import outcome, slips

HERE = Path(__file__).parent
_, *PIECES = re.split(r"(?m)^# (.*):(.*)\n", (HERE / "cases.md").read_text(encoding="utf-8"))
CASES = [pytest.param(PIECES[k + 1].split(), PIECES[k + 2], id=PIECES[k]) for k in range(0, len(PIECES), 3)]


@pytest.mark.parametrize(("statuses", "text"), CASES)
def test_each_relation_gets_its_role_and_status(tmp_path, statuses, text):
    (tmp_path / "notes.md").write_text(text, encoding="utf-8")
    report = check(tmp_path / "notes.md")
    if statuses == ["no", "alarm"]:
        assert not report.refuted, report
    else:
        assert [finding.status for finding in report.findings] == statuses, report.text(verbose=True)


def test_the_planted_mistakes_are_found_with_their_repairs():
    found = {
        (Path(each.file).name, each.line): each.repair.partition(", to get")[0]
        for each in check(HERE / "styles").refuted
    }
    assert found == {
        ("slides.tex", 24): "transpose X",
        ("slides.tex", 33): "write p for n",
        ("chapter.qmd", 21): "the value is 0.5",
        ("ko_blog.md", 26): "change the sign of n x̄²",
        ("lab.ipynb", 39): "multiply the summand by x⁽ⁱ⁾",
    }


@pytest.mark.parametrize("path", sorted((HERE / "correct").iterdir()), ids=lambda path: path.name)
def test_correct_notes_in_other_styles_raise_no_alarm(path):
    report = check(path)
    assert not report.refuted, report
    assert report.counts["proved"] + report.counts["tested"] > report.counts["unknown"]


def test_slips_planted_in_a_correct_chain_are_caught_where_they_are(tmp_path):
    path = tmp_path / "post.md"
    path.write_text(
        (HERE / "correct" / "korean_post.md").read_text(encoding="utf-8").partition("분자는")[0], encoding="utf-8"
    )
    outcomes = [outcome(path, line, text) for _, line, text in slips(path, Random(0))]
    assert "misplaced" not in outcomes
    assert outcomes.count("caught") >= 0.7 * len(outcomes) > 4


def test_the_shared_notes_have_just_their_listed_mistakes(shared):
    folder = shared / "notes"
    with (folder / "mistakes.tsv").open(encoding="utf-8") as table:
        listed = {(folder / row["file"], int(row["line"])) for row in csv.DictReader(table, delimiter="\t")}
    report = check(folder)
    assert {(Path(finding.file), finding.line) for finding in report.refuted} == listed
    steps = [finding.status for finding in report.findings if finding.role == "step"]
    assert steps.count("proved") + steps.count("tested") >= 0.8 * len(steps)
