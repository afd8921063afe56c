from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """The folder beside the checkout that holds other people's data and notes."""
    folder = Path(__file__).resolve().parents[2] / "shared"
    if not (folder / "data" / "nist").is_dir():
        pytest.skip("needs third-party samples in ../shared, which are not part of the project")
    return folder
