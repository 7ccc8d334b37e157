/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _PERSISTENT_FILTER_PATTERN_H
#define _PERSISTENT_FILTER_PATTERN_H

#include "filter/program.h"

/* Does a string pass @step? It has @size bytes, which need not include a NUL. */
bool persistent_pattern_matches(const struct persistent_step *step, const char *string,
				unsigned int size);

#endif /* _PERSISTENT_FILTER_PATTERN_H */
