! The arguments that say how an array is spread over ranks.
integer, intent(in) :: comm
integer, intent(in), optional :: tile(:)
integer(c_int), intent(in), optional, target, contiguous :: ranks(:)
integer(c_int64_t), intent(in), optional :: first_tag, tag_count
