"""Breaks the kernel on purpose, one place at a time, and lists the breaks that the tests do not notice.

`python -m tests.soundness.mutants [MODULE...]` works on a copy of the checkout and takes a few seconds a break.
A break drops a guard, a sign or a transpose, or turns a sum into a difference.
"""

import ast
import copy
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

PROVING = "calculus unfolding conditions signs ratios functions words blocks summation algebra proof judgement"
DROPPED_CALLS = {"neg", "transpose", "Transpose", "flip", "reversed", "abs", "inverse"}
TESTS = ["tests/kernel"]


def breaks(node):
    """What may stand in the node's place."""
    match node:
        case ast.BoolOp(ast.And(), values):
            yield from (
                ast.BoolOp(ast.And(), [ast.Constant(True), *values[:k], *values[k + 1 :]]) for k in range(len(values))
            )
        case ast.If(_, [ast.Return(ast.Constant(None | False))], []):
            yield ast.Pass()
        case ast.UnaryOp(ast.USub(), operand) if not isinstance(operand, ast.Constant):
            yield operand
        case ast.BinOp(left, ast.Sub(), right):
            yield ast.BinOp(left, ast.Add(), right)
        case ast.Call(ast.Name(name) | ast.Attribute(_, name), [argument]) if name in DROPPED_CALLS:
            yield argument
        case ast.Call(ast.Name("sub") | ast.Attribute(_, "sub"), arguments):
            yield ast.Call(ast.Attribute(ast.Name("t"), "add"), arguments, [])


def mutants(source):
    tree = ast.parse(source)
    for place, node in enumerate(ast.walk(tree)):
        for broken in breaks(node):
            changed = copy.deepcopy(tree)
            target = list(ast.walk(changed))[place]
            target.__class__, target.__dict__ = type(broken), dict(vars(broken))
            change = f"{node.lineno}: {ast.unparse(node)!r} -> {ast.unparse(broken)!r}"
            yield change, ast.unparse(changed)


def noticed(folder):
    command = [sys.executable, "-B", "-m", "pytest", "-xq", "--tb=no", "--assert=plain", *TESTS]
    try:
        return subprocess.run(command, cwd=folder, capture_output=True, timeout=120, check=False).returncode != 0
    except subprocess.TimeoutExpired:
        return True


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        shutil.copytree(Path(__file__).parents[2], folder, dirs_exist_ok=True, ignore=shutil.ignore_patterns(".*"))
        if noticed(folder):
            sys.exit("the tests fail before anything is broken")
        outcomes = []
        for module in sys.argv[1:] or PROVING.split():
            path = Path(folder, "derive", "kernel", f"{module}.py")
            original = path.read_text(encoding="utf-8")
            for change, source in mutants(original):
                path.write_text(source, encoding="utf-8")
                outcomes.append(noticed(folder))
                if not outcomes[-1]:
                    print(f"{path.name}:{change}", flush=True)
            path.write_text(original, encoding="utf-8")
        print(f"{sum(outcomes)} of {len(outcomes)} breaks were noticed")
