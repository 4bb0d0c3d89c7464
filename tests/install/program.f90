! A user's program in Fortran: the transform of a shifted impulse, against the closed form.
program installed
  use, intrinsic :: iso_c_binding
  use fstarpu_mod, only: fstarpu_init, fstarpu_shutdown
  use starspec
  implicit none
  integer, parameter :: length = 12
  real(c_double), parameter :: pi = acos(-1.0_c_double)
  complex(c_double_complex), target :: values(length)
  type(starspec_array) :: array
  integer :: k

  values = 0
  values(2) = 1
  if (fstarpu_init(c_null_ptr) /= 0) error stop "StarPU does not start"
  call must(starspec_init())
  call must(starspec_array_register(array, values))
  call must(starspec_fft_forward(array, array))
  call must(starspec_array_destroy(array))
  call must(starspec_shutdown())
  call fstarpu_shutdown()

  do k = 0, length - 1
    if (.not. abs(values(k + 1) - exp(cmplx(0, -2*pi*k/length, c_double))) < 1e-14_c_double) error stop "wrong value"
  end do

contains

  subroutine must(status)
    integer, intent(in) :: status
    if (status == 0) return
    print *, starspec_last_error()
    error stop
  end subroutine
end program
