// SPDX-License-Identifier: GPL-2.0
/* A folder of recovered boots. Its files are a stored format, which docs/api/crash-memory.md describes. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "base/outfile.h"
#include "crash/folder.h"

#define DIGITS4 "[0-9][0-9][0-9][0-9]"
#define HEX4 "[0-9a-f][0-9a-f][0-9a-f][0-9a-f]"
#define STEM DIGITS4 DIGITS4 "T" DIGITS4 "[0-9][0-9]Z-" HEX4 HEX4

const char *const ending_names[NR_ENDINGS] = {
	[PERSISTENT_ENDING_NONE] = "unknown",
	[PERSISTENT_ENDING_PANIC] = "panic",
	[PERSISTENT_ENDING_EMERGENCY] = "emergency",
	[PERSISTENT_ENDING_RESTART] = "restart",
	[PERSISTENT_ENDING_HALT] = "halt",
	[PERSISTENT_ENDING_POWER_OFF] = "poweroff",
};

static const struct {
	const char *key;
	size_t offset;
	size_t room;		/* of a text; 0 for a number */
} fields[] = {
#define TEXT(name) { #name, offsetof(struct kept_boot, name), sizeof(((struct kept_boot *)0)->name) }
#define NUMBER(name) { #name, offsetof(struct kept_boot, name), 0 }
	TEXT(boot_id), NUMBER(time), TEXT(kernel), TEXT(reason), NUMBER(oopses), NUMBER(events),
	NUMBER(records), NUMBER(damaged),
};

static char *path_of(const char *folder, const char *stem, const char *ending)
{
	return xasprintf("%s%s%s%s", folder, folder[strlen(folder) - 1] == '/' ? "" : "/", stem, ending);
}

char *kept_boot_dump(const struct kept_boot *boot, const char *folder, const char *event)
{
	char *ending = xasprintf(".%s.data", event), *path = path_of(folder, boot->stem, ending);

	free(ending);
	return path;
}

/* A later release may have more keys. */
static void parse_line(struct kept_boot *boot, char *line)
{
	const char *key = strsep(&line, " "), *value = line ?: "";

	for (size_t i = 0; i < ARRAY_SIZE(fields); i++) {
		char *field = (char *)boot + fields[i].offset;

		if (strcmp(key, fields[i].key))
			continue;
		if (fields[i].room)
			snprintf(field, fields[i].room, "%s", value);
		else
			*(u64 *)field = strtoull(value, NULL, 10);
	}
	for (size_t i = 0; !strcmp(key, "ending") && i < NR_ENDINGS; i++)
		if (!strcmp(value, ending_names[i]))
			boot->ending = i;
	if (!strcmp(key, "state"))
		boot->is_lost = !strcmp(value, "lost");
}

static int is_summary(const struct dirent *entry)
{
	return !fnmatch(STEM ".boot", entry->d_name, 0);
}

bool kept_boots_list(struct kept_boots *boots, const char *folder)
{
	struct dirent **names;
	const int count = scandir(folder, &names, is_summary, alphasort);

	*boots = (struct kept_boots){};
	if (count < 0)
		return errno == ENOENT;
	boots->each = xcalloc(count + 1, sizeof(*boots->each));
	for (int i = 0; i < count; i++) {
		struct kept_boot *boot = &boots->each[boots->count];
		char *path = path_of(folder, names[i]->d_name, "");
		char *text = read_file(AT_FDCWD, path, NULL), *rest = text, *line;

		memcpy(boot->stem, names[i]->d_name, sizeof(boot->stem) - 1);
		while ((line = next_line(&rest))) {
			*strchrnul(line, '\r') = '\0';
			parse_line(boot, line);
		}
		boots->count += !!text;
		free(text);
		free(path);
		free(names[i]);
	}
	free(names);
	return true;
}

/* A vmcore and the reserved memory may differ on the time of one crash. */
void kept_boot_name(struct kept_boot *boot, const struct kept_boots *kept)
{
	const time_t second = boot->time;
	struct tm utc = {};
	size_t length;

	for (u32 i = 0; i < kept->count; i++) {
		if (!strcmp(kept->each[i].boot_id, boot->boot_id)) {
			strcpy(boot->stem, kept->each[i].stem);
			return;
		}
	}
	gmtime_r(&second, &utc);
	length = strftime(boot->stem, sizeof(boot->stem), "%Y%m%dT%H%M%SZ", &utc);
	snprintf(boot->stem + length, sizeof(boot->stem) - length, "-%.8s", boot->boot_id);
}

void kept_boot_write(const struct kept_boot *boot, const char *folder)
{
	char *path = path_of(folder, boot->stem, ".boot");
	struct buf text = {};
	struct outfile file;

	buf_printf(&text, "state %s\nending %s\n", boot->is_lost ? "lost" : "saved", ending_names[boot->ending]);
	for (size_t i = 0; i < ARRAY_SIZE(fields); i++) {
		const char *field = (const char *)boot + fields[i].offset;

		if (fields[i].room)
			buf_printf(&text, "%s %s\n", fields[i].key, field);
		else
			buf_printf(&text, "%s %llu\n", fields[i].key, *(const u64 *)field);
	}
	outfile_open(&file, path);
	buf_flush(&text, file.fd, path);
	outfile_commit(&file);
	buf_free(&text);
	free(path);
}

static bool remove_file(const char *folder, const char *file, const char *ending)
{
	char *path = path_of(folder, file, ending);
	const bool is_gone = !unlink(path) || errno == ENOENT;

	if (!is_gone)
		note("cannot delete %s: %m", path);
	free(path);
	return is_gone;
}

/* The summary goes last, so that a run that is cut short leaves no dump that nothing would delete. */
static bool delete_boot(const char *folder, const struct kept_boot *boot, u32 keep)
{
	char *pattern = xasprintf("%s.*.data", boot->stem);
	DIR *files = opendir(folder);
	const struct dirent *file;
	bool is_gone = files;

	while (files && (file = readdir(files)))
		if (!fnmatch(pattern, file->d_name, 0))
			is_gone &= remove_file(folder, file->d_name, "");
	if (files)
		closedir(files);
	free(pattern);
	if (!is_gone || !remove_file(folder, boot->stem, ".boot"))
		return false;
	note("deleted the boot %s, to keep only %u", boot->stem, keep);
	return true;
}

bool kept_boots_trim(const char *folder, u32 keep, const char *spared)
{
	struct kept_boots boots;
	bool has_worked = true;
	u32 left;

	if (!kept_boots_list(&boots, folder))
		die("cannot list %s: %m", folder);
	left = boots.count;
	for (int crashes = 0; crashes <= 1; crashes++) {
		for (u32 i = 0; i < boots.count && left > keep; i++) {
			const struct kept_boot *boot = &boots.each[i];

			if (ending_is_clean(boot->ending) == crashes || !strcmp(boot->boot_id, spared))
				continue;
			has_worked &= delete_boot(folder, boot, keep);
			left--;
		}
	}
	free(boots.each);
	return has_worked;
}
