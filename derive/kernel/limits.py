"""Where the kernel gives up. Limits count work and not time, so that a verdict is the same on every run."""

from derive.errors import InputError, TooLarge

MAX_NODES = 100_000
"""Subterms of a formula once its definitions are put in and its derivatives taken."""
MAX_MONOMIALS = 20_000
MAX_DEGREE = 1_000
MAX_BITS = 200_000
"""Of one exact number."""
ALGEBRA_STEPS = 60_000
EVALUATION_STEPS = 300_000


class Undecidable(InputError):
    """The formula is outside what the kernel can work with; `advice` is a declaration that would help."""

    def __init__(self, reason: str, advice: str = "") -> None:
        super().__init__(reason)
        self.advice = advice


class Budget:
    def __init__(self, steps: int) -> None:
        self.left = steps

    def spend(self, steps: int = 1) -> None:
        self.left -= steps
        if self.left < 0:
            raise TooLarge("the formula takes more work than the kernel allows")
