! The module starspec_mpi, on two ranks.
program on_ranks
  use checks
  use starspec_mpi
  implicit none
  interface
    integer(c_int) function start_world(comm, rank, size) bind(c)
      import
      integer(c_int), intent(out) :: comm, rank, size
    end function
    integer(c_int) function starpu_mpi_shutdown() bind(c)
      import
    end function
  end interface
  integer :: comm, rank, ranks, first(2), last(2), owner
  complex(dp) :: a(4, 6)
  complex(dp), allocatable, target :: mine(:, :)
  type(starspec_array) :: x, y

  call ok(fstarpu_init(c_null_ptr))
  call ok(start_world(comm, rank, ranks))
  call expect(ranks == 2)
  call ok(starspec_init())
  a = reshape(numbers(24), shape(a))

  call ok(starspec_mpi_local_box(first, last, shape(a), comm))
  call expect(all(first == [1, 1 + 3*rank]) .and. all(last == [4, 3 + 3*rank]))
  allocate (mine(first(1):last(1), first(2):last(2)))
  mine(:, :) = a(:, first(2):last(2))

  ! One rank's mistake is refused on both, and leaves neither waiting.
  call expect(starspec_mpi_array_register(x, mine(:4 - rank, :), shape(a), comm) == -STARSPEC_EINVAL)
  if (rank == 1) call expect(index(starspec_last_error(), "not contiguous") > 0)
  call refused(starspec_mpi_array_register(x, mine(:, :first(2)), shape(a), comm), "not (4,3)")
  call refused(starspec_mpi_array_create(y, STARSPEC_C128, shape(a), comm, tile=[2, 0], ranks=[1]), "each tile")

  call ok(starspec_mpi_array_register(x, mine, shape(a), comm))
  call ok(starspec_mpi_array_create(y, STARSPEC_C128, shape(a), comm, tile=[2, 0], ranks=[1, 0]))
  call ok(starspec_mpi_array_owner(y, 1, owner))
  call expect(owner == 1)
  call ok(starspec_fft_forward(y, x))
  call expect_values(y, [transpose(dft(transpose(dft(a))))])
  call ok(starspec_assign("x = index(1)", [starspec_arg("x", x)]))
  call ok(starspec_mpi_wait(comm))
  call destroy([x, y])
  call expect(all(nint(real(mine(1, :))) == [0, 1, 2] + 3*rank))

  deallocate (mine)
  call ok(starspec_shutdown())
  call ok(starpu_mpi_shutdown())
  call fstarpu_shutdown()
end program
