! A call for each kind of argument that the recorder reads from Fortran, on two ranks.
#include "binding.inc"
program traced
  USE_BINDING
#ifdef MPIF_H
  include 'mpif.h'
#endif
#ifdef MPI_F08
  type(MPI_Status) :: status
#define SOURCE status%MPI_SOURCE
#else
  integer :: status(MPI_STATUS_SIZE)
#define SOURCE status(MPI_SOURCE)
#endif
  HANDLE(MPI_Comm) :: reversed
  HANDLE(MPI_Request) :: requests(2)
  HANDLE(MPI_Message) :: message
  HANDLE(MPI_File) :: file
  HANDLE(MPI_Datatype) :: types(2)
  integer :: rank, peer, error, index, done, indices(2), mine(4), theirs(4)

  call MPI_Init_thread(MPI_THREAD_SINGLE, done, error)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
  peer = 1 - rank
  mine = rank

  requests = MPI_REQUEST_NULL
  call MPI_Irecv(theirs, 4, MPI_INTEGER, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &
                 requests(2), error)
  call MPI_Ssend(mine, 1, MPI_INTEGER, peer, 11, MPI_COMM_WORLD, error)
  call MPI_Waitany(2, requests, index, status, error)
  if (index /= 2 .or. SOURCE /= peer) error stop 'wrong waitany'

  call MPI_Recv_init(theirs, 4, MPI_INTEGER, peer, 12, MPI_COMM_WORLD, requests(1), error)
  call MPI_Start(requests(1), error)
  call MPI_Send(mine, 2, MPI_INTEGER, peer, 12, MPI_COMM_WORLD, error)
  call MPI_Waitsome(2, requests, done, indices, MPI_STATUSES_IGNORE, error)
  call MPI_Request_free(requests(1), error)

  call MPI_Isend(mine, 3, MPI_INTEGER, peer, 13, MPI_COMM_WORLD, requests(1), error)
  call MPI_Mprobe(peer, MPI_ANY_TAG, MPI_COMM_WORLD, message, MPI_STATUS_IGNORE, error)
  call MPI_Mrecv(theirs, 4, MPI_INTEGER, message, MPI_STATUS_IGNORE, error)
  call MPI_Wait(requests(1), MPI_STATUS_IGNORE, error)

  call MPI_Comm_split(MPI_COMM_WORLD, 0, peer, reversed, error)
  call MPI_Barrier(reversed, error)
  call MPI_Bcast(mine, 4, MPI_INTEGER, 1, reversed, error)
  call MPI_Allreduce(MPI_IN_PLACE, mine, 3, MPI_INTEGER, MPI_SUM, reversed, error)
  call MPI_Comm_free(reversed, error)
  types = MPI_INTEGER
  call MPI_Alltoallw(mine, [2, 2], [0, 8], types, theirs, [2, 2], [0, 8], types, &
                     MPI_COMM_WORLD, error)

  call MPI_File_open(MPI_COMM_WORLD, 'made by fortran', MPI_MODE_CREATE + MPI_MODE_WRONLY, &
                     MPI_INFO_NULL, file, error)
  call MPI_File_close(file, error)
  call MPI_Finalize(error)
end program
