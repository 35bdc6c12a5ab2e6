"""The options that say what counts as a change."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace

from collbench_report.comparison.verdicts import Thresholds


def add_thresholds(parser: ArgumentParser) -> None:
    default = Thresholds()
    for flag, fraction, meaning in (
        ("--min-effect", default.min_effect, "the smallest change of interest"),
        ("--min-effect-simulated", default.min_effect_simulated, "the same for simulated rows"),
    ):
        text = f"{meaning} (default: {100 * fraction:g})"
        parser.add_argument(flag, type=_percent, default=fraction, metavar="PERCENT", help=text)
    parser.add_argument(
        "--alpha",
        type=_chance,
        default=default.alpha,
        metavar="P",
        help="the accepted chance of a false alarm, over all cases (default: %(default)s)",
    )


def thresholds_of(arguments: Namespace) -> Thresholds:
    return Thresholds(arguments.min_effect, arguments.min_effect_simulated, arguments.alpha)


def _percent(text: str) -> float:
    return _number(text.removesuffix("%"), 0, 1000) / 100


def _chance(text: str) -> float:
    return _number(text, 1e-9, 0.5)


def _number(text: str, minimum: float, maximum: float) -> float:
    try:
        if minimum <= float(text) <= maximum:
            return float(text)
    except ValueError:
        pass
    raise ArgumentTypeError(f"'{text}' is not a number from {minimum:g} to {maximum:g}")
