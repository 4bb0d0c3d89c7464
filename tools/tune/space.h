/* The environment variables to search, and the settings that they span. */
#ifndef TUNE_SPACE_H
#define TUNE_SPACE_H

#include "machine.h"

#include <stdbool.h>
#include <stddef.h>

enum { MAX_PARAMETERS = 16, MAX_VALUES = 64, MAX_COUNTED = 1000 };

struct parameter {
	char *name;
	const char *label; /* a short name for tables */
	/* Simplest first. values[0] is what the program gets without us, and NULL if that is unknown. */
	char *values[MAX_VALUES];
	int count;
	bool inherited; /* values[0] comes from our environment */
	bool coupled;	/* searched together with the parameter before it */
};

struct space {
	struct parameter parameters[MAX_PARAMETERS];
	int count;
	struct machine machine;
};

/* An index into each parameter's values. All zeros is the default. */
struct setting {
	unsigned char choice[MAX_PARAMETERS];
};

/* Why the text is no NAME=a,b,c, or NULL if it is one. */
const char *space_check_variation(const char *text);
/* The machine's usual parameters, and the checked variations. Returns false if there are too many parameters. */
bool space_init(struct space *space, const struct machine *machine, char *const *variations, int variation_count);
void space_free(struct space *space);

/* Steps parameters first to end - 1 through all their combinations. Returns false on wrapping round to zeros. */
bool space_next(const struct space *space, struct setting *setting, int first, int end);
/* The end of the run of coupled parameters that starts at first. */
int space_group_end(const struct space *space, int first);
/* False for a setting with more threads than cores, and for one that cannot differ from a simpler one. */
bool space_allows(const struct space *space, const struct setting *setting);
/* The settings that it allows, counted up to MAX_COUNTED. */
size_t space_size(const struct space *space);

/* The value of a parameter, or NULL where it stays unset. */
const char *setting_value(const struct space *space, const struct setting *setting, int parameter);
/* The number that StarPU will read from this variable, or `otherwise`. */
int setting_number(const struct space *space, const struct setting *setting, const char *name, int otherwise);
/* Grows with the number of changed variables, and then with how far they go. Zero for the default. */
int setting_complexity(const struct setting *setting);
/* A new string such as "workers=4 sched=eager", with labels or the variables' names, or "default". */
char *setting_describe(const struct space *space, const struct setting *setting, bool labels);

#endif
