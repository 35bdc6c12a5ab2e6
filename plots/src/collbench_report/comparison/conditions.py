"""What two launches must share for their times to be compared."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from collbench_report.files.document import JsonValue
from collbench_report.text import counted

ASPECTS = {"node": "kind of node", "mpi": "MPI", "placement": "placement"}
_DETERMINISTIC_SOURCES = ("simulated", "predicted")


@dataclass(frozen=True)
class Conditions:
    """Empty is unknown. Host names and core numbers are left out: each batch job has others."""

    node: str = ""
    mpi: str = ""
    placement: str = ""

    def relevant_to(self, source: str) -> "Conditions":
        return Conditions(mpi=self.mpi) if is_deterministic(source) else self


def is_deterministic(source: str) -> bool:
    return source in _DETERMINISTIC_SOURCES


def conditions_of(launch: JsonValue) -> Conditions:
    return Conditions(
        node=launch["node_kind"].text() or launch["cpu_model"].text(),
        mpi=launch["mpi_version"].text(),
        placement=_placement(launch),
    )


def difference(all_conditions: Iterable[Conditions], ignored: Iterable[str]) -> str:
    """The first aspect in which the launches differ, in words."""
    distinct = dict.fromkeys(all_conditions)
    for aspect, words in ASPECTS.items():
        values = list(dict.fromkeys(filter(None, (getattr(one, aspect) for one in distinct))))
        if aspect == "node":
            unnamed = {_with_unknown_cpus(kind) for kind in values if ": " in kind}
            values = [kind for kind in values if ": " in kind or kind not in unnamed]
        if len(values) > 1 and aspect not in ignored:
            return f"another {words}: '{values[0]}' and '{values[1]}'"
    return ""


def _with_unknown_cpus(kind: str) -> str:
    """Files may say `unknown` for a CPU without a model name, such as `aarch64: ...`."""
    cpus, separator, rest = kind.partition(";")
    names = {re.sub(r"^\w+: .*", "unknown", cpu) for cpu in cpus.split(" + ")}
    return " + ".join(sorted(names)) + separator + rest


def _placement(launch: JsonValue) -> str:
    hosts = [host.text() for host in launch["hosts"]]
    shares = sorted(set(Counter(hosts).values()))
    widths = sorted({_count_cores(cores.text()) for cores in launch["binding"]})
    is_round_robin = hosts != sorted(hosts, key={h: i for i, h in enumerate(hosts)}.__getitem__)
    phrases = (
        " or ".join(counted(share, "rank") for share in shares) + " a host" if shares else "",
        "dealt out in turn" if is_round_robin else "",
        " or ".join(counted(width, "core") for width in widths) + " a rank" if widths else "",
        "oversubscribed" if launch["oversubscribed"].value is True else "",
    )
    return ", ".join(filter(None, phrases))


def _count_cores(cores: str) -> int:
    """`0-3,8` is 5."""
    spans = re.findall(r"(\d{1,9})(?:-(\d{1,9}))?", cores)
    return sum(int(last or first) - int(first) + 1 for first, last in spans)
