/* The init hook, for other libraries. */
#include "worker/hook.h"

#include "api/check.h"

int starspec_hook_register(starspec_hook_t *hook, const struct starspec_hook_spec *spec)
{
	TRY(check_may_block("starspec_hook_register()"));
	TRY(check_pointer(hook, "hook"));
	TRY(check_pointer(spec, "spec"));
	TRY(check_reserved(spec->reserved, sizeof spec->reserved, "spec"));
	if (!spec->create)
		return fail(EINVAL, "spec.create is NULL");
	return hook_register(spec, hook);
}

int starspec_hook_unregister(starspec_hook_t hook)
{
	TRY(check_may_block("starspec_hook_unregister()"));
	return hook_unregister(hook);
}

int starspec_hook_get_local(starspec_hook_t hook, void **object)
{
	TRY(check_pointer(hook, "hook"));
	TRY(check_pointer(object, "object"));
	return hook_get_local(hook, object);
}
