import pytest

ONCE = ("-i", 1, "-x", 0)
MATRIX = "0,100\n200,0\n"


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("explain bcast -a auto", "auto has no schedule of its own"),
        ("explain reduce -a shared", "shared has no schedule of its own"),
        ("pattern sparse --ranks 1000000", "at most 8192 ranks"),
        ("lab --cluster mixed16 run bcast", "put -- before run"),
        ("lab --cluster mixed16 -- tune bcast", "--output is required"),
        ("lab --cluster mixed16 -- tune -o t.json --time-limit 2d", "such as 90, 90s, 15m or 2h"),
    ],
)
def test_a_mistake_is_named_before_anything_starts(collbench, words, message):
    done = collbench(*words.split(), timeout=30)
    assert done.returncode == 2
    assert message in done.stderr
    assert done.stderr.count("\n") == 1


def test_leading_zeros_do_not_make_a_number_octal(collbench):
    for ranks in ("010", "08"):
        done = collbench("pattern", "uniform", "--ranks", ranks, "--seed", "00")
        assert len(done.stdout.splitlines()) == int(ranks), done.stderr


@pytest.mark.parametrize("command", ["run", "tune"])
def test_force_does_not_destroy_an_input(collbench, tmp_path, command):
    (tmp_path / "m.csv").write_text(MATRIX)
    done = collbench(
        command, "alltoallv", "--pattern", "m.csv", "-o", "./m.csv", "--force", ranks=2
    )
    assert done.returncode == 2
    assert "is an input too" in done.stderr
    assert (tmp_path / "m.csv").read_text() == MATRIX


def test_a_collective_without_the_variant_is_named(collbench):
    done = collbench("run", "bcast", "gather", "-a", "chain", "-m", 8, *ONCE, ranks=2)
    assert done.returncode == 0
    assert done.stderr.count("gather is left out") == 1
    assert "bcast is left out" not in done.stderr


def test_throttled_cells_keep_their_speeds_beside_a_calibrated_one(measure):
    lists = ("1", "1,0.01,1", "1,0.01", "1,0.5,1,0.5")
    sweep = [word for speeds in lists for word in ("--speeds", speeds)]
    rows = measure("bcast", "-a", "pipeline", "-m", "64K", *ONCE, *sweep, ranks=4)
    assert [row["speeds"] for row in rows] == ["1", "1,0.01,1", "1,0.01", "1,0.5"]
    # Planned and priced on the platform that the bound comes from.
    for row in rows[1:]:
        assert float(row["predicted_us"]) >= float(row["bound_us"])


def test_predict_does_not_overwrite_its_own_input(collbench, tmp_path):
    (tmp_path / "m.csv").write_text(MATRIX)
    words = "predict alltoallv --cluster uniform8 --ranks 2 --pattern m.csv -o m.csv --force"
    assert collbench(*words.split()).returncode == 2
    assert (tmp_path / "m.csv").read_text() == MATRIX
