from functools import cache
from unicodedata import normalize

import pytest

import derive


@pytest.fixture(scope="session")
def topic():
    """`derive.topic`, with each topic derived once."""
    return cache(derive.topic)


@pytest.fixture(scope="session")
def said():
    """The plain text of a section or a block, on one line."""
    return lambda part: normalize("NFC", " ".join(repr(part).split()))
