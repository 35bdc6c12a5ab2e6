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

assert world.bcast({"from": rank}, root=1) == {"from": 1}
assert world.gather("x" * rank) == (["", "x"] if rank == 0 else None)
assert world.alltoall([rank, "y" * rank]) == ([0, 1] if rank == 0 else ["", "y"])
