! Collectives in delete callbacks, on handles that MPI uses again, and beside MPI_Comm_idup.
! For two ranks:  life_cycle free|disconnect|idup
#include "binding.inc"
module checks
  USE_BINDING
#ifdef MPIF_H
  include 'mpif.h'
#endif
  integer :: world_rank, error
  integer :: deletions = 0
  ! Open MPI 4 gives a Fortran callback a wrong handle, so the callback takes it from here.
  HANDLE(MPI_Comm) :: with_callback
contains
  ! Each rank gives its number in the world, so state left from another communicator shows.
  subroutine check_allreduce(comm)
    HANDLE(MPI_Comm) :: comm
    integer :: total, members(2)
    members = 0
    call MPI_Allgather(world_rank + 1, 1, MPI_INTEGER, members, 1, MPI_INTEGER, comm, error)
    call MPI_Allreduce(world_rank + 1, total, 1, MPI_INTEGER, MPI_SUM, comm, error)
    if (total /= sum(members)) error stop 'wrong allreduce'
  end subroutine

  subroutine allreduce_on_delete(comm, key, value, extra, code)
    HANDLE(MPI_Comm) :: comm
    integer :: key, code
    integer(kind=MPI_ADDRESS_KIND) :: value, extra
    call check_allreduce(with_callback)
    deletions = deletions + 1
    code = MPI_SUCCESS
  end subroutine
end module

program life_cycle
  use checks
  implicit none
  HANDLE(MPI_Comm) :: comm, copy
  HANDLE(MPI_Request) :: request
  integer :: key, round
  integer(kind=MPI_ADDRESS_KIND) :: nothing = 0
  character(len=16) :: job

  call get_command_argument(1, job)
  call MPI_Init(error)
  call MPI_Comm_rank(MPI_COMM_WORLD, world_rank, error)
  call MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, allreduce_on_delete, key, nothing, error)
  do round = 1, 4
    call MPI_Comm_dup(MPI_COMM_WORLD, comm, error)
    call MPI_Comm_set_attr(comm, key, nothing, error)
    with_callback = comm
    if (job == 'idup') then
      call MPI_Comm_idup(comm, copy, request, error)
      call check_allreduce(comm)
      call MPI_Wait(request, MPI_STATUS_IGNORE, error)
      call MPI_Comm_free(copy, error)
    end if
    if (job == 'disconnect') then
      call MPI_Comm_disconnect(comm, error)
    else
      call MPI_Comm_free(comm, error)
    end if
    if (comm /= MPI_COMM_NULL) error stop 'the handle was kept'
    call MPI_Comm_split(MPI_COMM_WORLD, mod(round, 2) * world_rank, -world_rank, comm, error)
    call check_allreduce(comm)
    call MPI_Comm_free(comm, error)
  end do
  if (deletions /= 4) error stop 'a callback did not run'
  call MPI_Finalize(error)
end program
