"""Chooses a Korean particle by the last sound of what it follows, as that is read aloud.

x는 but n은; x²은 (제곱) and x̄는 (바); 1/2은 (이분의 일). Where a foreign word's reading is not clear, both forms stay.
"""

import re
import unicodedata
from enum import Enum

from derive import terms as t

PARTICLE = re.compile(r"이\(가\)|을\(를\)|은\(는\)|과\(와\)|\(으\)로")
"""How texts write a particle that depends on the value before it."""


class Ending(Enum):
    VOWEL = "vowel"
    RIEUL = "ㄹ"
    CONSONANT = "another consonant"


_FINAL_RIEUL = {*"lrLR178", r"\ell"}
_FINAL_CONSONANT = {*"mnMN036'", r"\epsilon", r"\varepsilon", r"\upsilon", r"\Upsilon", r"\hat", r"\dot"}


def particle(written: str, ending: Ending | None) -> str:
    """
    >>> [particle("(으)로", ending_of_text(word)) for word in ("0", "1", "2", "행렬", "곱")]
    ['으로', '로', '로', '로', '으로']
    """
    if ending is None:
        return written
    if written == "(으)로":
        return "으로" if ending is Ending.CONSONANT else "로"
    return written[2] if ending is Ending.VOWEL else written[0]


def ending_of_text(text: str) -> Ending | None:
    """A remark in brackets at the end is not read: 기울기(w)는."""
    spoken = re.sub(r"(?<=\w) ?\([^()]*\)$", "", unicodedata.normalize("NFKC", text))
    words = re.findall(r"[가-힣]|\d[\d.]*\d|\d|[A-Za-z]+|[^\W_]", spoken)
    if not words:
        return None
    word = words[-1]
    if "가" <= word <= "힣":
        final = (ord(word) - ord("가")) % 28
        return Ending.VOWEL if final == 0 else Ending.RIEUL if final == 8 else Ending.CONSONANT
    if word[0].isdigit() or (word.isascii() and (len(word) == 1 or word.isupper())):
        return _ending_of_sign(word[-1])
    if word.endswith(("l", "le")):
        return Ending.RIEUL
    if word.endswith(("m", "n", "ng")):
        return Ending.CONSONANT
    return Ending.VOWEL if word.endswith((*"aiouyrsx", "ce", "se", "ge", "ze")) else None


def ending_of_latex(source: str) -> Ending:
    r"""For a name or a short fixed formula. An accent is read after its letter, and a subscript after both."""
    if re.search(r"\^\{?-1\}?$", source):
        return Ending.VOWEL  # 인버스
    if re.search(r"\^\{?\d+\}?$", source):
        return Ending.CONSONANT  # 제곱
    accented = re.search(r"(\\(?:hat|tilde|bar|dot|check))\{[^{}]*\}$", source)
    signs = re.findall(r"\\[A-Za-z]+|[\w*']", source)
    return _ending_of_sign(accented[1] if accented else signs[-1] if signs else "")


def ending_of_formula(item: t.Term | t.Relation | t.Definition, transpose: str = "top") -> Ending:
    match item:
        case t.Relation(_, _, last) | t.Definition(_, last) | t.Binder(last) if not isinstance(item, t.Mean):
            return ending_of_formula(last, transpose)
        case t.Sym(name):
            return ending_of_latex(name)
        case t.Num(value, text):
            return _ending_of_sign((text or str(value.numerator))[-1])
        case t.Div(top):
            return ending_of_formula(top, transpose)
        case t.Pow(_, exponent):
            return Ending.VOWEL if t.number_in(exponent) == -1 else Ending.CONSONANT
        case t.Transpose():
            return Ending.CONSONANT if transpose == "prime" else Ending.VOWEL
        case t.Entry(base, _, "bare"):
            return ending_of_formula(base, transpose)
        case t.Derivative(body, _, "nabla"):
            return ending_of_formula(body, transpose)
        case t.Ones(size) | t.Identity(size, True):
            return _ending_of_sign(str(size)[-1])
        case t.Zero():
            return Ending.CONSONANT
        case t.Term() if item.parts and not isinstance(item, t.Mean):
            return ending_of_formula(item.parts[-1], transpose)
    return Ending.VOWEL


def _ending_of_sign(sign: str) -> Ending:
    """A number that ends in 0 ends in 영, 십, 백, 천 or 만, which all take the same particles."""
    return Ending.RIEUL if sign in _FINAL_RIEUL else Ending.CONSONANT if sign in _FINAL_CONSONANT else Ending.VOWEL
