! The last argument of every operation, and the struct that make_options() fills from it.
type(starspec_options), intent(in), optional, target :: options
type(c_options) :: fields
