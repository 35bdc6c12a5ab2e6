"""Refuses includes that point the wrong way between the layers: layers.py [ROOT]."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

# A folder may include itself and those of earlier lines, but not its neighbours on a line.
LAYERS = [
    ["collectives/base"],
    ["collectives/schedule"],
    ["collectives/model"],
    ["collectives/algorithms"],
    ["collectives/runtime"],
    ["collectives/calibration"],
    ["collectives/selection"],
    ["collectives/engine"],
    ["collectives/profile", "collectives/trace"],
    ["collectives/api", "collectives/preload"],
    ["harness"],
    ["benchmarks"],
]
LEVEL = {folder: level for level, folders in enumerate(LAYERS) for folder in folders}
WITHOUT_MPI = [
    "collectives/base",
    "collectives/schedule",
    "collectives/model",
    "collectives/algorithms",
    "collectives/profile",
    "collectives/trace/read",
]
PUBLIC_HEADERS = "collectives/api/include"
MPI_HEADERS = {"mpi.h", "mpi-ext.h"}
INCLUDE = re.compile(r'\s*#\s*include\s*["<]([^">]+)[">]')
SUFFIXES = {".c", ".h", ".cpp", ".hpp", ".inc", ".def"}


def layer_of(file: Path) -> str | None:
    return next((folder for folder in LEVEL if file.is_relative_to(folder)), None)


def includes_of(root: Path, file: Path) -> Iterator[tuple[int, Path]]:
    """Each include's line, and the project's file or the MPI header that it names."""
    for number, line in enumerate((root / file).read_text().splitlines(), start=1):
        if not (match := INCLUDE.match(line)):
            continue
        places = [root / folder / match[1] for folder in (file.parent, ".", PUBLIC_HEADERS)]
        found = [place.resolve() for place in places if place.is_file()]
        if found and found[0].is_relative_to(root):
            yield number, found[0].relative_to(root)
        elif match[1] in MPI_HEADERS:
            yield number, Path(match[1])


def brings_mpi(root: Path, header: Path, seen: set[Path]) -> bool:
    if str(header) in MPI_HEADERS:
        return True
    if header in seen:
        return False
    seen.add(header)
    return any(brings_mpi(root, other, seen) for _, other in includes_of(root, header))


def violations_in(root: Path, file: Path) -> Iterator[str]:
    own = layer_of(file)
    if own is None:
        yield f"{file}: its folder is in no layer; add it to ci/layers.py"
        return
    is_without_mpi = any(file.is_relative_to(folder) for folder in WITHOUT_MPI)
    for line, header in includes_of(root, file):
        other = layer_of(header)
        if other not in (None, own) and LEVEL[str(other)] >= LEVEL[own]:
            yield f"{file}:{line}: {own} may not include {header}"
        elif is_without_mpi and brings_mpi(root, header, set()):
            yield f"{file}:{line}: this folder builds without MPI, but {header} brings it in"


def main() -> int:
    root = (Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parent.parent).resolve()
    tops = {folder.split("/")[0] for folder in LEVEL}
    files = sorted(path.relative_to(root) for top in tops for path in (root / top).rglob("*"))
    sources = [file for file in files if file.suffix in SUFFIXES and "tests" not in file.parts]
    violations = [text for file in sources for text in violations_in(root, file)]
    print(*violations, f"{len(sources)} files checked", sep="\n")
    return 1 if violations or not sources else 0


if __name__ == "__main__":
    sys.exit(main())
