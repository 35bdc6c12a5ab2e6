"""Predictions beside the measurements of the same cases."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass

from collbench_report.case import CLUSTER_SETTINGS, varying_fields
from collbench_report.files.results import Row, Timing

# What `run` wrote into its own rows, where the file does not name the model.
OWN_MODEL = "predicted_us"
# `predict` knows a platform, but not always the testbed that it was calibrated on.
_OPTIONAL_FIELDS = ("type", "op", "root", "cluster", *CLUSTER_SETTINGS, "nodes", "memory")
_LOSS_REASON = "a switch queue overflows"


def has_packet_loss(timing: Timing) -> bool:
    """Only the lab counts drops. Elsewhere the predictor's flag is all there is to go by."""
    if timing.switch_drops is None:
        return timing.reason.startswith(_LOSS_REASON)
    return timing.switch_drops > 0


@dataclass(frozen=True)
class Pair:
    model: str
    measured: Timing
    predicted_us: float

    @property
    def error(self) -> float:
        return self.predicted_us / self.measured.time_us.value - 1

    @property
    def lost_packets(self) -> bool:
        return has_packet_loss(self.measured)


@dataclass(frozen=True)
class Joined:
    pairs: list[Pair]
    other_rows: list[Row]  # all but the predicted cases that found a measurement
    warnings: list[str]


def join_predictions(rows: Iterable[Row]) -> Joined:
    distinct = list(dict.fromkeys(rows))
    timings = [row for row in distinct if isinstance(row, Timing) and row.time_us.value > 0]
    pairs: dict[tuple[Timing, str], Pair] = {}
    measured: dict[Hashable, list[Timing]] = defaultdict(list)
    for timing in timings:
        if timing.case.source != "predicted":
            measured[_key(timing)].append(timing)
            if timing.predicted_us and timing.predicted_us > 0:
                model = timing.model or OWN_MODEL
                pairs[timing, model] = Pair(model, timing, timing.predicted_us)

    predictions: dict[tuple[Timing, str], list[Timing]] = defaultdict(list)
    ambiguous = set()
    for row in (timing for timing in timings if timing.case.source == "predicted"):
        matches = _matches(row, measured.get(_key(row), []))
        if varying_fields([t.case for t in matches]) & {"cluster", "speeds", *CLUSTER_SETTINGS}:
            ambiguous.add(row)
            continue
        for timing in matches:
            predictions[timing, row.model or "predict"].append(row)
    joined: set[Row] = set()
    for (timing, model), candidates in predictions.items():
        if len({row.time_us.value for row in candidates}) > 1:
            ambiguous.update(candidates)
        else:
            pairs[timing, model] = Pair(model, timing, candidates[0].time_us.value)
            joined.update(candidates)

    warning = (
        f"{len(ambiguous)} predicted rows were not set against measurements, since the files "
        "hold several platforms for their case. Plot one platform at a time."
    )
    # The unmeasured variants of a joined case go too: the best of the rest is no winner.
    joined_cases = {row.case for row in joined}
    others = [row for row in distinct if row.case not in joined_cases]
    return Joined(list(pairs.values()), others, [warning] if ambiguous else [])


def _key(timing: Timing) -> Hashable:
    case = timing.case
    arrival = case.arrival or "together"
    call = case.collective, case.mode, case.split, case.ranks, case.bytes, case.pattern
    return call, timing.variant, arrival


def _matches(predicted: Timing, candidates: Sequence[Timing]) -> list[Timing]:
    stated = [name for name in _OPTIONAL_FIELDS if getattr(predicted.case, name)]
    fitting = [
        timing
        for timing in candidates
        if all(getattr(timing.case, name) == getattr(predicted.case, name) for name in stated)
    ]
    same = [timing for timing in fitting if timing.case.speeds == predicted.case.speeds]
    if same or predicted.case.speeds:
        return same
    # A platform holds a cluster's speeds without naming them, but never those of --speeds.
    return [timing for timing in fitting if timing.case.source != "throttled"]
