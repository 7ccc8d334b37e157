/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _PERSISTENT_SOURCE_PROBE_H
#define _PERSISTENT_SOURCE_PROBE_H

#include <linux/types.h>

#define PERSISTENT_PROBE_MAX_ARGS	32
/* Short enough for the command that deletes a kprobe event, which has 64 bytes. */
#define PERSISTENT_PROBE_EVENT_SIZE	48

struct persistent_lookup;

/**
 * struct persistent_probe_word - "KIND:PLACE(ARG,...)", cut up
 * @place: what follows the kind
 * @args: printable ASCII, with no blanks
 * @nr_args: how many there are
 * @text: a copy of the word, which holds all those at their own offsets
 */
struct persistent_probe_word {
	char *place;
	char *args[PERSISTENT_PROBE_MAX_ARGS];
	unsigned int nr_args;
	char text[];
};

struct persistent_probe_word *persistent_probe_split(const struct persistent_lookup *lookup);
int persistent_probe_refuse_arg(const struct persistent_lookup *lookup,
				const struct persistent_probe_word *word, unsigned int index,
				const char *cause);
void persistent_probe_name_event(char event[PERSISTENT_PROBE_EVENT_SIZE], const char *label);

#endif /* _PERSISTENT_SOURCE_PROBE_H */
