! starspec_cuda.h for Fortran, to use beside the module starspec. A stream is a c_ptr, and a cufftHandle a c_int.
module starspec_cuda
  use, intrinsic :: iso_c_binding, only: c_int
  use starspec_types, only: starspec_layout, starspec_workspace
  use starspec_c_structs, only: c_fft_spec
  use starspec_c_worker_calls, only: c_cufft_get_local_plan, starspec_stream_enter => c_stream_enter, &
    starspec_stream_leave => c_stream_leave
  use starspec_codelets, only: workspace_or_none
  use starspec_convert, only: make_fft_spec
  implicit none
  private
  public :: starspec_cufft_get_local_plan, starspec_stream_enter, starspec_stream_leave

contains

  integer function starspec_cufft_get_local_plan(plan, out, in, axes, halved, norm, destroy_input, workspace) &
    result(status)
    integer(c_int), intent(inout) :: plan
    type(starspec_layout), intent(in) :: out, in
    include "fft_arguments.inc"
    type(starspec_workspace), intent(in), optional :: workspace
    status = make_fft_spec(spec, axes, halved, norm, destroy_input)
    if (status == 0) status = c_cufft_get_local_plan(plan, out, in, spec, workspace_or_none(workspace))
  end function
end module
