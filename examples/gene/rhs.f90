! The right-hand side of model.f90 as one chain. Arguments count axes from 1, and the text of statements from 0.
module gene_rhs
  use, intrinsic :: iso_fortran_env, only: error_unit
  use starspec
  use gene_model
  implicit none
  private
  public :: right_hand_side, record, finish, check

  type :: right_hand_side
    type(starspec_chain) :: chain
    type(starspec_options) :: recorded
    type(starspec_array) :: padded_f, f, chi, rhs, v, drift, mirror
  end type

contains

  subroutine check(status)
    integer, intent(in) :: status
    if (status == 0) return
    write (error_unit, "(a)") "gene-rhs: "//starspec_last_error()
    stop 1
  end subroutine

  subroutine record(r, p)
    type(right_hand_side), intent(out) :: r
    type(plasma), intent(inout), target :: p
    call check(starspec_array_register(r%padded_f, p%f))
    call check(starspec_array_register(r%chi, p%chi))
    call check(starspec_array_register(r%rhs, p%rhs))
    call check(starspec_array_register(r%v, p%v))
    call check(starspec_array_register(r%drift, p%drift))
    call check(starspec_array_register(r%mirror, p%mirror))
    call check(starspec_array_slice(r%f, r%padded_f, axis=4, first=3, last=p%nv + 2))
    call check(starspec_chain_create(r%chain))
    r%recorded = starspec_options(chain=r%chain)

    call check(starspec_assign( &
               "df_dz = (8*(f[0,0,1] - f[0,0,-1]) - (f[0,0,2] - f[0,0,-2])) * (1/(12*dz));"// &
               "near = ghost(f, 0,0,0,1) - ghost(f, 0,0,0,-1); far = ghost(f, 0,0,0,2) - ghost(f, 0,0,0,-2);"// &
               "df_dv = (8*near - far) * (1/(12*dv));"// &
               "rhs = mirror*df_dv - v*df_dz - I*index(1)*drift*f - bracket", &
               [starspec_arg("rhs", r%rhs), starspec_arg("f", r%f), starspec_arg("bracket", dealiased_bracket(r, p)), &
                starspec_arg("v", r%v), starspec_arg("drift", r%drift), starspec_arg("mirror", r%mirror), &
                starspec_arg("dz", p%dz), starspec_arg("dv", p%dv)], r%recorded))
  end subroutine

  ! {chi, f}, multiplied out on a grid half as fine again.
  type(starspec_array) function dealiased_bracket(r, p) result(bracket)
    type(right_hand_side), intent(in) :: r
    type(plasma), intent(in) :: p
    type(starspec_array) :: chi_x, chi_y, f_x, f_y, product, spectrum
    integer :: grid(2)
    call check(starspec_next_fast_length((3*p%nx + 1)/2, grid(1)))
    call check(starspec_next_fast_length(3*p%nky, grid(2)))
    chi_x = derivative_on_grid(r, r%chi, "freq(0, extent(0))", grid)
    chi_y = derivative_on_grid(r, r%chi, "index(1)", grid)
    f_x = derivative_on_grid(r, r%f, "freq(0, extent(0))", grid)
    f_y = derivative_on_grid(r, r%f, "index(1)", grid)
    product = planes(r, STARSPEC_F64, grid, like=r%f)
    spectrum = planes(r, STARSPEC_C128, [grid(1), grid(2)/2 + 1], like=r%f)
    bracket = planes(r, STARSPEC_C128, [p%nx, p%nky], like=r%f)
    call check(starspec_assign("product = chi_x*f_y - chi_y*f_x", &
                               [starspec_arg("product", product), starspec_arg("chi_x", chi_x), &
                                starspec_arg("chi_y", chi_y), starspec_arg("f_x", f_x), starspec_arg("f_y", f_y)], &
                               r%recorded))
    call check(starspec_fft_forward(spectrum, product, axes=[1, 2], halved=2, norm=STARSPEC_NORM_N, options=r%recorded))
    call check(starspec_spectrum_truncate(bracket, spectrum, halved=2, odd=.true., options=r%recorded))
  end function

  type(starspec_array) function derivative_on_grid(r, field, wavenumber, grid) result(values)
    type(right_hand_side), intent(in) :: r
    type(starspec_array), intent(in) :: field
    character(len=*), intent(in) :: wavenumber
    integer, intent(in) :: grid(2)
    type(starspec_array) :: derivative, padded
    type(starspec_array_info) :: info
    call check(starspec_array_get_info(field, info))
    derivative = planes(r, STARSPEC_C128, int(info%shape(:2)), like=field)
    padded = planes(r, STARSPEC_C128, [grid(1), grid(2)/2 + 1], like=field)
    values = planes(r, STARSPEC_F64, grid, like=field)
    call check(starspec_assign("d = I*"//wavenumber//"*u", [starspec_arg("d", derivative), starspec_arg("u", field)], &
                               r%recorded))
    call check(starspec_spectrum_pad(padded, derivative, halved=2, odd=.true., options=r%recorded))
    call check(starspec_fft_backward(values, padded, axes=[1, 2], halved=2, options=r%recorded))
  end function

  ! A temporary with one x-y plane for each that `like` has. Most are fused away, and never exist.
  type(starspec_array) function planes(r, type, plane, like)
    type(right_hand_side), intent(in) :: r
    integer, intent(in) :: type, plane(2)
    type(starspec_array), intent(in) :: like
    type(starspec_array_info) :: info
    call check(starspec_array_get_info(like, info))
    call check(starspec_chain_temporary(planes, r%chain, type, [plane, int(info%shape(3:6))]))
  end function

  ! Brings the registered memory up to date.
  subroutine finish(r)
    type(right_hand_side), intent(inout) :: r
    type(starspec_array) :: arrays(7)
    integer :: i
    call check(starspec_chain_destroy(r%chain))
    arrays = [r%f, r%padded_f, r%chi, r%rhs, r%v, r%drift, r%mirror]
    do i = 1, size(arrays)
      call check(starspec_array_destroy(arrays(i)))
    end do
  end subroutine
end module
