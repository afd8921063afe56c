from collections import Counter

import pytest

from tests.soundness.audit import audit
from tests.soundness.generators import FAMILIES

CLAIMS = 150


@pytest.mark.parametrize("family", FAMILIES)
def test_no_false_claim_is_proved_and_no_true_one_refuted(family):
    statuses = Counter(audit(family, seed) for seed in range(CLAIMS))
    # A kernel that answered "unknown" to everything would be sound too.
    assert statuses["proved"] > CLAIMS / 3
    assert statuses["refuted"] > CLAIMS / 12
