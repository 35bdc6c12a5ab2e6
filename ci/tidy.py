"""Runs clang-tidy on every source of a build: tidy.py BUILD_FOLDER.

Nearly all of clang-tidy's time goes into system headers, so sources are checked together: in the
units that the build compiles, and the others by their flags. Any source that draws a message there,
perhaps only because its private names clash with a neighbour's, is checked again by itself, and
only that verdict counts.
"""

import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BATCH_SIZE = 16

Flags = tuple[str, ...]


def sources_of(unit: str) -> list[str]:
    """The sources that one of CMake's unity files includes, or else the file itself."""
    if Path(unit).parent.name != "Unity":
        return [unit]
    return re.findall(r'^#include "(.+)"', Path(unit).read_text(), re.MULTILINE)


def batches_of(build: Path) -> list[tuple[list[str], Flags]]:
    """The largest first, so that no core is left alone with one at the end."""
    batches = []
    loose = defaultdict(list)
    for entry in json.loads((build / "compile_commands.json").read_text()):
        words = shlex.split(entry["command"])
        # CMake ends each command with "-o OBJECT -c SOURCE".
        flags = words[1 : words.index("-o")]
        if "-Winvalid-pch" in flags:
            # The flags for the compiler's precompiled header come last; clang-tidy cannot read it.
            flags = flags[: flags.index("-Winvalid-pch")]
        if len(sources := sources_of(entry["file"])) > 1:
            batches.append((sources, tuple(flags)))
        else:
            loose[tuple(flags)].extend(sources)
    batches += [
        (sources[start : start + BATCH_SIZE], shared_flags)
        for shared_flags, sources in loose.items()
        for start in range(0, len(sources), BATCH_SIZE)
    ]
    return sorted(batches, key=lambda batch: -len(batch[0]))


def tidy(source: str, flags: Flags) -> str:
    """Returns the findings, which are empty if the source is clean."""
    command = ["clang-tidy", "--quiet", f"--config-file={ROOT / '.clang-tidy'}", source, "--"]
    command += [*flags, "-ferror-limit=0", "-Wno-unknown-warning-option"]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    return result.stdout + result.stderr if result.returncode != 0 else ""


def tidy_together(sources: list[str], flags: Flags) -> str:
    with tempfile.NamedTemporaryFile("w", suffix=".cpp") as unit:
        unit.writelines(f'#include "{source}"\n' for source in sources)
        unit.flush()
        return tidy(unit.name, flags)


def blame(findings: str, sources: list[str]) -> list[str]:
    """For each error, the first of the sources that it or its notes point at."""
    blamed: set[str] = set()
    for error in re.split(r"^(?=.+: error: )", findings, flags=re.MULTILINE):
        places = re.findall(r"^(.+?):\d+:\d+: ", error, re.MULTILINE)
        blamed.update([place for place in places if place in sources][:1])
    return sorted(blamed)


def check(sources: list[str], flags: Flags) -> str:
    if len(sources) <= 1:
        return "".join(tidy(source, flags) for source in sources)
    findings = tidy_together(sources, flags)
    if not findings:
        return ""
    suspects = blame(findings, sources) or sources
    others = [source for source in sources if source not in suspects]
    return "".join(tidy(source, flags) for source in suspects) + check(others, flags)


def main() -> int:
    batches = batches_of(Path(sys.argv[1]))
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        findings = "".join(pool.map(lambda batch: check(*batch), batches))
    print(f"{findings}{sum(len(sources) for sources, _ in batches)} sources checked")
    return 1 if findings else 0


if __name__ == "__main__":
    sys.exit(main())
