import pytest

from derive.errors import InputError
from derive.options import Options


@pytest.mark.parametrize(
    ("written", "slope", "intercept"),
    [
        ("w,b", "w", "b"),
        ("(a, b)", "a", "b"),
        ("w0,w1", "w_1", "w_0"),
        ("w1,w0", "w_1", "w_0"),
        (r"\beta_0,\beta_{1}", r"\beta_1", r"\beta_0"),
        ("θ₀, θ₁", r"\theta_1", r"\theta_0"),
        ("theta", r"\theta_1", r"\theta_0"),
        ("alpha,beta", r"\beta", r"\alpha"),
        (["m", "c"], "m", "c"),
    ],
)
def test_parameters_as_people_type_them(written, slope, intercept):
    options = Options().overridden(parameters=written)
    assert (options.slope, options.intercept) == (slope, intercept)


@pytest.mark.parametrize(
    ("choices", "message"),
    [
        ({"lang": "fr"}, "lang cannot be 'fr': choose from en, ko"),
        ({"colour": "red"}, "there is no option 'colour'"),
        ({"bold": "yes"}, "true or false"),
        ({"parameters": "w,w"}, "two names"),
        ({"parameters": "x,b"}, "other than x"),
        ({"parameters": "a,b,c"}, "two names"),
        ({"parameters": r"\input,b"}, "two names"),
        ({"parameters": "m,c", "count": "m"}, "other than x, y, i, m"),
    ],
)
def test_a_bad_choice_is_named(choices, message):
    with pytest.raises(InputError, match=message):
        Options().overridden(**choices)


def test_arguments_override_the_settings_of_the_course(tmp_path, monkeypatch):
    (tmp_path / "pyproject.toml").write_text('\ufeff[tool.derive]\nlang = "ko"\nbold = true\n', encoding="utf-8")
    (tmp_path / "week1").mkdir()
    monkeypatch.chdir(tmp_path / "week1")
    assert Options.load(bold=False, depth=None) == Options(lang="ko")


@pytest.mark.parametrize("settings", ['[tool.derive]\nlanguage = "ko"', "[tool.derive]\nlang = ko", "tool.derive = 1"])
def test_bad_settings_name_their_file(tmp_path, monkeypatch, settings):
    (tmp_path / "pyproject.toml").write_text(settings)
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match=r"pyproject\.toml: "):
        Options.load()
