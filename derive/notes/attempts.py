"""Puts one link of a chain to the kernel, in each setting that the document allows, the plainest first."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product

from derive.errors import InputError
from derive.kernel import Status, Verdict, judge
from derive.notes.knowledge import Knowledge, Statement, defined_name
from derive.notes.scanner import Formula
from derive.notes.sides import CONSTANTS, Side, names_in
from derive.notes.sources import Place
from derive.reader.setting import read
from derive.reader.statements import Line
from derive.reader.syntax import Node, Reading, Unreadable, branch
from derive.reader.usage import has_index_letter
from derive.terms import NOUGHT, Context, Misfit, Relation

_SIZES = frozenset("pdq")
MAX_FORMS = 12
SINGLE_PREMISES = 2
JOINT_PREMISES = 3


@dataclass(frozen=True)
class Link:
    """`first` is the first sign of a chain. `zeroed` says that the chain has a side that is 0, `doubtful` that the
    left side may be another, and `left_is_sound` that the link before this one holds."""

    left: Side
    sign: str
    right: Side
    formula: Formula
    place: Place
    first: bool
    zeroed: bool
    doubtful: bool
    left_is_sound: bool

    @property
    def role(self) -> str:
        return "arithmetic" if self.left.is_numeric and self.right.is_numeric else "equation" if self.first else "step"

    @property
    def is_step(self) -> bool:
        """Whether its place or its form says that it is meant as an identity."""
        return not self.first or self.has_derivative

    @cached_property
    def can_be_wrong(self) -> bool:
        """Not if it may be rounded, is about random variables, or may belong to another chain."""
        numbers = [part.text for side in (self.left, self.right) for part in side.node.walk() if part.kind == "num"]
        rounded = any(not text.isdigit() and text not in ("0.5", ".5") for text in numbers)
        return self.sign == "=" and not (self.doubtful or rounded or self.left.is_random or self.right.is_random)

    @cached_property
    def names(self) -> frozenset[str]:
        return frozenset(self.left.names.keys() | self.right.names.keys())

    @cached_property
    def variables(self) -> frozenset[str]:
        parts = [part for side in (self.left, self.right) if "derivative" in side.kinds for part in side.node.walk()]
        return frozenset(name for part in parts if part.kind == "derivative" for name in names_in(part.args[1]))

    @property
    def has_derivative(self) -> bool:
        return "derivative" in self.left.kinds | self.right.kinds


@dataclass(frozen=True)
class Setting:
    definitions: tuple[Statement, ...] = ()
    premises: tuple[Statement, ...] = ()

    @property
    def names(self) -> set[str]:
        return {name for statement in (*self.definitions, *self.premises) for name in statement.names}


@dataclass(frozen=True)
class Attempt:
    setting: Setting
    claim: Relation
    context: Context
    note: str = ""
    """What is unusual about the reading."""

    @cached_property
    def definitions_fit(self) -> bool:
        try:
            return all(definition.body.shape == definition.head.shape for definition in self.context.definitions)
        except Misfit:
            return False

    @cached_property
    def fits(self) -> bool:
        try:
            shapes = {side.shape for side in (self.claim.left, self.claim.right) if side != NOUGHT}
        except Misfit:
            return False
        return len(shapes) < 2 and self.definitions_fit

    @cached_property
    def quick(self) -> Verdict:
        return judge(self.claim, self.context, search=False)

    @cached_property
    def thorough(self) -> Verdict:
        return self.quick if self.quick.status is not Status.UNKNOWN else judge(self.claim, self.context)


class Attempts:
    def __init__(self, link: Link, knowledge: Knowledge) -> None:
        self.link, self.knowledge = link, knowledge
        self.problem = ""
        """Why the link could not be read, if it could not."""
        self._made: dict[tuple[object, ...], Attempt | None] = {}

    @cached_property
    def by_definitions(self) -> list[Setting]:
        link, known = self.link, self.knowledge
        numeric = link.left.is_numeric or link.right.is_numeric
        if link.has_derivative:
            # What depends on the variable must be put in, and the variable itself must not.
            kept = link.variables | {"y", "Y"}
            choices = [known.closure(link.names, kept | known.variables | {"X", "x"}), known.closure(link.names, kept)]
        else:
            needed = known.unfolding(link.left.names, link.right.names)
            choices = [*([needed, []] if link.first else [[], needed]), known.closure(link.names)]
            choices += [known.closure(link.names, values=True)] if numeric else []
        settings = {frozenset(choice): Setting(tuple(choice)) for choice in reversed(choices)}
        return [settings[key] for key in dict.fromkeys(map(frozenset, choices))]

    @cached_property
    def by_other_definitions(self) -> list[Setting]:
        """With one name as it was defined earlier, or as it is defined next."""
        found = []
        base = next((setting.definitions for setting in self.by_definitions if setting.definitions), ())
        for current in base[:3]:
            name = defined_name(current.node.args[0])
            for other in self.knowledge.versions(name)[1:3] if name not in ("y", "Y") else ():
                kept = {defined_name(each.node.args[0]) for each in base} | self.knowledge.variables | {"y", "Y"}
                further = self.knowledge.closure(other.needs, kept | self.link.names)
                found.append(Setting((*[other if each is current else each for each in base], *further)))
        return found

    @cached_property
    def by_premises(self) -> list[Setting]:
        link, known = self.link, self.knowledge
        reach = (link.names | self.by_definitions[-1].names) - CONSTANTS
        related = [each for each in known.related(reach) if link.first or not each.implied]
        if link.has_derivative:
            solutions = [
                found.as_fact
                for name in sorted(known.variables & reach)
                if (found := known.definition(name, ())) and found.needs
            ]
            joint = (*solutions, *[each for each in related if not each.implied and each.names - CONSTANTS <= reach])
            return [Setting(self.by_definitions[0].definitions, joint[:JOINT_PREMISES])] if joint else []
        # A premise with a name that the line lacks is of use only beside another, to eliminate that name.
        own = link.names - CONSTANTS
        within = [
            each for each in related if each.names - CONSTANTS <= reach or own <= each.names & known.definitions.keys()
        ]
        closest = sorted(within, key=lambda each: len((each.names - CONSTANTS) ^ own))[:SINGLE_PREMISES]
        system = [each for each in related if all(map(known.is_parameter, each.names - CONSTANTS - reach))]
        found = []
        for premises in (*[[each] for each in closest], system[:2], system[:JOINT_PREMISES]):
            names = {name for premise in premises for name in premise.names}
            if any(premise.has_derivative for premise in premises):
                definitions = known.closure(names | link.names, known.variables | {"y", "Y"})
            else:
                definitions = known.unfolding(link.names, names, keep={"y", "Y"})
            found.append(Setting(tuple(definitions), tuple(premises)))
        return list({(frozenset(s.definitions), frozenset(s.premises)): s for s in found if s.premises}.values())

    def could_hold(self, setting: Setting) -> bool:
        """A name that occurs once, and that the setting says nothing of, cannot cancel."""
        if self.link.has_derivative or self.link.sign != "=":
            return True
        names = self.link.left.names + self.link.right.names
        standing = self.knowledge.background(set(names), shapes=False)
        spoken_of = setting.names.union(CONSTANTS, _SIZES, *[fact.names for fact in standing])
        # β₀ may be an entry of β, and x_i a row of X.
        letters = Counter(name.partition("_")[0].lower() for name in names.elements())
        return all(name in spoken_of or letters[name.partition("_")[0].lower()] > 1 for name in names)

    def attempt(
        self,
        setting: Setting,
        forms: tuple[Node, Node] | None = None,
        layout: str = "gradient",
        shapes: bool = True,
        extra: Sequence[Line] = (),
    ) -> Attempt | None:
        key = (setting, forms, layout, shapes, *extra)
        if key not in self._made:
            self._made[key] = self._read(setting, forms, layout, shapes, extra)
        return self._made[key]

    def _read(
        self, setting: Setting, forms: tuple[Node, Node] | None, layout: str, shapes: bool, extra: Sequence[Line]
    ) -> Attempt | None:
        link, known = self.link, self.knowledge
        names = setting.names | link.names
        given = [
            each.for_reader for each in (*known.background(names, shapes), *setting.definitions, *setting.premises)
        ]
        functions = {
            defined_name(each.node.args[0]) for each in setting.definitions if each.node.args[0].kind == "call"
        }
        oblong = known.designs & names & {"X", r"\Phi"} if shapes else set()
        reading = Reading(layout=layout, values=frozenset((known.values & names) - functions), oblong=frozenset(oblong))  # type: ignore[arg-type]
        claim = Line(
            branch(
                "chain", 0, *(forms or (link.left.node, link.right.node)), text="=" if link.sign in "≈≔≕" else link.sign
            ),
            "claim",
        )
        while True:
            try:
                found = read([claim], [*given, *extra], reading=reading)
                break
            except InputError as error:
                culprit = error.source if isinstance(error, Unreadable) else ""
                if not any(line.source == culprit for line in given):
                    self.problem = error.problem if isinstance(error, Unreadable) else str(error)
                    return None
                given = [line for line in given if line.source != culprit]
        relations = found.subjects[0]
        assert isinstance(relations, tuple)
        note = "in another reading" if forms else "with gradients as rows" if layout != "gradient" else ""
        return Attempt(setting, relations[0], found.context, note)

    def readings(self, setting: Setting) -> Iterator[Attempt]:
        """The link as it could also be meant."""
        forms = list(product(self.link.left.forms, self.link.right.forms))[1:MAX_FORMS]
        first = self.attempt(setting)
        if (
            first
            and not first.fits
            and (rows := (_as_rows(self.link.left.node), _as_rows(self.link.right.node)))
            != (self.link.left.node, self.link.right.node)
        ):
            forms.append(rows)
        for each in forms:
            if found := self.attempt(setting, each):
                yield found
        if (
            self.link.has_derivative
            and first
            and any(symbol.shape.rows.letters for symbol in first.claim.left.free | first.claim.right.free)
        ):
            for layout in ("rows", "jacobian"):
                if (found := self.attempt(setting, layout=layout)) and found.claim != first.claim:
                    yield found

    def proof(self, settings: Sequence[Setting], other_readings: bool = False) -> Attempt | None:
        for setting in filter(self.could_hold, settings):
            first = self.attempt(setting)
            for attempt in self.readings(setting) if other_readings else [first] if first else []:
                if attempt.fits and attempt.quick:
                    return attempt
        return None

    def loose_proof(self) -> Attempt | None:
        """A proof that sets the document's shapes aside, where they do not fit: letters are used again."""
        for setting in filter(self.could_hold, self.by_definitions + self.by_premises[:1]):
            first = self.attempt(setting)
            if (
                first
                and not first.fits
                and (loose := self.attempt(setting, shapes=False))
                and loose.fits
                and loose.quick
            ):
                return replace(loose, note="with the shapes that fit")
        return None


def _as_rows(node: Node) -> Node:
    """With each x_i as a row, as in x_i β."""
    if node.kind in ("transpose", "prime") and node.args[0].text in ("x", "X") and has_index_letter(node.args[0]):
        return node.args[0]
    if node.text in ("x", "X") and has_index_letter(node) and len(node.sub + node.sup.strip("()")) == 1:
        return branch("transpose", node.at, node, text="⊤")
    return node.having(*map(_as_rows, node.args)) if node.args else node
