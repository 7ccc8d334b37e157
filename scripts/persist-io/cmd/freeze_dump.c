// SPDX-License-Identifier: GPL-2.0
/* Keeps a folder of dumps, with one for each freeze. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "cmd/commands.h"
#include "cmd/freeze_dump.h"
#include "machine/host.h"
#include "module/device.h"

void freeze_prepare_dump(const char *name, const char *path)
{
	char *inside = xasprintf("%s/.", path);
	struct recording recording;

	device_open(&recording, name);
	recording_close(&recording);
	if (mkdir(path, 0700) && errno != EEXIST)
		die("cannot make the folder %s: %m", path);
	if (faccessat(AT_FDCWD, inside, R_OK | W_OK | X_OK, AT_EACCESS))
		die("cannot save dumps in %s: %m", path);
	free(inside);
}

/* This part of a file's name tells freezes apart. The date cannot, as the clock may be set. */
static char *make_ending(const struct freeze *freeze)
{
	struct machine *host = host_machine();

	return xasprintf("%.8s-%llu.data", host->ops->boot_id(host), freeze->time);
}

/* A dump that has since been compressed counts too. */
static char *find_dump(const char *path, const char *name, const char *ending)
{
	char *pattern = xasprintf("%s.*.%s*", name, ending), *found = NULL;
	struct dirent **entries;
	const int count = scandir(path, &entries, NULL, alphasort);

	if (count < 0)
		die("cannot list %s: %m", path);
	for (int i = 0; i < count; i++) {
		if (!found && !fnmatch(pattern, entries[i]->d_name, 0))
			found = xstrdup(entries[i]->d_name);
		free(entries[i]);
	}
	free(entries);
	free(pattern);
	return found;
}

static char *name_dump(const char *name, u64 real_time, const char *ending)
{
	const time_t second = real_time / NSEC_PER_SEC;
	struct tm utc = {};
	char date[32];

	gmtime_r(&second, &utc);
	strftime(date, sizeof(date), "%Y%m%dT%H%M%SZ", &utc);
	return xasprintf("%s.%s.%s", name, date, ending);
}

/* The command is made to run once in a process. */
static void run_dump(const char *name, const char *file)
{
	const pid_t child = fork();
	int status;

	if (!child)
		exit(dump_whole(name, file));
	if (child < 0 || waitpid(child, &status, 0) < 0)
		die("cannot run the dump: %m");
	if (status)
		die("the freeze of '%s' is not saved; try 'persist-ctl dump %s -o FILE'", name, name);
}

void freeze_dump(const char *name, const struct freeze *freeze, u64 boot_real, const char *path)
{
	char *ending = make_ending(freeze), *found, *base, *file;
	const int folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	struct buf out = {};

	if (folder < 0)
		die("cannot open %s: %m", path);
	/* Where a file system has no locks, a second copy is better than none. */
	flock(folder, LOCK_EX);

	found = find_dump(path, name, ending);
	base = found ?: name_dump(name, boot_real + freeze->time, ending);
	file = xasprintf("%s%s%s", path, path[strlen(path) - 1] == '/' ? "" : "/", base);
	if (found)
		note("this freeze is saved already");
	else
		run_dump(name, file);
	close(folder);

	buf_printf(&out, "%s\n", file);
	buf_print(&out);
	buf_free(&out);
	free(file);
	free(base);
	free(ending);
}
