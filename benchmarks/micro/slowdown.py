"""How much tracing slows the examples: slowdown.py BUILD_FOLDER [PAIRS].

Launches with and without a trace take turns, and each pair gives one ratio of the programs' own
times. The interval is the median's, at 95%, from order statistics.
"""

import math
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path


def seconds(build: Path, name: str, traced: bool) -> float:
    with tempfile.TemporaryDirectory() as folder:
        settings = [f"LD_PRELOAD={build}/lib/libcollbench_preload.so", f"COLLBENCH_TRACE={folder}"]
        command = ["mpirun", "-np", "2", "env", *(settings if traced else [])]
        command.append(f"{build}/bin/collbench-example-{name}")
        done = subprocess.run(command, capture_output=True, text=True, check=True, timeout=60)
    return float(done.stdout.split()[-1])


def main() -> None:
    build = Path(sys.argv[1]).resolve()
    pairs = int(sys.argv[2]) if len(sys.argv) > 2 else 25
    edge = max(0, math.floor(pairs / 2 - 0.98 * math.sqrt(pairs) - 0.5))
    for name in ("cg", "wavefront"):
        times = [
            {traced: seconds(build, name, traced) for traced in (pair % 2 == 0, pair % 2 == 1)}
            for pair in range(pairs)
        ]
        ratios = sorted(pair[True] / pair[False] for pair in times)
        print(
            f"{name}: {statistics.median(pair[False] for pair in times):.3f} s untraced; "
            f"traced / untraced {statistics.median(ratios):.3f} "
            f"({ratios[edge]:.3f} to {ratios[-1 - edge]:.3f})"
        )


if __name__ == "__main__":
    main()
