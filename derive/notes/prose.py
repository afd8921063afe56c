"""What the words around a formula say: shapes, symmetry, and hints that a line is not meant as an identity.

The hints only ever hold a refutation back. English and Korean are read.
"""

import re

from derive.notes.scanner import Formula

_SIZE = r"\(?\s*(?:[A-Za-z](?:\s*\+\s*1)?|\d+)\s*\)?"
_SHAPE = re.compile(rf"\s*\(?\s*({_SIZE})\s*(?:\\times|×|\\cdot)\s*({_SIZE})\s*\)?\s*")
_ADJECTIVES = r"(?:[\w-]+,? ){0,3}?"
_NAME_THEN_SHAPE = re.compile(
    rf"\s*(?:(?:is|be|denotes?|denote|are|has|,)\s+(?:an? |the |our )?{_ADJECTIVES}(?:of )?"
    r"|[은는이가을를]\s*(?:크기가\s*)?)\s*"
)
_SHAPE_THEN_NAME = re.compile(rf"\s*(?:{_ADJECTIVES}(?:matrix|vector)|[가-힣 ]{{0,12}}(?:행렬|벡터))\s*")
_SYMMETRIC = re.compile(
    rf"\s*(?:(?:(?:is|be)\s+{_ADJECTIVES})?(?:symmetric|diagonal|positive[ -](?:semi-?)?definite)"
    r"|[은는이가][^.$]{0,12}(?:대칭|대각))"
)
_SYMMETRIC_BEFORE = re.compile(
    r"(?<!non-)(?<!skew-)\b(symmetric|diagonal|definite|대칭|대각) ?(\w+ )?(matrix|행렬)?\s*$"
)
_HYPOTHESIS = re.compile(
    r"(?i)\b(if|iff|when(ever)?|unless|suppose|assum\w+|requir\w+|condition|constraint|provided|such that|called|want"
    r"|solve|whether|why)\b|라면|이면|경우|가정|조건|일 때|만족"
)
_RESCALED = re.compile(
    r"(?i)\b(up to|proportional|convenien|ignor|drop|omit|absorb|discard|neglect|throw|irrelevant|get rid"
    r"|does(n't| not) (matter|affect|change)|approximat|taylor|rescal|redefin|simplicity)"
    r"|흡수|편의|무시|생략|상관없|영향을|근사|비례"
)
_REMARKS = re.compile(r"\\(?:text|mbox)\w*\{[^{}]*")
_SPECIAL = re.compile(
    r"(?i)\b(unit |normali[sz]|perpendicular|orthogonal|uncorrelated|small|large|first.order|special|vanish|equally"
    r"|origin\b|(no|without( an| the)?) intercept)|원점|절편[이을] (없|제거|0)|단위|수직|직교|정규화|충분히|무상관"
)
_BINARY = re.compile(
    r"(?i)dummy|binary|indicator|bernoulli|\blabels?\b(?!\{)|\\pm ?1|0 or 1|0, ?1\\\}|더미|이진|가변수"
)
_ZERO = re.compile(r"(?i)(to|equals?) (zero|0)|divid|0\$? ?(으로|이 되)|나누")
_SQUARE = re.compile(
    r"(?i)square (matri|and|,|inv|non)|(is|were|was|be|not) (a )?square|\bn ?= ?[pdm]\b|정방|정사각|orthogonal matri"
)
_CENTRED = re.compile(
    r"(?i)cent(e|r)r?e?d|centring|centering|standardi[sz]|zero[ -]mean|mean (of )?(zero|0)|demean"
    r"|deviations? f|편차로|중심화|표준화"
)
_IS_CENTRED = re.compile(
    r"(?i)cent(er|r)ed|standardi[sz]ed|zero[ -]mean|mean (of )?(zero|0)|중심화[하된한]|표준화|평균이 0"
)
_EXERCISE = re.compile(r"(?i)(find|spot) the (error|mistake)|true or false|(틀린|잘못된) (곳|부분|것)|오류를 찾")
_ORTHONORMAL = re.compile(r"(?i)orthonormal|orthogonal (design|matri|col)|직교 ?행렬|정규 ?직교")


def declaration(first: Formula, second: Formula) -> str:
    """What is said in "$X$ is an $n \\times p$ matrix" or "the $n \\times p$ matrix $X$"."""
    if len(second.gap) > 80:
        return ""
    gap = " ".join(second.gap.replace("*", "").split()) + " "
    for name, shape, between in ((first, second, _NAME_THEN_SHAPE), (second, first, _SHAPE_THEN_NAME)):
        sizes = _SHAPE.fullmatch(shape.excerpt.text)
        if sizes and between.fullmatch(gap):
            rows, cols = (size.strip("() ") for size in sizes.groups())
            return name.excerpt.text + rf" \in \mathbb{{R}}^{{({rows}) \times ({cols})}}".replace("(1)", "1")
    return ""


def is_called_symmetric(formula: Formula) -> bool:
    return bool(_SYMMETRIC.match(formula.after) or _SYMMETRIC_BEFORE.search(formula.gap[-60:]))


def is_hypothesis(formula: Formula) -> bool:
    """Whether the sentence says "if" or "suppose"."""
    opening = re.split(r"[.!?]\s|\$\$|\\\]|\\end\{", formula.before)[-1]
    return bool(_HYPOTHESIS.search(opening + " " + re.split(r"[.!?\n]", formula.after)[0][:20]))


def _sentence_after(formula: Formula) -> str:
    return re.split(r"\n\s*\n|\w\.\s", formula.after.lstrip())[0]


def drops_terms(formula: Formula) -> bool:
    """Whether the author says that a constant is left out, or that the line is approximate."""
    return bool(_RESCALED.search(formula.before + formula.excerpt.text + _sentence_after(formula)))


def is_special_case(formula: Formula) -> bool:
    """Whether the words say that the data or the parameters are of some special kind."""
    words = formula.gap + " ".join(_REMARKS.findall(formula.excerpt.text)) + _sentence_after(formula)
    return is_hypothesis(formula) or has_binary_data(formula) or bool(_SPECIAL.search(formula.before[-150:] + words))


def has_binary_data(formula: Formula) -> bool:
    return bool(_BINARY.search(formula.before + formula.after))


def says_centred(formula: Formula) -> bool:
    return bool(_IS_CENTRED.search(formula.before + _sentence_after(formula)))


def asks_for_the_mistake(formula: Formula) -> bool:
    return bool(_EXERCISE.search(formula.gap))


def sets_to_zero(formula: Formula) -> bool:
    return bool(_ZERO.search(formula.gap[-120:] + formula.excerpt.text))


def speaks_of_square(formula: Formula) -> bool:
    return bool(_SQUARE.search(formula.before + formula.after))


def habits(formula: Formula) -> set[str]:
    """Whether the words since the last formula mention data that is "centred", or columns that are "orthonormal"."""
    words = formula.gap + (formula.after if formula.display else "")
    return {habit for habit, cue in (("centred", _CENTRED), ("orthonormal", _ORTHONORMAL)) if cue.search(words)}
