! Error messages, and C's text in Fortran. No function here has a result of deferred length: gfortran keeps such a
! length in a static variable, which threads would share.
module starspec_text
  use, intrinsic :: iso_c_binding
  use, intrinsic :: iso_fortran_env, only: output_unit
  use starspec_types
  use starspec_c_calls
  implicit none
  private
  public :: starspec_last_error, starspec_set_last_error, starspec_version
  public :: fail, decimal, shape_text, capture, start_capture, print_capture

  ! What a C function writes to a FILE.
  type :: capture
    type(c_ptr) :: stream = c_null_ptr, text = c_null_ptr
    integer(c_size_t) :: length = 0
  end type

  interface
    pure integer(c_size_t) function strlen(text) bind(c)
      import
      type(c_ptr), value :: text
    end function
    ! Not memcpy(), since a pure function may not write to an argument.
    pure subroutine bcopy(source, destination, bytes) bind(c)
      import
      type(c_ptr), value :: source
      character(kind=c_char), intent(out) :: destination(*)
      integer(c_size_t), value :: bytes
    end subroutine
    type(c_ptr) function open_memstream(text, length) bind(c)
      import
      type(c_ptr), value :: text, length
    end function
    integer(c_int) function fclose(stream) bind(c)
      import
      type(c_ptr), value :: stream
    end function
    subroutine c_free(memory) bind(c, name="free")
      import
      type(c_ptr), value :: memory
    end subroutine
  end interface

contains

  pure function starspec_last_error() result(message)
    character(len=strlen(c_last_error())) :: message
    call bcopy(c_last_error(), message, len(message, c_size_t))
  end function

  pure function starspec_version() result(version)
    character(len=strlen(c_version())) :: version
    call bcopy(c_version(), version, len(version, c_size_t))
  end function

  subroutine starspec_set_last_error(message)
    character(len=*), intent(in) :: message
    call c_set_last_error(trim(message)//c_null_char)
  end subroutine

  integer function fail(code, message)
    integer, intent(in) :: code
    character(len=*), intent(in) :: message
    call starspec_set_last_error(message)
    fail = -code
  end function

  character(len=20) function decimal(number)
    integer(c_int64_t), intent(in) :: number
    write (decimal, "(i0)") number
  end function

  character(len=21*STARSPEC_MAX_DIMS + 2) function shape_text(shape)
    integer(c_size_t), intent(in) :: shape(:)
    write (shape_text, "(a, *(i0, :, ','))") "(", shape
    shape_text = trim(shape_text)//")"
  end function

  integer function start_capture(output) result(status)
    type(capture), intent(out), target :: output
    status = 0
    output%stream = open_memstream(c_loc(output%text), c_loc(output%length))
    if (.not. c_associated(output%stream)) status = fail(STARSPEC_ENOMEM, "no memory for the text")
  end function

  ! Ends the capture, and writes its lines unless status is a failure already.
  subroutine print_capture(output, status, unit)
    type(capture), intent(inout), target :: output
    integer, intent(inout) :: status
    integer, intent(in), optional :: unit
    character(kind=c_char), pointer :: text(:)
    integer :: destination
    destination = output_unit
    if (present(unit)) destination = unit
    if (fclose(output%stream) /= 0) status = fail(STARSPEC_ENOMEM, "no memory for the text")
    if (status == 0) then
      call c_f_pointer(output%text, text, [output%length])
      status = write_lines(destination, text)
    end if
    call c_free(output%text)
  end subroutine

  integer function write_lines(unit, text) result(status)
    integer, intent(in) :: unit
    character(kind=c_char), intent(in) :: text(:)
    character(len=200) :: why
    integer :: first, i
    status = 0
    first = 1
    do i = 1, size(text)
      if (text(i) /= c_new_line .and. i < size(text)) cycle
      write (unit, "(*(a))", iostat=status, iomsg=why) text(first:merge(i - 1, i, text(i) == c_new_line))
      if (status /= 0) then
        status = fail(STARSPEC_EIO, "cannot write to unit: "//why)
        return
      end if
      first = i + 1
    end do
  end function
end module
