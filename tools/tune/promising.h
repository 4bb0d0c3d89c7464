/* Guesses, from the settings that have been tried, which untried one is best. */
#ifndef TUNE_PROMISING_H
#define TUNE_PROMISING_H

#include "record.h"

/* Looks among the neighbours of all tried settings. Returns false if none has a chance. */
bool find_promising(const struct space *space, const struct record *record, struct setting *promising);

#endif
