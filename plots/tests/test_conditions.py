import pytest

from collbench_report.comparison.conditions import Conditions, difference

ARM = "aarch64: implementer 0x41 part 0xd40; shared memory"


@pytest.mark.parametrize(
    ("kinds", "differ"),
    [
        (["unknown; shared memory", ARM], False),
        (["unknown; TCP; 2 per node", ARM], True),
        (["unknown; shared memory", "Some CPU; shared memory"], True),
        (["unknown; shared memory", ARM, ARM.replace("0xd40", "0xd0c")], True),
    ],
)
def test_an_unknown_cpu_matches_one_without_a_model_name(kinds, differ):
    assert bool(difference([Conditions(node=kind) for kind in kinds], [])) == differ
