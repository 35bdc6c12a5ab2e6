! Calls through both of Fortran's interfaces, on 2 ranks.
subroutine with_integer_handles(rank)
  use mpi
  implicit none
  integer :: rank, requests(2), error
  double precision :: mine(5), theirs(5)
  mine = rank
  call MPI_Irecv(theirs, 5, MPI_DOUBLE_PRECISION, MPI_ANY_SOURCE, 40, MPI_COMM_WORLD, &
                 requests(1), error)
  call MPI_Isend(mine, 5, MPI_DOUBLE_PRECISION, 1 - rank, 40, MPI_COMM_WORLD, requests(2), error)
  call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE, error)
  call MPI_Allreduce(MPI_IN_PLACE, theirs, 5, MPI_DOUBLE_PRECISION, MPI_SUM, MPI_COMM_WORLD, error)
  if (any(theirs /= 1)) error stop
end subroutine

program traced_program
  use mpi_f08
  implicit none
  integer :: rank, numbers(3)
  type(MPI_Request) :: request
  call MPI_Init()
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  call with_integer_handles(rank)
  numbers = rank
  call MPI_Sendrecv_replace(numbers, 3, MPI_INTEGER, 1 - rank, 12, 1 - rank, 12, MPI_COMM_WORLD, &
                            MPI_STATUS_IGNORE)
  if (any(numbers /= 1 - rank)) error stop
  call MPI_Ibarrier(MPI_COMM_WORLD, request)
  call MPI_Wait(request, MPI_STATUS_IGNORE)
  call MPI_Finalize()
end program
