! The optional arguments of every transform, and the struct that make_fft_spec() fills from them.
integer, intent(in), optional :: axes(:), halved, norm
logical, intent(in), optional :: destroy_input
type(c_fft_spec) :: spec
