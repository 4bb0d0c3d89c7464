! The module starspec_cuda: cuFFT called from Fortran with a borrowed plan, between the two stream calls.
module cuda_callbacks
  use checks
  use starspec_cuda
  implicit none

  interface
    integer(c_int) function cufft_exec_z2z(plan, in, out, direction) bind(c, name="cufftExecZ2Z")
      import
      integer(c_int), value :: plan, direction
      type(c_ptr), value :: in, out
    end function
  end interface

contains

  recursive integer(c_int) function transform(tiles, arg, stream) bind(c) result(status)
    type(starspec_tile), intent(in) :: tiles(*)
    type(c_ptr), value :: arg, stream
    integer(c_int) :: plan
    status = merge(-STARSPEC_EIO, 0, c_associated(arg) .or. .not. c_associated(stream))
    if (starspec_stream_enter(c_null_ptr) /= -STARSPEC_EINVAL) status = -STARSPEC_EIO
    if (status == 0) status = starspec_stream_enter(stream)
    if (status == 0) status = starspec_cufft_get_local_plan(plan, tiles(1)%layout, tiles(1)%layout, axes=[1])
    if (status == 0) status = cufft_exec_z2z(plan, tiles(1)%data, tiles(1)%data, STARSPEC_FORWARD)
    if (status == 0) status = starspec_stream_leave(stream)
  end function
end module

program test_cuda
  use cuda_callbacks
  implicit none

  call start()
  if (fstarpu_cuda_worker_get_count() > 0) then
    call begin("borrowed_plan"); call borrowed_plan()
  else
    call skip("borrowed_plan")
  end if
  call finish()

contains

  subroutine borrowed_plan()
    type(starspec_array) :: x
    x = array_of(numbers(24), [4, 6])
    call ok(starspec_apply([starspec_operand(x, FSTARPU_RW)], cuda=transform))
    call expect_values(x, [dft(reshape(numbers(24), [4, 6]))])
    call destroy([x])
  end subroutine
end program
