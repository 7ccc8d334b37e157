/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_CREATE_FAMILY_H
#define PERSIST_IO_CREATE_FAMILY_H

#include "base/util.h"

#define COMPANION_MARK "--late"

/*
 * An event's sources are fixed, so those that appear later go to companions,
 * NAME--late1 and on. The event and its companions are a family. Their names are
 * all that joins them, since no file is sure to survive switch_root.
 */
struct family {
	char **members;
	size_t count;
};

/* Those of the family of @name that exist, in order of name. With NULL, all. No snapshots. */
void family_find(struct family *family, const char *name);
void family_free(struct family *family);

/* The length of @name without the suffix of a companion. */
size_t family_name_length(const char *name);

bool is_of_family(const char *member, const char *name);

static inline bool is_companion(const char *name)
{
	return name[family_name_length(name)];
}

bool event_exists(const char *name);

/* Its name cannot tell, since anybody may call an event NAME--snap1. */
bool is_snapshot(const char *name);
bool family_has_snapshots(const struct family *family);

/* The first line of one of an event's files, to be freed; or NULL, with errno set. */
char *event_attribute(const char *name, const char *file);
bool event_attribute_is(const char *name, const char *file, const char *value);

/* Whether its rings are in reserved memory. */
bool event_survives(const char *event);

#endif
