"""Why a time can lie under the lower bound."""

from collections.abc import Sequence

from collbench_report.analysis.cells import Cell

_CAUSES = {
    "lab": "an idle link of the lab passes 16 KiB at once, and the bound allows for no burst",
    "throttled": "the throttle and the bound rest on costs that were measured once, and vary",
    "simulated": "the simulator charges a long message less overhead than the bound does",
    "predicted": "the model lets an idle link pass a burst, and the bound does not",
}
_OTHER_CAUSE = "the bound is from calibrated speeds, which may have read low or since risen"
_BARRIER_CAUSE = "after a barrier each rank is timed from its own start, and some start early"


def why_under_the_bound(cells: Sequence[Cell]) -> str:
    """A sentence, or nothing if no time does."""
    for cell in cells:
        if cell.bound_us and cell.timings[0].time_us.value < cell.bound_us:
            cause = _CAUSES.get(cell.case.source, _OTHER_CAUSE)
            if cell.case.start == "barrier":
                cause = _BARRIER_CAUSE
            return f"A time lies under the bound because {cause}."
    return ""
