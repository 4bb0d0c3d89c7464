! Evaluates a GENE-like right-hand side with starspec, and checks it against the serial version.
program gene
  use, intrinsic :: iso_c_binding, only: c_null_ptr
  use, intrinsic :: iso_fortran_env, only: error_unit, int64
  use fstarpu_mod
  use starspec
  use gene_model
  use gene_rhs
  implicit none
  integer :: extents(6) = [16, 8, 8, 8, 4, 2], repeats(1) = 10
  logical :: explain = .false.
  type(plasma), target, save :: p
  type(right_hand_side) :: r

  call read_arguments()
  print "(a, *(i0, :, ' x '))", "f(kx, ky, z, v, mu, species): ", extents
  call set_up(p, extents)
  if (fstarpu_init(c_null_ptr) /= 0) error stop "StarPU did not start"
  call check(starspec_init())
  call record(r, p)
  if (explain) call check(starspec_chain_print(r%chain))
  call check(starspec_chain_warm_up(r%chain))
  call evaluate("first evaluation", 1)
  call evaluate("later ones, each", repeats(1))
  call finish(r)
  call check(starspec_shutdown())
  call fstarpu_shutdown()
  call compare()

contains

  subroutine evaluate(label, times)
    character(len=*), intent(in) :: label
    integer, intent(in) :: times
    integer(int64) :: start, now, rate
    integer :: i
    call system_clock(start, rate)
    do i = 1, times
      call check(starspec_chain_submit(r%chain))
    end do
    call check(starspec_wait())
    call system_clock(now)
    print "(a, ':', f12.3, ' ms')", label, 1d3*real(now - start, dp)/real(rate, dp)/times
  end subroutine

  ! The serial bracket costs the square of a plane's size, so a large field is checked on planes spread over it.
  subroutine compare()
    real(dp), parameter :: affordable_pairs = 3d8, golden = (sqrt(5d0) - 1)/2
    complex(dp), allocatable :: expected(:, :)
    real(dp) :: error, worst
    integer :: planes, checked, i, plane, at(3:6), axis
    planes = product(extents(3:))
    checked = int(min(real(planes, dp), 2 + affordable_pairs/(real(p%nx, dp)*p%nky)**2))
    worst = 0
    do i = 0, checked - 1
      plane = merge(i, int(modulo(i*golden, 1d0)*planes), checked == planes)
      at = [(mod(plane/product(extents(3:axis - 1)), extents(axis)) + 1, axis=3, 6)]
      allocate (expected, source=serial_rhs(p, at(3), at(4), at(5), at(6)))
      error = sum(abs(p%rhs(:, :, at(3), at(4), at(5), at(6)) - expected))/max(sum(abs(expected)), 1d0)
      deallocate (expected)
      if (.not. error <= 1d-12) then
        write (error_unit, "(a, 4(1x, i0), a, es9.2)") "WRONG: the plane at", at, " is off by", error
        stop 1
      end if
      worst = max(worst, error)
    end do
    print "(a, i0, a, i0, a, es9.2)", "agrees with serial loops on ", checked, " of ", planes, " planes, to", worst
  end subroutine

  subroutine read_arguments()
    character(len=256) :: option
    integer :: i
    i = 0
    do while (i < command_argument_count())
      i = i + 1
      call get_command_argument(i, option)
      select case (option)
      case ("--size")
        call read_numbers(i, extents, "--size takes six positive whole numbers, such as 16,8,8,8,4,2")
        if (product(real(extents, dp) + [0, 0, 0, 4, 0, 0]) > huge(1)) call refuse("--size is too large")
      case ("--repeat")
        call read_numbers(i, repeats, "--repeat takes a positive whole number")
      case ("--explain")
        explain = .true.
      case ("--help", "-h")
        print "(a)", "Usage: gene-rhs [--size NX,NKY,NZ,NV,NMU,SPECIES] [--repeat N] [--explain]", &
          "Evaluates a GENE-like right-hand side as one chain, and checks it against a serial version.", &
          "  --size     the field's extents (16,8,8,8,4,2; for a GPU, try 64,32,24,24,8,2)", &
          "  --repeat   evaluations to time (10)", "  --explain  print what the chain becomes"
        stop
      case default
        call refuse("unknown option "//trim(option))
      end select
    end do
  end subroutine

  ! Reads the next argument, as numbers between commas.
  subroutine read_numbers(position, numbers, complaint)
    integer, intent(inout) :: position
    integer, intent(out) :: numbers(:)
    character(len=*), intent(in) :: complaint
    character(len=256) :: text
    integer :: status, i
    position = position + 1
    call get_command_argument(position, text, status=status)
    numbers = 0
    if (status == 0 .and. verify(trim(text), "0123456789,") == 0 .and. &
        count([(text(i:i) == ",", i=1, len(text))]) == size(numbers) - 1) read (text, *, iostat=status) numbers
    if (status /= 0 .or. any(numbers < 1)) call refuse(complaint)
  end subroutine

  subroutine refuse(why)
    character(len=*), intent(in) :: why
    write (error_unit, "(a)") "gene-rhs: "//why//"; see --help"
    stop 2
  end subroutine
end program
