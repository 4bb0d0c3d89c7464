#include "graph/fuse.h"
#include "graph/lower.h"

/* The statements of one call share passes even where fusion is off. */
int lower_assign(const struct request *request, struct sequence *sequence)
{
	TRY(expr_lower(request->detail, request->bindings, request->operand_count, sequence));
	return fuse_passes(sequence);
}
