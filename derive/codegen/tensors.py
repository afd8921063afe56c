"""Array code whose axes have labels, so that broadcasting, transposing and contracting cannot mix them up.

A label is a summation index, or the rows or columns of a matrix. An axis of length 1 has no label and is not there.
"""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from string import ascii_lowercase

from derive.codegen.code import Code, code

ROW, COLUMN = "row", "column"


@dataclass(frozen=True)
class Tensor:
    """A product remembers its `factors`, so that a sum over it need not form it. `is_identity` marks δ_ij."""

    code: Code
    labels: tuple[Hashable, ...] = ()
    factors: tuple["Tensor", ...] = ()
    is_identity: bool = False

    def relabelled(self, changes: Mapping[Hashable, Hashable]) -> "Tensor":
        """Two axes that come to share a label leave their diagonal."""
        labels = tuple(changes.get(label, label) for label in self.labels)
        distinct = tuple(dict.fromkeys(labels))
        if distinct != labels:
            return _einsum([Tensor(self.code, labels)], distinct)
        return Tensor(self.code, labels, tuple(factor.relabelled(changes) for factor in self.factors), self.is_identity)

    def arranged(self, order: Sequence[Hashable]) -> Code:
        """The code with its axes in this order, ready to be broadcast along those that it lacks."""
        present = [label for label in order if label in self.labels]
        permutation = tuple(self.labels.index(label) for label in present)
        result = self.code
        if list(permutation) != sorted(permutation):
            result = code("{}.T" if len(present) == 2 else f"{{}}.transpose{permutation}", result)
        trailing = order[order.index(present[0]) :] if present else ()
        if len(trailing) > len(present):
            result = code(f"{{}}[{', '.join(':' if label in present else 'None' for label in trailing)}]", result)
        return result

    def along(self, template: str, label: Hashable) -> "Tensor":
        """A reduction such as `np.sum`, over one axis."""
        axis = f", axis={self.labels.index(label)}" if len(self.labels) > 1 else ""
        return Tensor(code(f"{template}({{}}{axis})", self.code), _without(self.labels, label))


def entrywise(template: str, *operands: Tensor) -> Tensor:
    widest_first = sorted(operands, key=lambda operand: -len(operand.labels))
    labels = tuple(dict.fromkeys(label for operand in widest_first for label in operand.labels))
    return Tensor(code(template, *[operand.arranged(labels) for operand in operands]), labels)


def product(operands: Sequence[Tensor]) -> Tensor:
    if len(operands) == 1:
        return operands[0]
    whole = entrywise(" * ".join(["{}"] * len(operands)), *operands)
    return Tensor(
        whole.code, whole.labels, tuple(part for operand in operands for part in operand.factors or [operand])
    )


def summed(tensor: Tensor, label: Hashable) -> Tensor:
    """The sum over one axis. What does not vary along it is taken out, and a matrix product is written as one."""
    factors = tensor.factors or (tensor,)
    constant = [factor for factor in factors if label not in factor.labels]
    varying = [factor for factor in factors if label in factor.labels]
    if len(varying) > 1 and any(len(factor.labels) > 1 for factor in varying):
        last = max(reversed(varying), key=lambda factor: (factor.is_identity, len(factor.labels)))
        varying.remove(last)
        return product([*constant, contracted(product(varying), last, label)])
    return product([*constant, (product(varying) if constant else tensor).along("np.sum", label)])


def contracted(left: Tensor, right: Tensor, label: Hashable) -> Tensor:
    """The sum of left · right over an axis that both have."""
    before, after = _without(left.labels, label), _without(right.labels, label)
    if right.is_identity:
        return left.relabelled({label: after[0]})
    if left.is_identity:
        return right.relabelled({label: before[0]})
    if len(before) > 1 or len(after) > 1 or (before and before == after):
        return _einsum([left, right], tuple(dict.fromkeys(before + after)))
    if after and right.labels[0] != label and left.labels[0] == label and after != (COLUMN,):
        left, right, before, after = right, left, after, before  # X @ w rather than w @ X.T
    return Tensor(code("{} @ {}", left.arranged((*before, label)), right.arranged((label, *after))), before + after)


def _einsum(operands: Sequence[Tensor], labels: tuple[Hashable, ...]) -> Tensor:
    letters = dict(
        zip(dict.fromkeys(label for part in operands for label in part.labels), ascii_lowercase, strict=False)
    )
    *given, wanted = ["".join(map(letters.__getitem__, each)) for each in [*[part.labels for part in operands], labels]]
    template = f"np.einsum('{','.join(given)}->{wanted}'{', {}' * len(operands)})"
    return Tensor(code(template, *[operand.code for operand in operands]), labels)


def _without(labels: tuple[Hashable, ...], label: Hashable) -> tuple[Hashable, ...]:
    return tuple(other for other in labels if other != label)
