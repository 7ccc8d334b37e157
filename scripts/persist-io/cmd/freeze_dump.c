// SPDX-License-Identifier: GPL-2.0
/* Saves a freeze or a snapshot in a folder of dumps, once. */
#include <errno.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cmd/commands.h"
#include "cmd/freeze_dump.h"
#include "create/family.h"
#include "module/device.h"

/* Returns false if the event has gone. Its files in sysfs go a little after its device. */
static bool hold(struct recording *recording, const char *name)
{
	if (device_try_open(recording, name))
		return true;
	if (!is_denied(errno) && (event_attribute_is(name, "refcount", "0") || !event_exists(name)))
		return false;
	/* This has the remedies. */
	device_open(recording, name);
	return true;
}

void freeze_prepare_dump(const char *name, const struct dump_folder *folder)
{
	struct recording recording;

	if (hold(&recording, name))
		recording_close(&recording);
	dump_folder_prepare(folder);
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

/* A snapshot that is held cannot make way for a newer one, so this comes after the lock. */
static bool save(const struct frozen_event *event, const struct dump_folder *folder,
		 const char *base, const char *file)
{
	struct recording recording;
	bool is_same;

	if (!hold(&recording, event->name))
		return false;
	is_same = recording.info.created == event->created;
	if (is_same) {
		/* Or a lower limit would never take effect on a full disk. */
		dump_folder_trim(folder, NULL);
		run_dump(event->name, file);
	}
	recording_close(&recording);
	if (is_same)
		dump_folder_trim(folder, base);
	return is_same;
}

bool freeze_dump(const struct frozen_event *event, u64 boot_real, const struct dump_folder *folder)
{
	const int lock = dump_folder_lock(folder);
	char *found = dump_folder_find(folder, event->name, event->freeze->time);
	char *base = found ?: dump_name(event->name, event->freeze->time, boot_real);
	char *file = dump_folder_path(folder, base);
	const bool is_saved = found || save(event, folder, base, file);
	struct buf out = {};

	close(lock);
	if (found)
		note("this freeze is saved already");
	if (is_saved)
		buf_printf(&out, "%s\n", file);
	buf_print(&out);
	buf_free(&out);
	free(file);
	free(base);
	return is_saved;
}
