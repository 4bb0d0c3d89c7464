# Fortran has no templates. This repeats the lines between `!@each SET...` and `!@end` for every member of the sets:
#
#   integer  32 and 64 bits                 @INTEGER@
#   scalar   the six element types          @TYPE@, and @CODE@ for its starspec_type
#   array    each type with ranks 1 to 8    the same, with @RANK@, @DIMS@, @CONTIGUOUS@, and @{x(#)} for x(1), x(2), ...
#   data     each type with ranks 0 to 8    the same
#
# @ID@ is a suffix that tells the copies apart.
BEGIN {
	types = split("f32 f64 c64 c128 i32 i64", names, " ")
	split("real(c_float) real(c_double) complex(c_float_complex) complex(c_double_complex) " \
	      "integer(c_int32_t) integer(c_int64_t)", declarations, " ")
}

function write_for_integers(text, id,    bits, copy) {
	for (bits = 32; bits <= ("integer" in sets ? 64 : 32); bits += 32) {
		copy = text
		gsub(/@INTEGER@/, "integer(c_int" bits "_t)", copy)
		gsub(/@ID@/, id ("integer" in sets ? "_int" bits : ""), copy)
		printf "%s", copy
	}
}

function for_each_axis(pattern, rank,    axis, item, list) {
	for (axis = 1; axis <= rank; axis++) {
		item = pattern
		gsub(/#/, axis, item)
		list = list (axis > 1 ? ", " : "") item
	}
	return list
}

function write_for(type, rank,    text) {
	text = block
	gsub(/@TYPE@/, declarations[type], text)
	gsub(/@CODE@/, "STARSPEC_" toupper(names[type]), text)
	gsub(/@DIMS@/, rank ? "(" for_each_axis(":", rank) ")" : "", text)
	gsub(/@CONTIGUOUS@/, rank ? ", contiguous" : "", text)
	gsub(/@RANK@/, rank, text)
	while (match(text, /@[{][^}]*[}]/))
		text = substr(text, 1, RSTART - 1) for_each_axis(substr(text, RSTART + 2, RLENGTH - 3), rank) \
		       substr(text, RSTART + RLENGTH)
	write_for_integers(text, "_" names[type] "_" rank)
}

function write_block(    type, rank) {
	if (!("scalar" in sets || "array" in sets || "data" in sets))
		write_for_integers(block, "")
	else
		for (type = 1; type <= types; type++)
			for (rank = ("array" in sets); rank <= ("scalar" in sets ? 0 : 8); rank++)
				write_for(type, rank)
}

$1 == "!@each" {
	split("", sets)
	for (i = 2; i <= NF; i++)
		sets[$i]
	block = ""
	inside = 1
	next
}
$1 == "!@end" { write_block(); inside = 0; next }
inside { block = block $0 "\n"; next }
{ print }
