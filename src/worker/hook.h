/* Objects of other libraries, one on each worker. */
#ifndef STARSPEC_WORKER_HOOK_H
#define STARSPEC_WORKER_HOOK_H

#include <starspec_codelet.h>

int hook_register(const struct starspec_hook_spec *spec, struct starspec_hook **result);
int hook_unregister(struct starspec_hook *hook);
/* The newest first, since it may use an older one. */
int hooks_unregister_all(void);
int hook_get_local(const struct starspec_hook *hook, void **object);

#endif
