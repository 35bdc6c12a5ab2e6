"""What IMB states once above all its tables: the banner, the command line and the datatypes."""

import re

from collbench_report.case import BLOCKING, HOST_MEMORY, NONBLOCKING, PERSISTENT
from collbench_report.collectives import COLLECTIVES
from collbench_report.importing.rows import imported_row

BANNER = re.compile(r"# *(Intel ?\(R\) MPI Benchmark.*?)(?:, .* part)?$")
_VERSION = re.compile(r"Benchmarks?(?: Suite V)? ?(\d{1,4})(?:\.| Update )?(\d{0,3})")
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
_NAMES = {"uniband": "bandwidth", "biband": "bibandwidth"}
_OUR_WINDOW = "64"


def benchmark_of(name: str) -> tuple[str, str] | None:
    """The collective and the mode of a name such as Ibcast or Bcast_persist_pure."""
    name = name.lower().removesuffix("_pure")
    readings = (
        (_NAMES.get(name, name), BLOCKING),
        (name.removeprefix("i"), NONBLOCKING),
        (name.removesuffix("_persist"), PERSISTENT),
    )
    return next((reading for reading in readings if reading[0] in COLLECTIVES), None)


def sizes_whole_vectors(preamble: str) -> bool:
    """Since 2019 Update 1, the size of Reduce_scatter is the block that a rank ends with."""
    return _is_before((2019, 1), preamble)


def case_of(name: str, benchmark: tuple[str, str], ranks: int, preamble: str) -> dict[str, str]:
    banner = BANNER.match(preamble.partition("\n")[0])
    row = imported_row(*benchmark, ranks, f"{banner[1] if banner else 'IMB'} {name}")
    spec = COLLECTIVES[row["collective"]]
    if spec.is_windowed and (window := _window(preamble)) != _OUR_WINDOW:
        row["parameters"] += f":window={window}"
    # The table with the overlap gives one rank's time, and this one the mean over the ranks.
    if name.lower().endswith("_pure"):
        row["parameters"] += ":table=pure"
    if spec.reduces:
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


def _window(preamble: str) -> str:
    return _option("window_size", preamble, is_switch=False) or (
        "64" if _is_before((2021, 2), preamble) else "256"
    )


def _is_before(release: tuple[int, int], preamble: str) -> bool:
    """A log without a banner is taken for a current one."""
    version = _VERSION.search(preamble.partition("\n")[0])
    return version is not None and (int(version[1]), int(version[2] or 0)) < release


def _stated(pattern: re.Pattern[str], preamble: str) -> str:
    match = pattern.search(preamble)
    return match[1].lower() if match else ""


def _option(name: str, preamble: str, is_switch: bool = True) -> str:
    """Older versions wrap the command line, and start each line with #."""
    value = _stated(re.compile(rf"\s-{name}[\s#=]+(\w+)"), preamble)
    return _SWITCHES.get(value, value) if is_switch else value
