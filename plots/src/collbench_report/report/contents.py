"""Which figures a set of results calls for."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from collbench_report.analysis import sweeps
from collbench_report.analysis.cells import Cell
from collbench_report.analysis.grouping import grouped
from collbench_report.analysis.predictions import Pair
from collbench_report.case import MODE_FIELDS, file_or_name
from collbench_report.figures import curves, delays, predictions, ranking, winner_map
from collbench_report.figures.canvas import Heading
from collbench_report.figures.link_loads import LoadedCall, draw_link_loads
from collbench_report.figures.palette import Palette, assign_colours
from collbench_report.figures.timeline import draw_timeline
from collbench_report.figures.traffic import draw_traffic
from collbench_report.files.inputs import Inputs
from collbench_report.files.results import Samples
from collbench_report.files.schedules import FIELDS_NOT_IN_TIMELINES, Timeline
from collbench_report.kind import Kind
from collbench_report.report.checks import pair_matrices
from collbench_report.report.efficiency_figures import (
    efficiency_curves,
    leads_with_bandwidth,
    mode_comparisons,
    overlap_bars,
)
from collbench_report.report.finding_tables import by_platform
from collbench_report.report.libraries import library_figures
from collbench_report.report.networks import network_drawings, origin_text
from collbench_report.report.render import Drawing, section_and_heading
from collbench_report.text import counted, format_bytes

_TIMELINES_PER_CELL = 3


def plan_figures(cells: Sequence[Cell], inputs: Inputs) -> list[Drawing]:
    drawings = [*pair_matrices(inputs.checks), *network_drawings(inputs.launches, cells)]
    for of_collective in grouped(cells, lambda cell: cell.case.collective):
        size_sweeps = sweeps.sweeps_along(sweeps.SIZE, of_collective)
        smaller = {cell.case for sweep in size_sweeps for cell in sweep.cells[:-1]}
        largest = {sweep.cells[-1].case for sweep in size_sweeps}
        # Of a size sweep, only the largest size gets figures of its own.
        featured = [cell for cell in of_collective if cell.case not in smaller]
        palette = _palette(of_collective, size_sweeps)
        drawings += library_figures(of_collective)
        drawings += _winner_maps(of_collective, palette)
        drawings += _size_curves(size_sweeps, palette)
        drawings += _other_curves(of_collective, featured, palette)
        for field in sorted(MODE_FIELDS):
            drawings += mode_comparisons(field, of_collective)
        drawings += _delay_comparisons(of_collective)
        for cell in featured:
            drawings += _cell_figures(cell, inputs.samples, in_sweep=cell.case in largest)
    return [*drawings, *_timelines(inputs.timelines, cells), *_traffic(inputs)]


def prediction_figures(pairs: Sequence[Pair]) -> Iterator[Drawing]:
    for group in by_platform(pairs):
        cases = list(dict.fromkeys(pair.measured.case for pair in group))
        # Nearly every run has predictions of its own; several models were given on purpose.
        level = 0 if len({pair.model for pair in group}) > 1 else 2
        draw = partial(predictions.draw_predicted_against_measured, pairs=group)
        yield Drawing(
            "models", Heading.of("predicted against measured", cases, "models"), draw, level
        )
        covered = [pair for pair in group if not pair.lost_packets]
        if len({(pair.model, pair.measured.case.bytes) for pair in covered}) > 1:
            draw = partial(predictions.draw_errors_by_size, pairs=covered)
            yield Drawing(
                "models", Heading.of("error by model and size", cases, "models"), draw, level
            )


def within_limit(drawings: Sequence[Drawing], limit: int) -> list[Drawing]:
    """Kinds of figure take turns, so that no collective or source crowds out the others."""
    taken: Counter[tuple[str, str, int]] = Counter()
    turns = []
    for drawing in drawings:
        kind = (drawing.heading.title, drawing.heading.source, drawing.detail_level)
        turns.append((drawing.detail_level + taken[kind], drawing.detail_level))
        taken[kind] += 1
    by_importance = sorted(range(len(drawings)), key=turns.__getitem__)
    return [drawings[index] for index in sorted(by_importance[:limit])]


def _palette(cells: Sequence[Cell], size_sweeps: Sequence[sweeps.Sweep]) -> Palette:
    groups = [cells, *(sweep.cells for sweep in size_sweeps)]
    highlighted = [variant for group in groups for variant in sweeps.highlighted_variants(group)]
    kinds = sweeps.kinds_of(cells)
    return assign_colours(
        {name: kinds[name] for name in highlighted + sweeps.ranked_variants(cells)}
    )


def _winner_maps(cells: Sequence[Cell], palette: Palette) -> Iterator[Drawing]:
    def key(cell: Cell) -> tuple[object, ...]:
        # A --speeds sweep is `measured` where all speeds are 1. Such a map labels its columns.
        source = cell.case.source.replace("throttled", "measured")
        return source, cell.case.without(("bytes", *winner_map.SPEED_FIELDS))

    has_several_variants = any(len(cell.timings) > 1 for cell in cells)
    for group in grouped(cells if has_several_variants else [], key):
        columns = winner_map.map_columns(group) if len(group) > 1 else []
        for first in range(0, len(columns), winner_map.MAX_COLUMNS):
            shown = [
                c for column in columns[first : first + winner_map.MAX_COLUMNS] for c in column
            ]
            draw = partial(winner_map.draw_winner_map, cells=shown, palette=palette)
            # A single column says little that the page's advice has not.
            level = 0 if len(columns) > 1 else 3
            yield Drawing(*section_and_heading("winner by size and speeds", shown), draw, level)


def _size_curves(size_sweeps: Sequence[sweeps.Sweep], palette: Palette) -> Iterator[Drawing]:
    for sweep in size_sweeps:
        level = 3 if leads_with_bandwidth(sweep) else 0
        draw = partial(curves.draw_times, sweep=sweep, palette=palette)
        yield Drawing(*section_and_heading("time against size", sweep.cells), draw, level)
        yield from _speedups(sweep, palette, detail_level=1)
        yield from efficiency_curves(sweep, palette)


def _other_curves(
    cells: Sequence[Cell], featured: Sequence[Cell], palette: Palette
) -> Iterator[Drawing]:
    featured_cases = {cell.case for cell in featured}
    for axis in (*sweeps.CLUSTER_AXES.values(), sweeps.RANKS, sweeps.ARRIVAL):
        for sweep in sweeps.sweeps_along(axis, cells):
            level = 0 if any(cell.case in featured_cases for cell in sweep.cells) else 4
            from_last = axis is sweeps.ARRIVAL and sweep.cells[0].winner.from_last_us is not None
            function = curves.draw_arrivals if from_last else curves.draw_times
            draw = partial(function, sweep=sweep, palette=palette)
            yield Drawing(
                *section_and_heading(f"time against {axis.title}", sweep.cells), draw, level
            )
            if axis.numeric and level == 0:
                yield from _speedups(sweep, palette, detail_level=2)


def _speedups(sweep: sweeps.Sweep, palette: Palette, detail_level: int) -> Iterator[Drawing]:
    if any(cell.baseline and len(cell.timings) > 1 for cell in sweep.cells):
        natives = (cell.native.variant for cell in sweep.cells if cell.native)
        baseline = next(natives, "the best textbook variant")
        draw = partial(curves.draw_speedups, sweep=sweep, palette=palette)
        subject = f"speed-up over {baseline} by {sweep.axis.title}"
        yield Drawing(*section_and_heading(subject, sweep.cells), draw, detail_level)


def _delay_comparisons(cells: Sequence[Cell]) -> Iterator[Drawing]:
    comparable = filter(delays.compares_delays, cells)
    for group in grouped(comparable, lambda cell: cell.case.without(("pattern", "bytes"))):
        for first in range(0, len(group), delays.MAX_CELLS):
            shown = group[first : first + delays.MAX_CELLS]
            draw = partial(delays.draw_delays, cells=shown)
            yield Drawing(*section_and_heading("what the delays earn", shown), draw, 1)


def _cell_figures(cell: Cell, samples: Samples, in_sweep: bool) -> Iterator[Drawing]:
    if len(cell.timings) > 1 or not in_sweep:
        draw = partial(ranking.draw_ranking, cell=cell)
        yield Drawing(*section_and_heading("ranking", [cell]), draw, 2 if in_sweep else 0)
    yield from overlap_bars(cell, in_sweep)
    keys = {t.variant: (t.case, t.launch_id, t.variant) for t in cell.timings}
    if samples_us := {variant: samples[key] for variant, key in keys.items() if key in samples}:
        draw = partial(ranking.draw_distribution, cell=cell, samples_us=samples_us)
        yield Drawing(*section_and_heading("distribution of samples", [cell]), draw, 3)
    if any(timing.switch_drops for timing in cell.timings):
        draw = partial(ranking.draw_switch_drops, cell=cell)
        yield Drawing(*section_and_heading("switch drops", [cell]), draw, 3)


def _timelines(timelines: Sequence[Timeline], cells: Sequence[Cell]) -> Iterator[Drawing]:
    cell_of = {cell.case.without(FIELDS_NOT_IN_TIMELINES): cell for cell in cells}
    for group in grouped(timelines, lambda timeline: timeline.case):
        case = group[0].case
        cell = cell_of.get(case.without(FIELDS_NOT_IN_TIMELINES))
        recorded = {t.variant: t for t in group if t.planned or t.measured}
        ranked = [timing.variant for timing in cell.timings] if cell else list(recorded)
        preferred = [*_extremes_of_delays(cell), *ranked]
        chosen = [variant for variant in dict.fromkeys(preferred) if variant in recorded]
        yield from _link_loads([recorded[v] for v in chosen[:_TIMELINES_PER_CELL]], cell)
        for place, variant in enumerate(chosen[:_TIMELINES_PER_CELL]):
            both = {"planned": recorded[variant].planned, "measured": recorded[variant].measured}
            versions = {name: messages for name, messages in both.items() if messages}
            bound_us = cell.bound_us if cell else None
            draw = partial(draw_timeline, ranks=case.ranks, versions=versions, bound_us=bound_us)
            heading = Heading.of(f"timeline of {variant}", [case])
            yield Drawing(case.collective, heading, draw, 3 + place)


def _link_loads(timelines: Sequence[Timeline], cell: Cell | None) -> Iterator[Drawing]:
    def time_us(timeline: Timeline) -> float:
        timing = cell.by_variant.get(timeline.variant) if cell else None
        return timing.time_us.value if timing else max(m.end_us for m in timeline.measured)

    calls = [
        LoadedCall(t.variant, t.network, time_us(t)) for t in timelines if t.network and t.measured
    ]
    if calls:
        case, network = timelines[0].case, calls[0].network
        heading = Heading.of("load of each link", [case])
        heading = replace(heading, conditions=f"{heading.conditions} · {origin_text(network)}")
        draw = partial(draw_link_loads, calls=calls, bound_us=cell.bound_us if cell else None)
        yield Drawing(case.collective, heading, draw, 2 if network.uplinks else 3)


def _extremes_of_delays(cell: Cell | None) -> list[str]:
    """The fastest and the slowest way to time the same traffic, whose timelines differ most."""
    if cell is None or not delays.compares_delays(cell):
        return []
    planned = cell.of_kind(Kind.SPEED_AWARE)
    return [planned[0].variant, planned[-1].variant]


def _traffic(inputs: Inputs) -> Iterator[Drawing]:
    matrices = dict.fromkeys(traffic for launch in inputs.launches for traffic in launch.traffic)
    for group in grouped(matrices, lambda traffic: (traffic.pattern, traffic.ranks)):
        largest = max(traffic.bytes for traffic in group)
        for traffic in (traffic for traffic in group if traffic.bytes == largest):
            conditions = f"{format_bytes(largest)} · {counted(traffic.ranks, 'rank')}"
            title = f"traffic: {file_or_name(traffic.pattern)}"
            heading = Heading(title, "input", conditions, tag=conditions)
            yield Drawing("traffic", heading, partial(draw_traffic, traffic=traffic), 2)
