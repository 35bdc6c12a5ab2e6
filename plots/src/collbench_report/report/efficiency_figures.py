"""Which figures of bandwidth, the bound, overlap and modes the cells of a collective call for."""

from collections.abc import Iterator, Sequence
from functools import partial

from collbench_report.analysis.cells import Cell
from collbench_report.analysis.grouping import grouped
from collbench_report.analysis.modes import side_by_side
from collbench_report.analysis.sweeps import Sweep
from collbench_report.collectives import bandwidth_name, is_windowed
from collbench_report.figures import efficiency, modes
from collbench_report.figures.palette import Palette
from collbench_report.report.render import Drawing, section_and_heading


def leads_with_bandwidth(sweep: Sweep) -> bool:
    return is_windowed(sweep.cells[0].case.collective) and _has_bandwidth(sweep)


def efficiency_curves(sweep: Sweep, palette: Palette) -> Iterator[Drawing]:
    timings = [timing for cell in sweep.cells for timing in cell.timings]
    bandwidth = bandwidth_name(sweep.cells[0].case.collective)
    wanted = []
    if _has_bandwidth(sweep):
        wanted.append(
            (bandwidth, efficiency.draw_bandwidths, 0 if leads_with_bandwidth(sweep) else 2)
        )
    if any(timing.bound_share_pct for timing in timings):
        wanted.append(("share of the bound", efficiency.draw_bound_shares, 3))
    if any(timing.has_overlap for timing in timings):
        wanted.append(("overlap", efficiency.draw_overlap_curves, 1))
    for subject, function, level in wanted:
        draw = partial(function, sweep=sweep, palette=palette)
        yield Drawing(
            *section_and_heading(f"{subject} by {sweep.axis.title}", sweep.cells), draw, level
        )


def overlap_bars(cell: Cell, in_sweep: bool) -> Iterator[Drawing]:
    if any(timing.has_overlap for timing in cell.timings):
        draw = partial(efficiency.draw_overlap_bars, cell=cell)
        yield Drawing(*section_and_heading("overlap", [cell]), draw, 3 if in_sweep else 1)


def mode_comparisons(field: str, cells: Sequence[Cell]) -> Iterator[Drawing]:
    groups = sorted(side_by_side(field, cells), key=lambda group: group[0].case.bytes)
    for sizes in grouped(groups, lambda group: group[0].case.without(("bytes", field))):
        if len(sizes) > 1:
            draw = partial(modes.draw_modes_by_size, field=field, groups=sizes)
            all_cells = [cell for group in sizes for cell in group]
            yield Drawing(*section_and_heading(f"{field}s by size", all_cells), draw, 1)
        draw = partial(modes.draw_modes, field=field, cells=sizes[-1])
        heading = section_and_heading(f"{field}s side by side", sizes[-1])
        yield Drawing(*heading, draw, 2 if len(sizes) > 1 else 0)


def _has_bandwidth(sweep: Sweep) -> bool:
    return any(timing.busbw_mb_s for cell in sweep.cells for timing in cell.timings)
