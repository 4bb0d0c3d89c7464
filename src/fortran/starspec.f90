! starspec.h, starspec_signal.h, starspec_tuning.h and starspec_codelet.h for Fortran. See docs/fortran.md.
module starspec
  use starspec_types
  use starspec_c_calls, only: starspec_init => c_init, starspec_shutdown => c_shutdown, starspec_wait => c_wait
  use starspec_c_worker_calls, only: &
    starspec_cache_get_limits => c_cache_get_limits, starspec_cache_clear => c_cache_clear, &
    starspec_cache_get_stats => c_cache_get_stats, starspec_set_planner => c_set_planner, &
    starspec_region_begin => c_region_begin, starspec_region_end => c_region_end
  use starspec_text, only: starspec_last_error, starspec_set_last_error, starspec_version
  use starspec_convert, only: starspec_array, starspec_chain, starspec_options, starspec_customize_function
  use starspec_bindings, only: starspec_arg, starspec_raw_arg, starspec_layout_of
  use starspec_arrays
  use starspec_data
  use starspec_operations
  use starspec_chains
  use starspec_tuning
  use starspec_codelets
  implicit none
  private :: tile_index, workspace_or_none
end module
