"""Between the suites' sizes and bandwidths and ours, whose size is always one block."""

from collections.abc import Sequence

from collbench_report.collectives import COLLECTIVES, Vector
from collbench_report.importing.log import Imported, Line
from collbench_report.text import counted

TOO_SLOW = {"status": "skipped", "reason": "the rate was printed as 0, which gives no time"}
_ELEMENT_BYTES = {"char": 1, "signed_char": 1, "byte": 1, "float16": 2, "bfloat16": 2, "double": 8}
_INT_OR_FLOAT_BYTES = 4


def by_block(
    rows: Sequence[dict[str, str]], title: Line, imported: Imported
) -> list[dict[str, str]]:
    """For a table whose size, if it scatters a reduction, is that of the whole vector."""
    if not rows or not COLLECTIVES[rows[0]["collective"]].scatters_a_reduction:
        return list(rows)
    converted = []
    for row in rows:
        element_bytes = _ELEMENT_BYTES.get(row["type"], _INT_OR_FLOAT_BYTES)
        elements, ranks = int(row["bytes"]) // element_bytes, _communicator_ranks(row)
        block, spare = divmod(elements, ranks)
        # With counts, the first ranks share the spare elements. Without, nobody gets them.
        largest = block + (spare > 0 and COLLECTIVES[row["collective"]].has_counts)
        if block or not elements or row["status"] == "wrong":
            converted.append(row | {"bytes": str(largest * element_bytes)})
    if short := len(rows) - len(converted):
        imported.note(title, f"left out {counted(short, 'size')} with fewer elements than ranks")
    return converted


def message_time(collective: str, size: int, mb_s: float) -> str:
    """The microseconds for one message of a window, from the bandwidth of one pair."""
    ways = 2 if COLLECTIVES[collective].vector is Vector.BLOCK_EACH_WAY else 1
    return f"{ways * size / mb_s:.6f}"


def bandwidths(row: dict[str, str], neighbours: int | None) -> dict[str, str]:
    """The bandwidth columns of one communicator, as `collbench run` defines them."""
    spec, ranks = COLLECTIVES[row["collective"]], _communicator_ranks(row)
    blocks = {
        Vector.ONE_BLOCK: 1,
        Vector.BLOCK_EACH_WAY: 2,
        Vector.BLOCK_PER_RANK: ranks,
        Vector.BLOCK_PER_NEIGHBOUR: neighbours,
    }.get(spec.vector)
    time_us = float(row.get("rank_mean_us", 0))
    if not blocks or not time_us:
        return {}
    mb_s = blocks * int(row["bytes"]) / time_us
    factor = 1.0
    if spec.passes_twice or spec.vector is Vector.BLOCK_PER_RANK:
        factor = (2 if spec.passes_twice else 1) * (ranks - 1) / ranks
    return {"algbw_mb_s": f"{mb_s:.6g}", "busbw_mb_s": f"{mb_s * factor:.6g}"}


def _communicator_ranks(row: dict[str, str]) -> int:
    return int(row["ranks"]) // int(row["split"].partition(":")[0])
