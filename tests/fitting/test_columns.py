"""Files as people save them: each gives the clean file's fit, or a message that names the place."""

import re
from datetime import date
from fractions import Fraction
from unicodedata import normalize

import pytest
from openpyxl import Workbook

from derive.fitting import fit_file
from derive.fitting.columns import read_columns
from derive.fitting.sheets import open_sheets

CLEAN = "x,y\n0.5,1001\n1,1003\n1.5,1004\n2,1006\n2.5,1005\n"
ROWS = [[0.5, 1001], [1, 1003], [1.5, 1004], [2, 1006], [2.5, 1005]]
LINE = (Fraction(11, 5), Fraction(2001, 2))


@pytest.fixture
def fit(tmp_path):
    def run(text, y="y", x=(), saved_as="utf-8", **options):
        path = tmp_path / "table.csv"
        path.write_bytes(text.encode(saved_as))
        return fit_file(path, y, x, **options)

    return run


@pytest.fixture
def workbook(tmp_path):
    def save(**sheets):
        book = Workbook()
        for name, rows in sheets.items():
            sheet = book.create_sheet(name)
            for row in rows:
                sheet.append(row)
        book.save(path := tmp_path / "table.XLSX")
        return path

    return save


SAME = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "aligned with spaces": CLEAN.replace(",", "   "),
    "savetxt": "# " + CLEAN.replace(",", " "),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "decimal commas and groups": CLEAN.replace(",", ";").replace(".", ",").replace(";1", ";1."),
    "quoted groups": re.sub(r",1(\d+)", r',"1,\1"', CLEAN),
    "groups with thin spaces": CLEAN.replace(",1", ",1\u202f"),
    "byte-order mark": "\ufeff" + CLEAN,
    "Windows": CLEAN.replace("\n", "\r\n"),
    "old Mac": CLEAN.replace("\n", "\r"),
    "capitals and spaces": CLEAN.upper().replace(",", " , "),
    "empty rows": "\n" + CLEAN.replace("\n", "\n,\n\n"),
    "trailing delimiters": CLEAN.replace("\n", ",\n"),
    "titles": "sep=,\nA table of x, y\nresponse,y\n\n" + CLEAN,
    "other spellings": "x,y\n.5,1.001E3\n+1.,１００３\n" + CLEAN.split("1003\n")[1],
}


@pytest.mark.parametrize("text", SAME.values(), ids=SAME)
def test_gives_the_clean_result(fit, text):
    assert fit(text).exact.coefficients == LINE


@pytest.mark.parametrize("encoding", ["utf-8", "cp949", "utf-16"])
def test_korean_headers(fit, encoding):
    result = fit(CLEAN.replace("x,y", "공부 시간,점수"), normalize("NFD", "점수"), saved_as=encoding, encoding=encoding)
    assert (result.exact.names, result.exact.coefficients) == (("공부 시간", "intercept"), LINE)


def test_other_columns_may_hold_anything(fit):
    text = CLEAN.replace("x,y", "x,y,remark").replace("1003", '1003,"two\nlines, quoted"')
    assert fit(text, x=["x"]).exact.coefficients == LINE


def test_letter_case_tells_columns_apart(fit):
    assert fit(CLEAN.replace("x,y", "y,Y"), "Y").exact.coefficients == LINE


def test_what_was_passed_over_is_said(fit):
    assert fit("Title\n" + CLEAN.replace("1003\n", "1003\n\n")).text().splitlines()[0] == (
        "y, fitted to 5 rows under the header in row 2 (1 more is empty)"
    )


@pytest.mark.parametrize(("mark", "slope"), [(",", 1), (".", 1000)])
def test_the_decimal_mark_can_be_named(fit, mark, slope):
    assert fit("x;y\n1;1,000\n2;2,000\n", decimal=mark).exact.coefficients == (slope, 0)


def test_three_decimal_places_are_no_thousands_among_commas(fit):
    assert fit("x,y\n1,1.000\n2,2.000\n").exact.coefficients == (1, 0)


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (CLEAN.replace("1004", ""), {}, "row 4, column 'y' is empty"),
        (CLEAN.replace(",1004", ""), {}, "row 4, column 'y' is empty"),
        ("Title\n\n" + CLEAN.replace("1.5", "n/a"), {}, "row 6, column 'x' has 'n/a', which is not a number$"),
        *(
            (CLEAN.replace("1004", cell), {}, "row 4, column 'y' has")
            for cell in ("NaN", "inf", "1_0", "10²", "5%", "1 2")
        ),
        (CLEAN.replace("1004", '"10\n04"'), {}, "row 4, column 'y' has"),
        (CLEAN.replace("1004", "1e9999"), {}, "row 4, column 'y' has '1e9999'; a number may have"),
        (CLEAN.replace("1004", "1" * 200), {}, "up to 100 characters"),
        (CLEAN.replace("1.5", "1,5"), {}, "row 4 has 3 cells, but the header has 2"),
        (CLEAN.replace("1.5", '"1,5"'), {}, "row 4, column 'x' has '1,5', with a decimal comma"),
        (CLEAN.replace("1004", '"1004'), {}, "row 4 cannot be split"),
        (CLEAN + CLEAN, {}, "row 7, column 'x' has 'x'"),
        ("x y z\n1 2 3\n4 6\n7 8 9\n", {"x": ["x"]}, "row 3, column 'z' is empty"),
        ("x;y\n1;1,000\n2;2,000\n", {}, "row 2, column 'y' has '1,000', which could be 1000 or 1.000"),
        ("x;y\n1;1.000\n2;2.000\n", {}, "--decimal"),
        ("who,x,y\na,1,2\nb,2,3\nc,4,4\n합계,7,9\n", {"x": ["x"]}, "row 5 is labelled '합계'"),
        ("who,x,y\n합계,7,9\na,1,2\nb,2,3\nc,4,4\n", {"x": ["x"]}, "row 2 is labelled '합계'"),
        ("who,x,y\na,1,2\n1반 소계,1,2\n" + "c,4,4\n" * 20, {"x": ["x"]}, "row 3 is labelled '1반 소계'"),
        ("who,x,y\na,1,2\nb,2,3\nTotal (all),3,5\n", {"x": ["x"]}, "row 4 is labelled 'Total"),
        ("who,x,y\na,1,2\nb,3,4\nMean,2,3\nSD,1,1\nMin,1,2\nMax,3,4\n", {"x": ["x"]}, "row 4 is labelled 'Mean'"),
        ("who,x,y\na,1,2\nb,2,3\n", {}, "row 2, column 'who' has 'a'.*--x"),
        (",x,y\n0,1,2\n1,5,3\n", {}, "row 2, column 1 has a value but no name"),
        ("x,x,y\n1,2,3\n", {}, "columns 1 and 2 are both named 'x'"),
        (CLEAN, {"x": ["Y"]}, "'y' is used twice"),
        (CLEAN, {"y": "z"}, "no column 'z'; .* 'x', 'y'"),
        ("y\n1\n2\n", {}, "two or more columns"),
        ("x,y\n", {}, "no data under the header"),
        ("", {}, "no table"),
        ("시간,y\n1,2\n", {"saved_as": "cp949"}, "--encoding cp949"),
        (CLEAN, {"encoding": "klingon"}, "no encoding called"),
        (CLEAN, {"decimal": ";"}, "decimal mark"),
        (CLEAN, {"sheet": "a"}, "--sheet is for workbooks"),
    ],
)
def test_names_the_cause(fit, text, options, message):
    with pytest.raises(ValueError, match=message):
        fit(text, **options)


def test_with_no_names_the_last_column_is_y(tmp_path):
    (path := tmp_path / "table.csv").write_text("Scores, by hour\n" + CLEAN)
    columns = read_columns(open_sheets(path, "utf-8", None), None, (), print)
    assert (columns.names, columns.rows) == (["x", "y"], [3, 4, 5, 6, 7])


def test_a_workbook_gives_the_decimals_that_were_typed(workbook):
    rows = [[None, x / 5, str(y) if y == 1004 else y] for x, y in ROWS]
    path = workbook(notes=[["nothing here"]], data=[[], [None, "Title"], [None, "X", "Y"], *rows])
    assert fit_file(path, "y", decimal=",").exact.coefficients == (11, LINE[1])


def test_a_choice_of_sheets(workbook):
    path = workbook(first=[["x", "y"], [0, 0], [1, 1]], second=[["x", "y"], *ROWS])
    assert fit_file(path, "y", sheet="Second").exact.coefficients == LINE
    with pytest.raises(ValueError, match=r"first, second .* --sheet"):
        fit_file(path, "y")
    with pytest.raises(ValueError, match="no sheet 'third'"):
        fit_file(path, "y", sheet="third")


@pytest.mark.parametrize("row", [[None, 1], [True, 1], [date(2024, 1, 2), 1], ["#DIV/0!", 1], ["#N/A", "#N/A"]])
def test_a_workbook_s_other_cells_are_not_numbers(workbook, row):
    with pytest.raises(ValueError, match="row 5, column 'x'"):
        fit_file(workbook(data=[[], ["x", "y"], *ROWS[:2], row, *ROWS[2:]]), "y")


def test_a_broken_workbook(tmp_path):
    (path := tmp_path / "table.xlsx").write_text(CLEAN)
    with pytest.raises(ValueError, match="cannot be opened as a workbook"):
        fit_file(path, "y")


def test_a_grade_called_average_is_data(fit):
    grades = ["average", "good", "poor", "good", "poor", "good", "average"]
    text = "grade,x,\u200by\n" + "".join(f"{grade},{k},{k * k}\n" for k, grade in enumerate(grades))
    assert fit(text, x=["x"]).exact.points == 7
