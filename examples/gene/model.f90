! A right-hand side like that of the plasma code GENE, and a plain serial version of it:
!
!   rhs = -v df/dz + mirror df/dv - i ky drift f - {chi, f},     {a, b} = da/dx db/dy - da/dy db/dx
!
! f(kx, ky, z, v, mu, species) is the spectrum of a field that is real in x and y, so it holds ky >= 0 only.
! z is periodic, and v has two ghost cells at each end.
module gene_model
  implicit none
  integer, parameter :: dp = kind(1d0)
  real(dp), parameter :: pi = 4*atan(1d0)
  complex(dp), parameter :: i_unit = (0, 1)

  type :: plasma
    integer :: nx, nky, nz, nv, nmu, species
    real(dp) :: dz, dv
    complex(dp), allocatable, dimension(:, :, :, :, :, :) :: f, chi, rhs
    real(dp), allocatable :: v(:, :, :, :), drift(:, :, :, :), mirror(:, :, :, :, :)
  end type

contains

  ! An axis of extent 1 is one that the quantity does not depend on.
  subroutine set_up(p, n)
    type(plasma), intent(out) :: p
    integer, intent(in) :: n(6)
    integer :: z, v, mu, status
    p = plasma(n(1), n(2), n(3), n(4), n(5), n(6), 2*pi/n(3), 6d0/n(4))
    allocate (p%f(n(1), n(2), n(3), -1:n(4) + 2, n(5), n(6)), p%chi(n(1), n(2), n(3), 1, n(5), n(6)), &
              p%rhs(n(1), n(2), n(3), n(4), n(5), n(6)), p%v(1, 1, 1, n(4)), p%drift(1, 1, n(3), n(4)), &
              p%mirror(1, 1, n(3), 1, n(5)), stat=status)
    if (status /= 0) error stop "not enough memory for this size"
    p%v(1, 1, 1, :) = [((v - 0.5d0)*p%dv - 3, v=1, p%nv)]
    do z = 1, p%nz
      p%drift(1, 1, z, :) = 0.1d0*cos(z*p%dz)*p%v(1, 1, 1, :)**2
      p%mirror(1, 1, z, 1, :) = [(0.2d0*mu/p%nmu*sin(z*p%dz), mu=1, p%nmu)]
    end do
    call fill_with_noise(p%f)
    call fill_with_noise(p%chi)
    p%chi = p%chi/(p%nx*p%nky)**1.5d0
    p%f(:, :, :, [-1, 0, p%nv + 1, p%nv + 2], :, :) = 0
  end subroutine

  ! Every mode is excited, so that aliasing would show.
  subroutine fill_with_noise(field)
    complex(dp), intent(out) :: field(:, :, :, :, :, :)
    real(dp), allocatable :: noise(:, :, :, :, :, :)
    integer :: i, nx
    nx = size(field, 1)
    allocate (noise(nx, size(field, 2), size(field, 3), size(field, 4), size(field, 5), size(field, 6)))
    call random_seed(size=i)
    call random_seed(put=spread(size(field, 4), 1, i))
    call random_number(noise)
    field = exp(2*pi*i_unit*noise)
    do i = 1, nx/2 + 1
      field(modulo(1 - i, nx) + 1, 1, :, :, :, :) = conjg(field(i, 1, :, :, :, :))
    end do
    field(1, 1, :, :, :, :) = 0
    if (mod(nx, 2) == 0) field(nx/2 + 1, :, :, :, :, :) = 0
  end subroutine

  function serial_rhs(p, z, v, mu, s) result(rhs)
    type(plasma), intent(in) :: p
    integer, intent(in) :: z, v, mu, s
    complex(dp) :: rhs(p%nx, p%nky)
    real(dp), parameter :: weight(-2:2) = [1, -8, 0, 8, -1]/12d0
    integer :: k
    rhs = -bracket(p%chi(:, :, z, 1, mu, s), p%f(:, :, z, v, mu, s))
    do k = -2, 2
      rhs = rhs - p%v(1, 1, 1, v)*weight(k)/p%dz*p%f(:, :, modulo(z + k - 1, p%nz) + 1, v, mu, s) &
            + p%mirror(1, 1, z, 1, mu)*weight(k)/p%dv*p%f(:, :, z, v + k, mu, s)
    end do
    do k = 1, p%nky
      rhs(:, k) = rhs(:, k) - i_unit*(k - 1)*p%drift(1, 1, z, v)*p%f(:, k, z, v, mu, s)
    end do
  end function

  ! The sum over all pairs of modes p + q = k. It has no transform, and so nothing to dealias.
  function bracket(a, b) result(c)
    complex(dp), intent(in) :: a(0:, 0:), b(0:, 0:)
    complex(dp) :: c(0:ubound(a, 1), 0:ubound(a, 2))
    integer :: kx, ky, px, py, top_x, top_y
    top_x = ubound(a, 1)/2
    top_y = ubound(a, 2)
    c = 0
    do ky = 0, top_y
      do kx = -top_x, top_x
        associate (total => c(modulo(kx, size(a, 1)), ky))
          do py = ky - top_y, top_y
            do px = max(kx, 0) - top_x, min(kx, 0) + top_x
              total = total - (px*ky - py*kx)*mode(a, px, py)*mode(b, kx - px, ky - py)
            end do
          end do
        end associate
      end do
    end do
  end function

  complex(dp) function mode(a, kx, ky)
    complex(dp), intent(in) :: a(0:, 0:)
    integer, intent(in) :: kx, ky
    mode = a(modulo(sign(1, ky)*kx, size(a, 1)), abs(ky))
    if (ky < 0) mode = conjg(mode)
  end function
end module
