import re
import tomllib

import pytest

from derive.options import LANGUAGES, TEXTS, Options
from derive.reader import read_formula
from derive.render.particles import PARTICLE
from derive.render.wording import Wording, _flattened, as_plain
from derive.steps import Reference


def own_texts(lang):
    return dict(_flattened(tomllib.loads((TEXTS / f"{lang}.toml").read_text(encoding="utf-8"))))


def placeholders(text):
    return set(re.findall(r"\{(\w+)\}", re.sub(r"\$[^$]+\$", "", text)))


@pytest.mark.parametrize("lang", [lang for lang in LANGUAGES if lang != "en"])
def test_every_language_has_every_text(lang):
    english, other = own_texts("en"), own_texts(lang)
    assert set(english) == set(other)
    assert {key: placeholders(text) for key, text in other.items()} == {
        key: placeholders(text) for key, text in english.items()
    }


def test_no_korean_particle_is_fixed_after_a_value_that_varies():
    fixed = re.compile(r"\{\w+\}(?:[이가을를은는과와로]|으로)(?![가-힣])")
    texts = {key: re.sub(r"\$[^$]+\$", "", PARTICLE.sub("…", text)) for key, text in own_texts("ko").items()}
    assert [key for key, text in texts.items() if fixed.search(text)] == []


@pytest.mark.parametrize(
    ("formula", "particle"),
    [
        ("w", "와"),  # 더블유
        ("n", "과"),  # 엔
        ("x^2", "과"),  # 제곱
        (r"\bar{x}", "와"),  # 바
        (r"\hat{w}", "과"),  # 햇
        (r"\beta_0", "과"),  # 영
        (r"\hat{\beta}_2", "와"),  # 이
        (r"\sum_i x_i", "와"),  # 아이
        (r"\frac{1}{2}", "과"),  # 이분의 일
        (r"\frac{2}{3}", "와"),  # 삼분의 이
        ("20", "과"),  # 이십
        (r"(X^\top X)^{-1}", "와"),  # 인버스
        (r"\lambda", "와"),
        (r"\epsilon", "과"),
    ],
)
def test_a_korean_particle_follows_how_a_formula_is_read(formula, particle):
    assert Wording(Options(lang="ko"))((read_formula(formula).term, "b"))[1] == f"{particle} b"


@pytest.mark.parametrize(
    ("value", "said"),
    [
        ("키", "키와"),
        ("몸무게 (kg)", "몸무게 (kg)와"),
        ("가격", "가격과"),
        ("SSR", "SSR과"),
        ("height", "height과(와)"),
        (13, "13과"),
        (Reference("normal"), "(4)와"),
    ],
)
def test_a_korean_particle_follows_words_and_numbers(value, said):
    assert as_plain(Wording(Options(lang="ko"), {"normal": 4})((value, "b"))) == f"{said} b"


def test_a_users_text_is_never_a_template():
    assert Wording(Options())(("{first} $x$", "a\nb", "c")) == ("{first} $x$, a b and c",)
