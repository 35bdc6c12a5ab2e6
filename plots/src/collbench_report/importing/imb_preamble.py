"""What IMB states once above all its tables: the banner, the command line and the datatypes."""

import re

from collbench_report.case import HOST_MEMORY
from collbench_report.importing.rows import REDUCTIONS, imported_row

BANNER = re.compile(r"# *(Intel ?\(R\) MPI Benchmark.*?)(?:, .* part)?$")
_MPI_NAME = r" ?: ?MPIX?_(?:C_)?([A-Z]\w*)"
_TYPE = re.compile(f"MPI_Datatype{_MPI_NAME}")
_REDUCED_TYPE = re.compile(f"MPI_Datatype for reductions{_MPI_NAME}")
_OPERATION = re.compile(f"MPI_Op{_MPI_NAME}")
_GPU_PROGRAM = re.compile(r"IMB-MPI1-GPU(?:\.exe)?(?:\s|$)")
_SWITCHES = {
    **dict.fromkeys(("yes", "enable", "true", "1"), "on"),
    **dict.fromkeys(("no", "disable", "false", "0"), "off"),
}
# By -mem_alloc_type. IMB's "host" comes from the GPU's allocator, and its "cpu" from malloc.
_MEMORIES = {"cpu": HOST_MEMORY, "host": "pinned-host", "shared": "managed"}
# Options that change what is timed and have no column, with their defaults.
_PARAMETERS = {
    "contig_type": "base",
    "imb_barrier": "off",
    "map": "1x1",
    "msg_pause": "off",
    "sync": "on",
    "thread_level": "single",
    "warm_up": "on",
}


def case_of(name: str, ranks: int, preamble: str) -> dict[str, str]:
    banner = BANNER.match(preamble.partition("\n")[0])
    row = imported_row(name.lower(), ranks, f"{banner[1] if banner else 'IMB'} {name}")
    if row["collective"] in REDUCTIONS:
        row["type"] = _stated(_REDUCED_TYPE, preamble) or row["type"]
        row["op"] = _stated(_OPERATION, preamble) or row["op"]
    elif row["collective"] != "barrier" and _stated(_TYPE, preamble) != "byte":
        row["type"] = _stated(_TYPE, preamble)
    # Only the command line tells the GPU build, whose banner and tables are the same.
    if memory := _option("mem_alloc_type", preamble):
        row["memory"] = _MEMORIES.get(memory, memory)
    elif _GPU_PROGRAM.search(preamble):
        row["memory"] = "device"
    if "-off_cache" in preamble:
        row["buffers"] = "fresh"
    if row["root"] and _option("root_shift", preamble) == "on":
        row["root"] = "rotate"
    for option, default in _PARAMETERS.items():
        if (value := _option(option, preamble)) not in ("", default):
            row["parameters"] += f":{option}={value}"
    return row


def _stated(pattern: re.Pattern[str], preamble: str) -> str:
    match = pattern.search(preamble)
    return match[1].lower() if match else ""


def _option(name: str, preamble: str) -> str:
    """Older versions wrap the command line, and start each line with #."""
    value = _stated(re.compile(rf"\s-{name}[\s#=]+(\w+)"), preamble)
    return _SWITCHES.get(value, value)
