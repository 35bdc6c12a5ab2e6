"""Files as people have them give the right numbers, or the line and the cause."""

import bz2
import gzip
import io
import lzma
import tarfile
import zipfile

import pytest
from collbench_report.cli import main as collbench_report

MATRIX = b"%%MatrixMarket matrix coordinate pattern symmetric\n4 4 2\n3 1\n4 2\n"


def zipped(content):
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        archive.writestr("m.mtx", content)
    return packed.getvalue()


def tarred(content, form=tarfile.PAX_FORMAT):
    member = tarfile.TarInfo("m.mtx")
    member.size = len(content)
    with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w", format=form) as archive:
        archive.addfile(member, io.BytesIO(content))
    return packed.getvalue()


def zstd_frame(content):
    """One raw block."""
    header = b"\x28\xb5\x2f\xfd\x20" + bytes([len(content)])
    return header + (8 * len(content) + 1).to_bytes(3, "little") + content


@pytest.fixture
def refusal(collbench):
    def run(*words, **options):
        done = collbench(*words, **options)
        assert done.returncode == 2, done.stdout + done.stderr
        return done.stderr

    return run


@pytest.mark.parametrize(
    ("kind", "pack"),
    [
        ("gzip", gzip.compress),
        ("xz", lzma.compress),
        ("bzip2", bz2.compress),
        ("zstd", zstd_frame),
        ("zip", zipped),
        ("tar", tarred),
        ("tar", lambda content: tarred(content, tarfile.GNU_FORMAT)),
    ],
)
def test_a_packed_file_is_named_as_such(refusal, tmp_path, capsys, kind, pack):
    (tmp_path / "m.packed").write_bytes(pack(MATRIX))
    assert f"{kind} file; unpack it" in refusal("pattern", "m.packed", "--ranks", 2)
    for command in ("plot", "import", "explain"):
        assert collbench_report([command, f"{tmp_path}/m.packed", "-o", f"{tmp_path}/o.csv"]) == 2
        assert f"{kind} file; unpack it" in capsys.readouterr().err


@pytest.mark.parametrize(
    "command",
    [
        "predict bcast --cluster uniform8 --arrival f.gz",
        "predict bcast --cluster f.gz",
        "predict bcast --platform f.gz",
        "predict --cluster uniform8 --trace f.gz",
        "predict --cluster uniform8 --trace .",
        "run --dry-run --tuning f.gz",
        "run --config f.gz",
    ],
)
def test_every_reader_asks_to_unpack(refusal, tmp_path, command):
    for name in ("f.gz", "rank-0.trace.gz"):
        (tmp_path / name).write_bytes(gzip.compress(MATRIX))
    assert ".gz is a gzip file; unpack it" in refusal(*command.split())


def counts(ranks, element_size, calls, *rows):
    head = f"# Raw counters\n\nNumber of ranks: {ranks}\nDatatype size: {element_size}\n"
    head += f"Alltoallv calls 0-99\nCount: {calls} calls - 0, 2-{calls}\n\n\nBEGINNING DATA\n"
    return head + "".join(f"Rank(s) {row} \n" for row in rows) + "END DATA\n"


THREE = counts(3, 4, 5, "0,2: 1 2 3", "1: 0 0 7")
SIX = counts(6, 2, 2, "0-1,5: 1 0 0 0 0 9", "2, 3-4: 0 0 5 0 0 0")


@pytest.mark.parametrize(
    ("name", "text", "ranks", "matrix"),
    [
        ("c.txt", THREE, 3, "4,8,12 0,0,28 4,8,12"),
        ("c.txt", "\ufeff" + THREE.replace("\n", "\r\n"), 3, "4,8,12 0,0,28 4,8,12"),
        ("recv-counters.job0.rank0.txt", THREE, 3, "4,0,4 8,0,8 12,28,12"),
        ("c.txt", SIX, 3, "4,0,36 0,20,0 2,10,18"),
        ("alltoall.txt", counts(2, 8, 2, "0-1: 3"), 2, "24,24 24,24"),
    ],
)
def test_collective_profilers_counts(collbench, tmp_path, name, text, ranks, matrix):
    (tmp_path / name).write_bytes(text.encode())
    done = collbench("pattern", name, "--ranks", ranks)
    assert (done.stdout.split(), done.stderr) == (matrix.split(), "")


def test_a_first_row_that_counts_up_is_no_second_header(collbench, tmp_path):
    (tmp_path / "p.csv").write_text("name,r0,r1\na,0,1\nb,2,0\n")
    assert collbench("pattern", "p.csv", "--ranks", 2).stdout.split() == ["0,1", "2,0"]


def test_of_several_blocks_the_heaviest_with_enough_ranks_is_used_and_named(collbench, tmp_path):
    (tmp_path / "c.txt").write_text(SIX + THREE + counts(2, 8, 90, "0-1: 50 50"))
    done = collbench("pattern", "c.txt", "--ranks", 3)
    assert done.stdout.split() == ["4,8,12", "0,0,28", "4,8,12"]
    assert "3 blocks of counts; the one at line 15 is used" in done.stderr


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (THREE.replace("0,2:", "0,3:"), ":10: a rank must be a whole number from 0 to 2, not '3'"),
        (THREE.replace("0,2:", "0-2:"), ":11: rank 1 has a row already"),
        (THREE.replace("0,2:", "0:"), ":12: rank 2 has no row"),
        (THREE.replace("0 0 7", "0 7"), ":11: this row has 2 counts, but there are 3 ranks"),
        (THREE.replace("0 0 7", "0 -1 7"), ":11: a count must be a whole number"),
        (THREE.replace("END DATA", ""), ":11: the file is cut off"),
        (THREE.replace("Datatype size: 4", ""), ":10: 'Number of ranks: N' and 'Datatype size"),
        (counts(2, 8, 2, "0-1: 3 3"), ":11: the counts are of 2 ranks at most"),
        ("rank,a,b,c,note\nx,0,1,2,ok\ny,3,0,4,ok\nz,5,6,0,slow\n", ":2: 'ok' in column 5 is text"),
        ("0,1,2,ok\n3,0,4,ok\n5,6,0,slow\n", ":1: 'ok' in column 4 is text"),
        ("x;rack;new;7\ny;rack;old;8\n", ":1: 'rack' in column 2 is text"),
    ],
)
def test_a_bad_pattern_file_has_its_line_and_cause(refusal, tmp_path, text, cause):
    (tmp_path / "p.txt").write_text(text)
    assert f"p.txt{cause}" in refusal("pattern", "p.txt", "--ranks", 3)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("collectives = gather, brodcast", "unknown collective 'brodcast'"),
        ("variants = binomal", "unknown variant 'binomal'"),
        ("message-size = 8 to 64", "8 to 64"),
        ("type = quad", "unknown type 'quad'"),
        ("op = add", "unknown operation 'add'"),
        ("root = 7", "the root 7 is not a rank"),
        ("speeds = fast", "fast"),
        ("pattern = hotspt", "unknown pattern 'hotspt'"),
        ("arrival = late:delay=soon", "soon"),
        ("ranks = 4", "asks for 4 ranks"),
        ("memory-limit = plenty", "plenty"),
        ("platform = missing.json", "missing.json"),
        ("tuning = missing.json", "missing.json"),
        ("output = missing/r.csv", "missing/r.csv"),
        ("benchmark_filter = nothing", "nothing"),
    ],
)
def test_a_bad_value_in_a_config_file_has_its_line(refusal, tmp_path, line, cause):
    (tmp_path / "s.conf").write_text(f"collectives = bcast\nvariants = linear\n\n{line}\n")
    # One rank needs no transport, and starts sooner without looking for one.
    said = refusal("run", "--config", "s.conf", env={"OMPI_MCA_pml": "ob1"})
    assert said.count("s.conf, line 4: ") == 1
    assert cause in said


def test_a_bad_value_on_the_command_line_is_not_laid_to_the_file(refusal, tmp_path):
    (tmp_path / "s.conf").write_text("collectives = bcast\nroot = 0\n")
    assert "s.conf" not in refusal("run", "--config", "s.conf", "--root", 7, ranks=2)
