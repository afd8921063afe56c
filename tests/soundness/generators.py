"""Random formulas, and rewritings of them: sound ones, and the unsound ones that people are tempted by."""

from fractions import Fraction

import numpy as np

from tests.soundness.formulas import SHAPES

ONE, TWO, N = ("num", 1), ("num", 2), ("sym", "n")
RANGES = [(1, "n")] * 8 + [(0, "n"), (1, "n-1"), (2, "n"), (1, "m"), (1, 3), (1, "n+1")]
FUNCTIONS = ("exp", "log", "sqrt", "abs", "sin", "cos")


def scalar(random, depth, bound=(), functions=False, calculus=False):
    def inner(indices=bound):
        return scalar(random, depth - 1, indices, functions, calculus)

    if depth <= 0:
        if bound and random.random() < 0.7:
            return "at", random.choice("xxy"), random.choice(bound)
        leaves = [("num", random.randint(1, 3)), ("sym", "w"), ("sym", "w"), ("sym", "b"), N, ("bar", "x")]
        return random.choice([*leaves, ("at", "x", "k")])
    kind = random.choice(["add", "sub", "mul", "mul", "div", "pow", "sum", "sum", "sum", "zero", "f", "f", "d"])
    if kind == "sum" and len(bound) < 3:
        index = random.choice("ijl")
        others = [other for other in bound if other != index]
        lower, upper, skip = *random.choice(RANGES), None
        if others and random.random() < 0.3:
            lower, upper, skip = random.choice([(1, "n", others[-1]), (1, others[-1], None)])
        return "sum", index, lower, upper, skip, inner((*bound, index))
    if kind == "pow":
        return "pow", inner(), random.choice((2, 2, 3, -1))
    if kind == "zero" and random.random() < 0.15:
        return "div", inner(), ("sum", "i", 1, "n", None, ("sub", ("at", "x", "i"), ("bar", "x")))
    if kind == "f" and functions:
        return random.choice(FUNCTIONS), inner()
    if kind == "d" and calculus:
        return "d", random.choice([("sym", "w"), ("at", "x", "k")]), scalar(random, depth - 1, bound, functions)
    return kind if kind in ("add", "sub", "div") else "mul", inner(), inner()


def matrix(random, depth, shape):
    rows, cols = shape

    def inner(wanted=shape):
        return matrix(random, depth - 1, wanted)

    leaves = [("mat", name) for name, own in SHAPES.items() if own == shape]
    leaves += [("T", ("mat", name)) for name, own in SHAPES.items() if own == shape[::-1]]
    if depth <= 0 and leaves:
        return ("eye", rows) if rows == cols and random.random() < 0.15 else random.choice(leaves)
    kind = random.choice(["add", "sub", "mul", "mul", "mul", "T", "inverse", "inverse", "scale", "d"])
    if depth > 0 and kind in ("add", "sub"):
        return kind, inner(), inner()
    if depth > 0 and kind == "T":
        return "T", inner(shape[::-1])
    if depth > 0 and kind == "inverse" and rows == cols:
        return "pow", inner(), random.choice((-1, -1, 2))
    if depth > 0 and kind == "scale":
        return "mul", number(random, depth - 1), inner()
    if depth > 1 and kind == "d" and shape in ("p1", "pp"):
        variable = ("mat", "u" if shape == "p1" else "A")
        return "d", variable, ("tr", ("mul", ("T", variable), matrix(random, 1, shape)))
    middle = "p" if depth <= 0 else random.choice("pn" if "1" in shape else "ppn1")
    return "mul", inner(rows + middle), inner(middle + cols)


def number(random, depth):
    kind = random.choice(["tr", "tr", "det", "norm2", "sum", "w"])
    if kind in ("tr", "det"):
        return kind, matrix(random, depth, random.choice(("pp", "pp", "nn")))
    if kind == "norm2":
        return kind, matrix(random, depth, random.choice(("n1", "np")))
    if kind == "sum":
        return "sum", "i", 1, "n", None, ("mul", ("at", "r", "i"), ("at", random.choice("rs"), "i"))
    return "sym", "w"


def shape(formula):
    """None for a number, and ValueError where the shapes do not fit."""
    kind, *args = formula
    if kind in ("mat", "eye"):
        return SHAPES.get(args[0], args[0] * 2)
    a, b, *_ = [shape(arg) for arg in args if isinstance(arg, tuple)] + [None, None]
    square = a and a[0] == a[1]
    if kind == "mul" and (not a or not b or a[1] == b[0]):
        return a[0] + b[1] if a and b else a or b
    if kind == "d" or (kind == "T" and a):
        return a or b if kind == "d" else a[::-1]
    if (kind in ("tr", "det") and square) or (kind == "norm2" and a) or not (a or b or kind in ("tr", "det", "T")):
        return None
    if (kind in ("add", "sub") and a == b) or (kind == "pow" and square):
        return a
    raise ValueError(formula)


def free_indices(formula):
    kind, *args = formula
    if kind == "sum":
        return (free_indices(args[-1]) - {args[0]}) | ({args[2], args[3]} & set("ijl"))
    found = {args[1]} & set("ijl") if kind == "at" else set()
    return found.union(*[free_indices(arg) for arg in args if isinstance(arg, tuple)])


def renamed(formula, old, new):
    """Careless on purpose: it lets the new index be captured."""
    kind, *args = formula
    if kind == "sum" and args[0] == old:
        return formula
    return (kind, *[renamed(a, old, new) if isinstance(a, tuple) else new if a == old else a for a in args])


def rewritings(formula, random):
    """Each form is offered without asking whether it is right."""
    match formula:
        case (("add" | "mul" | "sub" | "div") as kind, a, b):
            yield kind, b, a
    match formula:
        case ("mul", a, (("add" | "sub") as kind, b, c)):
            yield kind, ("mul", a, b), ("mul", a, c)
        case ("mul", (("add" | "sub") as kind, a, b), c):
            yield kind, ("mul", a, c), ("mul", b, c)
        case ("mul", ("mul", a, b), c):
            yield "mul", a, ("mul", b, c)
        case ("div", a, b):
            yield "mul", a, ("pow", b, -1)
            yield "div", ("mul", a, b), ("pow", b, 2)
        case ("pow", (("add" | "mul") as kind, a, b), power):
            yield kind, ("pow", b, power), ("pow", a, power)
            yield kind, ("pow", a, power), ("pow", b, power)
        case ("pow", a, 2):
            yield "mul", a, a
        case ("bar", name):
            yield "div", ("sum", "j", 1, "n", None, ("at", name, "j")), N
        case ("T", (("add" | "sub" | "mul") as kind, a, b)):
            yield kind, ("T", b), ("T", a)
            yield kind, ("T", a), ("T", b)
        case ("T", ("pow", a, power)):
            yield "pow", ("T", a), power
        case ("T", a):
            yield a
        case (("tr" | "det" | "log" | "exp" | "sqrt" | "abs" | "sin") as name, (("add" | "mul") as kind, a, b)):
            yield random.choice(("add", "mul")), (name, a), (name, b)
            yield name, (kind, b, a)
        case ("norm2", a):
            yield "tr", ("mul", a, ("T", a))
        case ("sqrt", ("pow", a, 2)):
            yield random.choice((a, ("abs", a)))
        case ("abs", a):
            yield random.choice((a, ("sqrt", ("pow", a, 2))))
        case ("d", x, (("add" | "sub" | "mul" | "div") as kind, a, b)):
            yield kind, ("d", x, a), ("d", x, b)
            yield "add", ("mul", ("d", x, a), b), ("mul", a, ("d", x, b))
        case ("d", x, ("sum", *limits, body)):
            yield "sum", *limits, ("d", x, body)
        case ("d", x, ("pow", a, power)):
            yield "mul", ("mul", ("sub", ("num", power + 1), ONE), ("pow", a, power - 1 or 1)), ("d", x, a)
        case ("d", _, ("tr", ("mul", _, other))):
            yield random.choice((other, ("mul", TWO, other)))
        case ("sum", index, lower, upper, skip, body):
            yield from _sum_rewritings(index, lower, upper, skip, body, random)
    size = shape(formula)
    if size is None:
        other = scalar(random, 1)
        yield random.choice([("div", ("mul", formula, other), other), ("sub", ("add", formula, other), other)])
        yield random.choice([("log", ("exp", formula)), ("add", formula, ONE), ("mul", ONE, formula)])
    elif size[0] != "1":
        other = matrix(random, 1, size[0] * 2)
        yield "mul", ("pow", other, -1), ("mul", random.choice((other, other, ("T", other))), formula)


def _sum_rewritings(index, lower, upper, skip, body, random):
    def over(summand):
        return "sum", index, lower, upper, skip, summand

    new = random.choice([other for other in "ijl" if other not in (upper, skip)])
    yield "sum", new, lower, upper, skip, renamed(body, index, new)
    if "'r'" not in repr(body):  # A declared vector has no entries outside 1…n.
        yield "sum", index, *random.choice(RANGES), None, body
    yield "mul", N, body
    if skip:
        yield "sub", ("sum", index, 1, "n", None, body), renamed(body, index, skip)
    elif upper == "n":
        yield "add", ("sum", index, lower, "n-1", None, body), renamed(body, index, "n")
        yield "add", renamed(body, index, lower), ("sum", index, lower + 1, "n", None, body)
    match body:
        case (("add" | "sub" | "mul" | "div") as kind, a, b):
            yield from [(kind, over(a), over(b)), (kind, a, over(b)), (kind, over(a), b)]
        case ("sum", *limits, inner):
            yield "sum", *limits, over(inner)


def rewritten(formula, random):
    """The formula with one subformula rewritten, keeping its shape and leaving no index unbound."""
    places = [k for k, part in enumerate(formula) if isinstance(part, tuple) and (formula[0], k) != ("d", 1)]
    if places and random.random() < 0.55:
        k = random.choice(places)
        return (*formula[:k], rewritten(formula[k], random), *formula[k + 1 :])
    fitting = [form for form in rewritings(formula, random) if _fits(form, formula)]
    return random.choice(fitting) if fitting else formula


def _fits(form, original):
    try:
        return shape(form) == shape(original) and free_indices(form) <= free_indices(original) and _readable(form)
    except ValueError:
        return False


def _readable(formula):
    """No sum has its own index in its limits."""
    own_limit = formula[0] == "sum" and formula[1] in formula[2:5]
    return not own_limit and all(_readable(part) for part in formula if isinstance(part, tuple))


FAMILIES = {
    "sums": lambda random: scalar(random, random.randint(2, 4)),
    "functions": lambda random: scalar(random, random.randint(2, 3), functions=True),
    "derivatives": lambda random: (
        "d",
        random.choice([("sym", "w"), ("at", "x", "k")]),
        scalar(random, 3, functions=random.random() < 0.3),
    ),
    "matrices": lambda random: matrix(random, random.randint(1, 3), random.choice(("pp", "pp", "np", "p1", "nn"))),
    "traces": lambda random: number(random, 2),
}


def claim(family, random):
    left = right = FAMILIES[family](random)
    for _ in range(random.randint(1, 3)):
        right = rewritten(right, random)
    return left, right


def random_point(random):
    def drawn(positive=random.random() < 0.4):  # noqa: B008
        return Fraction(random.randint(1 if positive else -30, 30), random.choice((7, 11)))

    sizes = {name: Fraction(random.randint(1, 4)) for name in "npm"}
    point = {**sizes, "k": Fraction(random.randint(1, int(sizes["n"]))), "w": drawn(), "b": drawn()}
    point |= {(name, k): drawn() for name in "xy" for k in range(7)}
    for name, size in SHAPES.items():
        rows, cols = (int(sizes.get(letter, 1)) for letter in size)
        point[name] = np.array([[drawn() for _ in range(cols)] for _ in range(rows)], dtype=object)
    point["S"] = point["S"] + point["S"].T
    return point
