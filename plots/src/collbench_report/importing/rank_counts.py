"""OSU does not print its rank count, so `--ranks` gives it: one for all, or one for each run."""

from collections.abc import Sequence

from collbench_report.analysis.grouping import grouped
from collbench_report.case import BLOCKING
from collbench_report.errors import InputError
from collbench_report.importing import osu
from collbench_report.importing.log import Imported, Line, Section
from collbench_report.importing.osu_titles import benchmark_of
from collbench_report.text import counted


def assign_rank_counts(
    sections: Sequence[Section], counts: Sequence[int], imported: Imported
) -> dict[Line, int]:
    """By title. The runs of one experiment take the counts in order; the rest are left out."""
    ranks: dict[Line, int] = {}
    for runs in grouped(sections, osu.experiment_of):
        titles = [run.title for run in runs]
        benchmark = benchmark_of(runs[0])
        if benchmark is None:
            for title in titles:
                imported.note_unsupported(title, title.text.lstrip("# "))
            continue
        collective = f"{benchmark.mode} {benchmark.collective}".removeprefix(f"{BLOCKING} ")
        if benchmark.stated_ranks:
            ranks |= dict.fromkeys(titles, benchmark.stated_ranks)
        elif not counts:
            where = titles[0].where
            raise InputError(f"{where}: OSU does not print its rank count; give it with --ranks")
        elif len(counts) == len(titles):
            ranks |= zip(titles, counts, strict=True)
        elif len(counts) == 1:
            ranks |= dict.fromkeys(titles, counts[0])
            imported.note(
                titles[1],
                f"all {len(titles)} runs of {collective} are taken as launches on "
                f"{counted(counts[0], 'rank')}; if they differ, give --ranks a count for each",
            )
        else:
            imported.note(
                titles[0],
                f"left out {counted(len(titles), 'run')} of {collective}, since --ranks has "
                f"{len(counts)} counts; give one for each run, in order",
            )
    return ranks
