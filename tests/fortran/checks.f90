! Cases and assertions, reported in cmocka's words so that the test driver counts them.
module checks
  use, intrinsic :: iso_c_binding
  use fstarpu_mod
  use starspec
  implicit none
  integer, parameter :: dp = c_double
  integer, private :: assertions
  character(len=64), private :: running = ""

contains

  subroutine start()
    if (fstarpu_init(c_null_ptr) /= 0) error stop "StarPU did not start"
    call ok(starspec_init())
  end subroutine

  subroutine finish()
    call end_case()
    call ok(starspec_shutdown())
    call fstarpu_shutdown()
  end subroutine

  ! A case lasts until the next begins.
  subroutine begin(name)
    character(len=*), intent(in) :: name
    call end_case()
    print "(2a)", "[ RUN      ] ", name
    running = name
    assertions = 0
  end subroutine

  subroutine end_case()
    call ok(starspec_wait())
    if (running /= "") print "(2a)", "[       OK ] ", trim(running)
  end subroutine

  subroutine skip(name)
    character(len=*), intent(in) :: name
    print "(2a)", "[ RUN      ] ", name, "[  SKIPPED ] ", name
  end subroutine

  subroutine expect(condition)
    logical, intent(in) :: condition
    assertions = assertions + 1
    if (condition) return
    print "(a, i0, 2a)", "assertion ", assertions, " failed; the last error is: ", starspec_last_error()
    error stop
  end subroutine

  subroutine ok(status)
    integer, intent(in) :: status
    call expect(status == 0)
  end subroutine

  subroutine refused(status, words, code)
    integer, intent(in) :: status
    character(len=*), intent(in) :: words
    integer, intent(in), optional :: code
    integer :: expected
    expected = STARSPEC_EINVAL
    if (present(code)) expected = code
    call expect(status == -expected .and. index(starspec_last_error(), words) > 0)
  end subroutine

  subroutine destroy(arrays)
    type(starspec_array), intent(in) :: arrays(:)
    type(starspec_array) :: array
    integer :: i
    do i = 1, size(arrays)
      array = arrays(i)
      call ok(starspec_array_destroy(array))
    end do
  end subroutine

  ! A new array that holds a copy of values.
  type(starspec_array) function array_of(values, extents, tile) result(array)
    complex(dp), intent(in) :: values(:)
    integer, intent(in) :: extents(:)
    integer, intent(in), optional :: tile(:)
    call ok(starspec_array_create(array, STARSPEC_C128, extents, tile))
    call ok(starspec_array_write(array, values))
  end function

  ! The values are in the order of the elements.
  subroutine expect_values(array, values)
    type(starspec_array), intent(in) :: array
    complex(dp), intent(in) :: values(:)
    complex(dp) :: found(size(values))
    call ok(starspec_array_read(array, found))
    call expect(all(abs(found - values) < 1d-10))
  end subroutine

  function numbers(n)
    integer, intent(in) :: n
    complex(dp) :: numbers(n)
    integer :: i
    numbers = [(cmplx(i, mod(i*i, 7), dp), i=1, n)]
  end function

  ! The forward transform of each column, by its definition.
  function dft(x)
    complex(dp), intent(in) :: x(:, :)
    complex(dp) :: dft(size(x, 1), size(x, 2))
    integer :: j, k, n
    n = size(x, 1)
    dft = matmul(reshape([((exp(cmplx(0, -8*atan(1d0)*j*k/n, dp)), j=0, n - 1), k=0, n - 1)], [n, n]), x)
  end function
end module
