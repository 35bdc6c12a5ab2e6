! Each collective once, on two ranks, through the binding that MPIF_H, MPI or MPI_F08 selects.
#ifdef MPI_F08
#define IERROR
#else
#define IERROR , error
#endif
program collectives
#if defined(MPI_F08)
  use mpi_f08
#elif defined(MPI)
  use mpi
#endif
  implicit none
#if defined(MPIF_H)
  include 'mpif.h'
#endif
#ifdef MPI_F08
  type(MPI_Datatype) :: absolute, types(2)
  type(MPI_Request) :: request
#else
  integer :: absolute, types(2), request
#endif
  integer :: rank, error, mine(2)
  integer, volatile :: both(2)
  integer(kind=MPI_ADDRESS_KIND) :: address(1)
  double precision :: sums(2)

  call MPI_Init(error)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
  mine = [10 * rank + 1, 10 * rank + 2]

  both = mine
  call MPI_Get_address(both, address(1), error)
  call MPI_Type_create_hindexed(1, [2], address, MPI_INTEGER, absolute, error)
  call MPI_Type_commit(absolute, error)
  error = -1
  call MPI_Bcast(MPI_BOTTOM, 1, absolute, 1, MPI_COMM_WORLD, error)
  if (any(both /= [11, 12]) .or. error /= MPI_SUCCESS) error stop 'wrong bcast'

  call MPI_Gather(mine, 1, MPI_INTEGER, both, 1, MPI_INTEGER, 0, MPI_COMM_WORLD IERROR)
  if (rank == 0 .and. any(both /= [1, 11])) error stop 'wrong gather'

  call MPI_Gatherv(mine, 1, MPI_INTEGER, both, [1, 1], [1, 0], MPI_INTEGER, 0, &
                   MPI_COMM_WORLD IERROR)
  if (rank == 0 .and. any(both /= [11, 1])) error stop 'wrong gatherv'

  call MPI_Reduce(mine, both, 2, MPI_INTEGER, MPI_SUM, 1, MPI_COMM_WORLD IERROR)
  if (rank == 1 .and. any(both /= [12, 14])) error stop 'wrong reduce'

  sums = mine
  call MPI_Allreduce(MPI_IN_PLACE, sums, 2, MPI_DOUBLE_PRECISION, MPI_SUM, MPI_COMM_WORLD IERROR)
  if (any(sums /= [12, 14])) error stop 'wrong allreduce'

  call MPI_Alltoallv(mine, [1, 1], [0, 1], MPI_INTEGER, both, [1, 1], [0, 1], MPI_INTEGER, &
                     MPI_COMM_WORLD IERROR)
  if (any(both /= [1 + rank, 11 + rank])) error stop 'wrong alltoallv'

  call MPI_Scatter(mine, 1, MPI_INTEGER, both, 1, MPI_INTEGER, 1, MPI_COMM_WORLD IERROR)
  if (both(1) /= 11 + rank) error stop 'wrong scatter'

  if (rank == 0) then
    call MPI_Scatterv(mine, [1, 1], [1, 0], MPI_INTEGER, MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, 0, &
                      MPI_COMM_WORLD IERROR)
  else
    call MPI_Scatterv(mine, [0], [0], MPI_DATATYPE_NULL, both(1), 1, MPI_INTEGER, 0, &
                      MPI_COMM_WORLD IERROR)
    if (both(1) /= 1) error stop 'wrong scatterv'
  end if

  both = mine
  call MPI_Allgather(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, both, 1, MPI_INTEGER, &
                     MPI_COMM_WORLD IERROR)
  if (any(both /= [1, 12])) error stop 'wrong allgather'

  call MPI_Allgatherv(mine, 1, MPI_INTEGER, both, [1, 1], [1, 0], MPI_INTEGER, &
                      MPI_COMM_WORLD IERROR)
  if (any(both /= [11, 1])) error stop 'wrong allgatherv'

  call MPI_Alltoall(mine, 1, MPI_INTEGER, both, 1, MPI_INTEGER, MPI_COMM_WORLD IERROR)
  if (any(both /= [1 + rank, 11 + rank])) error stop 'wrong alltoall'

  types(1) = MPI_INTEGER
  call MPI_Type_contiguous(1, MPI_INTEGER, types(2), error)
  call MPI_Type_commit(types(2), error)
  call MPI_Alltoallw(mine, [1, 1], [0, 4], types, both, [1, 1], [4, 0], types, &
                     MPI_COMM_WORLD IERROR)
  if (any(both /= [11 + rank, 1 + rank])) error stop 'wrong alltoallw'

  call MPI_Reduce_scatter(mine, both, [0, 2], MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD IERROR)
  if (rank == 1 .and. any(both /= [12, 14])) error stop 'wrong reduce_scatter'

  call MPI_Reduce_scatter_block(mine, both, 1, MPI_INTEGER, MPI_MAX, MPI_COMM_WORLD IERROR)
  if (both(1) /= 11 + rank) error stop 'wrong reduce_scatter_block'

  call MPI_Ibarrier(MPI_COMM_WORLD, request IERROR)
  call MPI_Wait(request, MPI_STATUS_IGNORE IERROR)

  call MPI_Finalize(error)
end program collectives
