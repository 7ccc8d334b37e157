// SPDX-License-Identifier: GPL-2.0
/* The files in a folder of dumps: their names, and the limit on their size. */
#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "cmd/dump_folder.h"
#include "cmd/options.h"
#include "definition/names.h"
#include "machine/host.h"
#include "module/snapshots.h"

#define DIGITS "0123456789"
/* Between the event's name and the time: '#' is a digit, and 'x' a hexadecimal one. */
#define MIDDLE ".########T######Z.xxxxxxxx-"
#define DATE_LENGTH strlen(".########T######Z")

u64 parse_max_size(const char *text)
{
	static const char units[] = "KMGT";
	const char *unit;
	int shift = 0;
	char *end;
	u64 size;

	errno = 0;
	size = strtoull(text, &end, 10);
	unit = *end ? strchr(units, toupper((u8)*end)) : NULL;
	if (unit) {
		shift = 10 * (unit - units + 1);
		end += strcasecmp(end + 1, "iB") ? 1 : 2;
	}
	if (!isdigit((u8)*text) || errno || !size || size > ~0ULL >> shift ||
	    (*end && strcasecmp(end, "B")))
		usage_error("--max-size needs a size above 0, such as 500M or 2G");
	return size << shift;
}

char *dump_folder_path(const struct dump_folder *folder, const char *file)
{
	const char *path = folder->path;

	return xasprintf("%s%s%s", path, path[strlen(path) - 1] == '/' ? "" : "/", file);
}

void dump_folder_prepare(const struct dump_folder *folder)
{
	char *inside = dump_folder_path(folder, ".");

	if (mkdir(folder->path, 0700) && errno != EEXIST)
		die("cannot make the folder %s: %m", folder->path);
	if (faccessat(AT_FDCWD, inside, R_OK | W_OK | X_OK, AT_EACCESS))
		die("cannot save dumps in %s: %m", folder->path);
	free(inside);
}

int dump_folder_lock(const struct dump_folder *folder)
{
	const int fd = open(folder->path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	if (fd < 0)
		die("cannot open %s: %m", folder->path);
	/* Where a file system has no locks, a second copy is better than none. */
	flock(fd, LOCK_EX);
	return fd;
}

/* This tells one moment from all others. The date cannot, as the clock may be set. */
static char *stamp(u64 time)
{
	struct machine *host = host_machine();

	return xasprintf("%.8s-%llu", machine_boot_id(host), time);
}

char *dump_name(const char *event, u64 time, u64 boot_real)
{
	const time_t second = (boot_real + time) / NSEC_PER_SEC;
	char date[32], *ending = stamp(time), *name;
	struct tm utc = {};

	gmtime_r(&second, &utc);
	strftime(date, sizeof(date), "%Y%m%dT%H%M%SZ", &utc);
	name = xasprintf("%s.%s.%s.data", event, date, ending);
	free(ending);
	return name;
}

/* A dump that has since been compressed counts too. */
char *dump_folder_find(const struct dump_folder *folder, const char *event, u64 time)
{
	char *ending = stamp(time), *pattern = xasprintf("%s.*.%s.data*", event, ending);
	struct dirent **entries;
	const int count = scandir(folder->path, &entries, NULL, alphasort);
	char *found = NULL;

	if (count < 0)
		die("cannot list %s: %m", folder->path);
	for (int i = 0; i < count; i++) {
		if (!found && !fnmatch(pattern, entries[i]->d_name, 0))
			found = xstrdup(entries[i]->d_name);
		free(entries[i]);
	}
	free(entries);
	free(pattern);
	free(ending);
	return found;
}

static bool is_of_snapshot(const char *event)
{
	const char *number = event + strlen(event);

	while (number > event && strchr(DIGITS, number[-1]))
		number--;
	return *number && number - event > (long)strlen(SNAPSHOT_INFIX) &&
	       value_of(number - strlen(SNAPSHOT_INFIX), SNAPSHOT_INFIX);
}

/*
 * Only a snapshot's name, just as dump_name() makes it. A file that was renamed is the user's,
 * and a freeze's must outlast a storm: there is no second until somebody starts the event.
 */
static int has_our_name(const struct dirent *entry)
{
	const char *at = strchrnul(entry->d_name, '.');
	char *event = xasprintf("%.*s", (int)(at - entry->d_name), entry->d_name);
	bool fits = is_name(event) && is_of_snapshot(event);

	free(event);
	for (const char *form = MIDDLE; fits && *form; form++, at++) {
		if (*form == '#' || *form == 'x')
			fits = *at && strchr(*form == '#' ? DIGITS : DIGITS "abcdef", *at);
		else
			fits = *at == *form;
	}
	return fits && strspn(at, DIGITS) && !strcmp(at + strspn(at, DIGITS), ".data");
}

/* By the date of the trigger; within a second, by the time since boot. */
static int by_age(const struct dirent **a, const struct dirent **b)
{
	const char *one = strchr((*a)->d_name, '.'), *other = strchr((*b)->d_name, '.');

	return strncmp(one, other, DATE_LENGTH) ?:
	       strverscmp(one + strlen(MIDDLE), other + strlen(MIDDLE));
}

static u64 size_of(const struct dump_folder *folder, const char *file)
{
	char *path = dump_folder_path(folder, file);
	struct stat status;
	const bool is_dump = !lstat(path, &status) && S_ISREG(status.st_mode);

	free(path);
	return is_dump ? status.st_size : 0;
}

static bool delete_dump(const struct dump_folder *folder, const char *file, u64 size)
{
	char *path = dump_folder_path(folder, file);
	bool is_gone = true;

	if (!unlink(path)) {
		note("deleted %s, of %llu bytes, to stay within --max-size", path, size);
	} else if (errno != ENOENT) {
		note("cannot delete %s: %m", path);
		is_gone = false;
	}
	free(path);
	return is_gone;
}

void dump_folder_trim(const struct dump_folder *folder, const char *spared)
{
	struct dirent **entries;
	const char *kept = spared;
	u64 total = 0, *sizes;
	int count;

	if (!folder->max_size)
		return;
	count = scandir(folder->path, &entries, has_our_name, by_age);
	if (count < 0)
		die("cannot list %s: %m", folder->path);
	sizes = xcalloc(count + 1, sizeof(*sizes));
	for (int i = 0; i < count; i++) {
		sizes[i] = size_of(folder, entries[i]->d_name);
		total += sizes[i];
		if (!spared && sizes[i])
			kept = entries[i]->d_name;
	}
	for (int i = 0; i < count && total > folder->max_size; i++)
		if (sizes[i] && strcmp(entries[i]->d_name, kept) &&
		    delete_dump(folder, entries[i]->d_name, sizes[i]))
			total -= sizes[i];
	if (spared && total > folder->max_size)
		note("the dumps still take %llu bytes, which is over --max-size; the new one is kept",
		     total);
	for (int i = 0; i < count; i++)
		free(entries[i]);
	free(entries);
	free(sizes);
}

static int open_bookmark(const struct dump_folder *folder, const char *event, int flags)
{
	char *file = xasprintf(".%s.snapshots", event), *path = dump_folder_path(folder, file);
	const int fd = open(path, flags | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC, 0600);

	free(path);
	free(file);
	return fd;
}

u32 dump_folder_recall(const struct dump_folder *folder, const char *event, u64 created)
{
	const int fd = open_bookmark(folder, event, O_RDONLY);
	char line[64] = "", *ours = stamp(created);
	const char *rest = NULL;

	if (fd >= 0 && read(fd, line, sizeof(line) - 1) > 0)
		rest = value_of(line, ours);
	if (fd >= 0)
		close(fd);
	free(ours);
	return rest && *rest == ' ' ? strtoul(rest, NULL, 10) : 0;
}

/* In place and at one length, so that it needs no new block and is never seen empty. */
void dump_folder_remember(const struct dump_folder *folder, const char *event, u64 created,
			  u32 number)
{
	char *ours = stamp(created), *line = xasprintf("%-32s %10u\n", ours, number);
	const int fd = open_bookmark(folder, event, O_WRONLY | O_CREAT);

	if (fd < 0 || write(fd, line, strlen(line)) < 0)
		note("cannot note in %s which snapshots are saved: %m", folder->path);
	if (fd >= 0)
		close(fd);
	free(line);
	free(ours);
}
