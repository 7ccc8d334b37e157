// SPDX-License-Identifier: GPL-2.0
/* An event and its companions, as sysfs shows them to any user. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "create/family.h"
#include "definition/definition.h"
#include "module/device.h"

size_t family_name_length(const char *name)
{
	const size_t length = strlen(name), mark = strlen(COMPANION_MARK);
	size_t number = length;

	while (number && name[number - 1] >= '0' && name[number - 1] <= '9')
		number--;
	if (number == length || number < mark || strncmp(name + number - mark, COMPANION_MARK, mark))
		return length;
	return number - mark;
}

bool is_of_family(const char *member, const char *name)
{
	return !strcmp(member, name) ||
	       (family_name_length(member) == strlen(name) && !strncmp(member, name, strlen(name)));
}

void family_find(struct family *family, const char *name)
{
	struct dirent **entries = NULL;
	const int count = scandir(INSTANCES, &entries, NULL, alphasort);

	if (count < 0 && errno != ENOENT)
		die("cannot list %s: %m", INSTANCES);
	*family = (struct family){ .members = xcalloc(count > 0 ? count : 1, sizeof(char *)) };
	for (int i = 0; i < count; i++) {
		const char *member = entries[i]->d_name;

		if (*member != '.' && (!name || is_of_family(member, name)) && !is_snapshot(member))
			family->members[family->count++] = xstrdup(member);
		free(entries[i]);
	}
	free(entries);
}

void family_free(struct family *family)
{
	while (family->count)
		free(family->members[--family->count]);
	free(family->members);
	family->members = NULL;
}

bool event_exists(const char *name)
{
	char *path = xasprintf(INSTANCES "/%s", name);
	const bool exists = !access(path, F_OK);

	free(path);
	return exists;
}

bool is_snapshot(const char *name)
{
	char *parent = strstr(name, "--snap") ? event_attribute(name, "snapshot_of") : NULL;
	const bool is = parent && *parent;

	free(parent);
	return is;
}

bool family_has_snapshots(const struct family *family)
{
	struct dirent **entries = NULL;
	const int count = scandir(INSTANCES, &entries, NULL, alphasort);
	bool has = false;

	for (int i = 0; i < count; i++) {
		for (size_t j = 0; j < family->count && is_snapshot(entries[i]->d_name); j++)
			has |= event_attribute_is(entries[i]->d_name, "snapshot_of",
						  family->members[j]);
		free(entries[i]);
	}
	free(entries);
	return has;
}

char *event_attribute(const char *name, const char *file)
{
	char *path = xasprintf(INSTANCES "/%s/%s", name, file);
	char *text = read_file(AT_FDCWD, path, NULL);

	if (text)
		*strchrnul(text, '\n') = '\0';
	free(path);
	return text;
}

bool event_attribute_is(const char *name, const char *file, const char *value)
{
	char *text = event_attribute(name, file);
	const bool same = text && !strcmp(text, value);

	free(text);
	return same;
}

bool event_survives(const char *event)
{
	char *text = event_attribute(event, "definition");
	const bool survives = text && shown_survives(text);

	free(text);
	return survives;
}
