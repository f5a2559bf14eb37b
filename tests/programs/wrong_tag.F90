! Rank 0 sends with a tag that rank 1 does not wait for. BINDING is 77, 90 or 2008.
program wrong_tag
#if BINDING == 2008
  use mpi_f08
  implicit none
  type(MPI_Comm) :: reversed
  type(MPI_Request) :: requests(1)
#else
#if BINDING == 90
  use mpi
  implicit none
#else
  implicit none
  include 'mpif.h'
#endif
  integer :: reversed, requests(1)
#endif
  integer :: rank, value, error

  call MPI_Init(error)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
  call MPI_Comm_split(MPI_COMM_WORLD, 0, -rank, reversed, error)
  if (rank == 0) then
    call MPI_Ssend(rank, 1, MPI_INTEGER, 0, 41, reversed, error)
  else
    call MPI_Irecv(value, 1, MPI_INTEGER, 1, 42, reversed, requests(1), error)
    call MPI_Waitall(1, requests, MPI_STATUSES_IGNORE, error)
  end if
  call MPI_Finalize(error)
end program
