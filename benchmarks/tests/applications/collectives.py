"""Each collective on two ranks through mpi4py, on buffers and on pickled objects."""

from array import array

from mpi4py import MPI

world = MPI.COMM_WORLD
rank = world.rank
mine = array("i", [10 * rank + 1, 10 * rank + 2])
both = array("i", mine)

world.Bcast(both, root=1)
assert list(both) == [11, 12]
world.Gather(mine[:1], both, root=0)
assert rank != 0 or list(both) == [1, 11]
world.Gatherv(mine[:1], [both, [1, 1], [1, 0], MPI.INT], root=0)
assert rank != 0 or list(both) == [11, 1]
world.Reduce(mine, both, root=1)
assert rank != 1 or list(both) == [12, 14]
world.Allreduce(mine, both, op=MPI.MAX)
assert list(both) == [11, 12]
world.Alltoallv([mine, [1, 1], [0, 1], MPI.INT], [both, [1, 1], [0, 1], MPI.INT])
assert list(both) == [1 + rank, 11 + rank]
world.Scatter(mine, [both, 1, MPI.INT], root=1)
assert both[0] == 11 + rank
world.Scatterv([mine, [1, 1], [1, 0], MPI.INT], [both, 1, MPI.INT], root=0)
assert both[0] == 2 - rank
world.Allgather(mine[:1], both)
assert list(both) == [1, 11]
world.Allgatherv(mine[:1], [both, [1, 1], [1, 0], MPI.INT])
assert list(both) == [11, 1]
world.Alltoall(mine, both)
assert list(both) == [1 + rank, 11 + rank]
world.Alltoallw([mine, [1, 1], [0, 4], [MPI.INT] * 2], [both, [1, 1], [4, 0], [MPI.INT] * 2])
assert list(both) == [11 + rank, 1 + rank]
one = array("i", [0])
world.Reduce_scatter(mine, one, [1, 1])
assert one[0] == 12 + 2 * rank
world.Reduce_scatter_block(mine, one, op=MPI.MAX)
assert one[0] == 11 + rank
world.Iallreduce(mine, both).Wait()
assert list(both) == [12, 14]

# mpi4py 4 makes its types with MPI 4's large-count calls where they exist.
for pair, gap in (MPI.INT.Create_contiguous(2), []), (MPI.INT.Create_vector(2, 1, 2), [-rank]):
    spread = array("i", [mine[0], *gap, mine[1]])
    world.Bcast([spread, 1, pair.Commit()], root=1)
    assert list(spread) == [11, *gap, 12]
backwards = MPI.Datatype.Create_struct([1, 1], [4, 0], [MPI.INT, MPI.INT]).Commit()
both = array("i", mine)
world.Bcast([both, 1, backwards] if rank == 0 else both, root=0)
assert list(both) == ([1, 2] if rank == 0 else [2, 1])

assert world.bcast({"from": rank}, root=1) == {"from": 1}
assert world.gather("x" * rank) == (["", "x"] if rank == 0 else None)
assert world.alltoall([rank, "y" * rank]) == ([0, 1] if rank == 0 else ["", "y"])
