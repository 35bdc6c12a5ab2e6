"""Folders of launches for the tests of compare and history."""

import csv
import json

from collbench_report.files.results import KEY_COLUMNS, RESULT_COLUMNS

STEADY = (100, 101, 99, 100.5, 99.5)


def scaled(factor):
    return [factor * time for time in STEADY]


def write_launches(folder, times_by_variant, metadata=(), **columns):
    """A launch for each time. In place of a time may stand a status."""
    folder.mkdir(parents=True, exist_ok=True)
    case = {"collective": "bcast", "ranks": 4, "nodes": 4, "bytes": 1024, "source": "lab"} | columns
    for index, times in enumerate(zip(*times_by_variant.values(), strict=True)):
        launch = f"{folder.name}-{case['source']}-{index}"
        with (folder / f"{launch}.csv").open("w", newline="") as file:
            writer = csv.DictWriter(file, (*KEY_COLUMNS, *RESULT_COLUMNS, "model"))
            writer.writeheader()
            for variant, time in zip(times_by_variant, times, strict=True):
                result = {"status": "ok", "median_us": time}
                if isinstance(time, str):
                    result = {"status": time, "reason": "a reason"}
                writer.writerow(case | result | {"variant": variant, "launch_id": launch})
        document = {
            "format": "collbench-results",
            "format_version": 1,
            "launch_id": launch,
            "commit": folder.name,
            "mpi_version": "Open MPI 4",
            "node_kind": "Some CPU; TCP",
            "hosts": ["a", "a", "b", "b"],
            "binding": ["0", "1", "0", "1"],
        }
        (folder / f"{launch}.meta.json").write_text(json.dumps(document | dict(metadata)))
    return folder
