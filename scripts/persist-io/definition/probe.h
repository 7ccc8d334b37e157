/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_DEFINITION_PROBE_H
#define PERSIST_IO_DEFINITION_PROBE_H

#include "base/util.h"

/* The parts of KIND:[PATH:]PLACE[@0xOFFSET][(ARGUMENTS)]. */
struct probe {
	const char *kind;	/* with its colon */
	char *path;		/* without quotes; NULL for a probe in the kernel */
	char *place;		/* a function, or an offset */
	char *offset;		/* "0x...": where that function was found in the file; or NULL */
	const char *arguments;	/* the end of the word, with the brackets; may be empty */
};

/* Whether @source starts as a probe does. A tracepoint that really has that name wins. */
bool is_probe(const char *source);

/* Returns false, with nothing to free, if @source lacks the form. The module says what is wrong. */
bool probe_parse(struct probe *probe, const char *source);
void probe_free(struct probe *probe);

bool is_uprobe(const char *source);

/* The word for those parts, to be freed. */
char *probe_spell(const struct probe *probe);

/* Any source's word, to be freed: without the offset that an upgrade of the program would move. */
char *source_without_offset(const char *source);
/* The same, and without arguments. */
char *source_name(const char *source);

/* Whether two words fetch the same, however they separate their arguments. */
bool same_arguments(const char *a, const char *b);

#endif
