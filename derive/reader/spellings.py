"""The many ways to type one thing, as tables. `tokens` applies them."""

from derive.terms import ELEMENTARY, OF_MATRICES
from derive.terms.names import GREEK


def _table(rows: dict[str, str]) -> dict[str, str]:
    return {spelling: meaning for meaning, spellings in rows.items() for spelling in spellings.split()}


SIGNS = _table(
    {
        "=": r"= == ＝ \equiv ≡",
        "≔": r":= ≔ ≜ ≝ \coloneqq \coloneq \triangleq \defeq",
        "≕": r"=: \eqqcolon",
        "≈": r"\approx ≈ \simeq \fallingdotseq ≒ \doteq",
        "≠": r"\ne \neq != ≠ \not=",
        ">": r"> \gt",
        "<": r"< \lt",
        "≥": r">= \ge \geq \geqslant \geqq ≥",
        "≤": r"<= \le \leq \leqslant \leqq ≤",
        "≻": r"\succ ≻",
        "⪰": r"\succeq \succcurlyeq ⪰ ≽",
        "≺": r"\prec ≺",
        "⪯": r"\preceq \preccurlyeq ⪯",
    }
)
RELATIONS = frozenset(SIGNS.values())
OPERATORS = SIGNS | _table(
    {
        "+": "+",
        "-": "- − –",
        "*": r"* ∗ \ast \star",
        "×": r"\times × @",
        "·": r"\cdot · ⋅ \bullet \cdotp ∙",
        "⊙": r"\odot ⊙ \circ ∘",
        "/": r"/ ÷ \div",
        "'": r"' ′ ’ \prime",
        "⊤": r"\top \intercal ⊤ ⊺",
        "†": r"\dagger †",
        "(": r"( \lparen",
        ")": r") \rparen",
        "[": r"[ \lbrack",
        "]": r"] \rbrack",
        "\\{": r"\{ \lbrace",
        "\\}": r"\} \rbrace",
        "|": r"| \vert \mid ∣",
        "‖": r"\| \Vert \parallel ‖ ∥",
        "⟨": r"\langle ⟨",
        "⟩": r"\rangle ⟩",
        "left|": r"\lvert",
        "right|": r"\rvert",
        "left‖": r"\lVert",
        "right‖": r"\rVert",
        "∑": r"\sum ∑",
        "∂": r"\partial ∂",
        "∇": r"\nabla ∇ \triangledown \bigtriangledown",
        "√": r"\sqrt √",
        "∈": r"\in ∈",
        "→": r"\to \rightarrow \longrightarrow \mapsto → ->",
        ":": r": \colon",
        "…": r"\dots \ldots \cdots \vdots \ddots \dotsc \dotsb ... … ⋯ ⋮",
        "∀": r"\forall ∀",
        "∞": r"\infty ∞",
        "frac": r"\frac \dfrac \tfrac \cfrac \nicefrac \sfrac",
        "over": r"\over",
        "bar": r"\bar \overline \widebar",
        "hat": r"\hat \widehat",
        "tilde": r"\tilde \widetilde",
        "check": r"\check",
        "dot": r"\dot",
        "\\\\": r"\\ \cr \newline",
        **{sign: sign for sign in ("^", "_", "{", "}", ",", ";", "&", "**", ".")},
    }
)
FUNCTIONS = {name: name for name in (*ELEMENTARY, *OF_MATRICES)} | _table(
    {"log": "ln", "tr": "Tr trace Trace", "arctan": "atan", "diag": "Diag", "det": "Det", "inv": "inv"}
)
BOLD = _table(
    {"mathbf": r"\mathbf \bf \textbf \symbf", "boldsymbol": r"\boldsymbol \bm \pmb \bold \mathbold", "vec": r"\vec"}
) | {r"\overrightarrow": "vec", r"\underline": "mathbf", r"\mathbb": "mathbb", r"\mathds": "mathbb", r"\Bbb": "mathbb"}
UPRIGHT = frozenset(
    r"\mathrm \text \textrm \operatorname \mathit \textit \mathsf \textsf \mathtt \texttt \mbox \textnormal".split()  # noqa: SIM905
)
SPACES = _table(
    {"thin": r"\, \; \: \> ~ \thinspace \medspace \thickspace \enspace \space", "wide": r"\quad \qquad"}
) | {"\\ ": "thin"}
INVISIBLE = _table(
    {
        "alone": r"""\! \displaystyle \textstyle \scriptstyle \limits \nolimits \nonumber \notag \large \Large \LARGE
            \huge \Huge \small \normalsize \footnotesize \boxed \mathop \mathord \mathrel \mathbin \cancel \rm \it
            \allowbreak \hline \qedhere \ensuremath \negthinspace \substack \smash \displaybreak""",
        "with its argument": r"\label \tag \color \textcolor \phantom \vphantom \hphantom \hspace \vspace",
    }
)
SIZED = _table(
    {
        "left": r"\left \bigl \Bigl \biggl \Biggl \mleft",
        "right": r"\right \bigr \Bigr \biggr \Biggr \mright",
        "": r"\big \Big \bigg \Bigg \middle",
    }
)
MATRICES = frozenset(
    ("matrix", "bmatrix", "pmatrix", "Bmatrix", "vmatrix", "smallmatrix", "bsmallmatrix", "psmallmatrix", "array")
)
LAYOUTS = frozenset(("aligned", "align", "split", "equation", "gathered", "gather", "multline", "multlined"))

LETTERS = {f"\\{name}": f"\\{name}" for name in GREEK} | {char: f"\\{name}" for name, char in GREEK.items()}
LETTERS |= {"µ": r"\mu", r"\varrho": r"\rho"}
# Typed plainly, nu and xi are more often n·u and x·i.
WORDS = {name: f"\\{name}" for name in GREEK if name not in ("nu", "xi", "ell")} | {"lam": r"\lambda"}
ACRONYMS = _table(
    {"name": "SS SSE SSR SST SSTO SSM RSS TSS ESS MSS MSE MSR MAE RMSE SSD SXX SXY SYY NLL Var Cov OLS WLS GLS MLE MAP"}
)
CALLS = ("sum", "mean", "norm")
"""Words that are read before a bracket, as in a shell."""
PHYSICS = {r"\norm": "closed", r"\pdv": "dv", r"\dv": "dv"}
UNSUPPORTED = _table({"word": "mean sum prod var cov std max min norm dot sign sgn lim mod cot sec csc asin acos pow"})
SUPERSCRIPTS = dict(zip("⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁺⁽⁾ⁱⁿᵀ", "0123456789-+()inT", strict=True))
SUBSCRIPTS = dict(zip("₀₁₂₃₄₅₆₇₈₉₊₋ᵢⱼₖₙₘₜₓₚ", "0123456789+-ijknmtxp", strict=True))
COMBINING = {"\u0304": "bar", "\u0305": "bar", "\u0302": "hat", "\u0303": "tilde"}
