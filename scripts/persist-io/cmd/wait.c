// SPDX-License-Identifier: GPL-2.0
/* persist-ctl wait. It watches sysfs, since an open device would keep a released event alive. */
#include <errno.h>
#include <fcntl.h>
#include <linux/netlink.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/moment.h"
#include "cmd/commands.h"
#include "cmd/freeze_dump.h"
#include "cmd/input.h"
#include "cmd/snapshot_watch.h"
#include "create/family.h"
#include "definition/definition.h"
#include "module/instance.h"

/* As timeout(1) has it. */
#define EXIT_TIMED_OUT 124
#define KERNEL_UEVENTS 1

enum { FROZEN, LATEST_SNAPSHOT, UEVENTS, TIMER, NR_WATCHED };

struct waiter {
	const char *name;
	const char *timeout;	/* as typed; NULL for none */
	s64 duration;		/* what is left of it */
	struct dump_folder dumps;	/* its path is NULL for none */
	bool companions;
	bool if_exists;
	u64 began;
	bool was_triggered;	/* the first event, so that its companions' triggers fire too */

	/* Of the event in hand. */
	int folder;
	u64 created;
	char *parent;		/* NULL unless it is a snapshot */
	struct freeze freeze;
	struct snapshot_watch watch;
};

/* With the units of size=, and T. */
static void parse(struct waiter *waiter, const struct arguments *arguments)
{
	const char *max_size = NULL;
	const struct option_rule rules[] = {
		OPTION_VALUE("timeout", 0, NULL, &waiter->timeout),
		OPTION_VALUE("dump-dir", 0, "a folder", &waiter->dumps.path),
		OPTION_VALUE("max-size", 0, NULL, &max_size),
		OPTION_FLAG("companions", 0, &waiter->companions),
		OPTION_FLAG("if-exists", 0, &waiter->if_exists),
		{}
	};

	waiter->name = options_parse_one(arguments, rules, NULL);
	if (waiter->timeout && !duration_parse(waiter->timeout, &waiter->duration))
		usage_error("--timeout needs a duration such as 90, 30s, 5m or 1h30m");
	if (max_size && !waiter->dumps.path)
		usage_error("--max-size limits the folder of --dump-dir, which is missing");
	if (max_size)
		waiter->dumps.max_size = parse_max_size(max_size);
	if (!waiter->if_exists)
		need_event(waiter->name);
}

static void __noreturn die_gone(const struct waiter *waiter)
{
	note("'%s' has gone%s", waiter->name, waiter->dumps.path ? " before it could be saved" : "");
	exit(waiter->if_exists ? EXIT_SUCCESS : EXIT_FAILURE);
}

static void __noreturn die_released(const struct waiter *waiter)
{
	if (waiter->if_exists || waiter->parent)
		die_gone(waiter);
	die("'%s' was released while waiting for it to freeze", waiter->name);
}

static bool reads_zero(const struct waiter *waiter, const char *file)
{
	char *text = read_file(waiter->folder, file, NULL);
	bool zero;

	if (!text)
		die_released(waiter);
	zero = *text == '0';
	free(text);
	return zero;
}

static void load(struct waiter *waiter)
{
	/* The uevent comes when the last reference has gone, but before the files have. */
	if (!freeze_load(&waiter->freeze, waiter->folder) || reads_zero(waiter, "refcount"))
		die_released(waiter);
}

static bool has_trigger(const struct waiter *waiter)
{
	char *definition = read_file(waiter->folder, "definition", NULL);
	bool has;

	if (!definition)
		die_released(waiter);
	has = shown_has_trigger(definition);
	free(definition);
	return has;
}

static void open_event(struct waiter *waiter)
{
	char *path = xasprintf(INSTANCES "/%s", waiter->name);

	waiter->folder = open(path, O_PATH | O_CLOEXEC);
	if (waiter->folder < 0 && errno != ENOENT)
		die("cannot open %s: %m", path);
	free(path);
	if (waiter->folder < 0 || !sysfs_number(waiter->folder, "created", &waiter->created))
		die_gone(waiter);
	waiter->parent = sysfs_line(waiter->folder, "snapshot_of");
	if (waiter->parent && !*waiter->parent) {
		free(waiter->parent);
		waiter->parent = NULL;
	}
	waiter->watch = (struct snapshot_watch){
		.event = waiter->name,
		.sysfs = waiter->folder,
		.created = waiter->created,
		.dumps = waiter->dumps.path ? &waiter->dumps : NULL,
	};
}

static void close_event(struct waiter *waiter)
{
	close(waiter->folder);
	free(waiter->parent);
}

/* Removing a sysfs file wakes nobody who polls it, so only a uevent tells of a release. */
static int open_uevents(void)
{
	const struct sockaddr_nl address = { .nl_family = AF_NETLINK, .nl_groups = KERNEL_UEVENTS };
	int fd = socket(AF_NETLINK, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK,
			NETLINK_KOBJECT_UEVENT);

	if (fd >= 0 && !bind(fd, (const struct sockaddr *)&address, sizeof(address)))
		return fd;
	note("cannot listen for uevents, so a release of the event will go unnoticed: %m");
	if (fd >= 0)
		close(fd);
	return -1;
}

static int open_timer(s64 duration)
{
	const struct itimerspec when = {
		.it_value = { .tv_sec = duration / NSEC_PER_SEC, .tv_nsec = duration % NSEC_PER_SEC },
	};
	int fd = timerfd_create(CLOCK_BOOTTIME, TFD_CLOEXEC);

	if (fd < 0 || timerfd_settime(fd, 0, &when, NULL))
		die("cannot set the timeout: %m");
	return fd;
}

/* What they say does not matter: the state is read afresh afterwards. */
static void drain(const struct waiter *waiter, const struct pollfd *watched)
{
	char byte;

	while (recv(watched[UEVENTS].fd, &byte, 1, 0) >= 0 || errno == ENOBUFS)
		;
	if (pread(watched[FROZEN].fd, &byte, 1, 0) < 0)
		die_released(waiter);
	/* The released module has no such file. */
	if (watched[LATEST_SNAPSHOT].fd >= 0 && pread(watched[LATEST_SNAPSHOT].fd, &byte, 1, 0) < 0)
		die_released(waiter);
}

static struct pollfd watch_file(const struct waiter *waiter, const char *file)
{
	return (struct pollfd){ openat(waiter->folder, file, O_RDONLY | O_CLOEXEC), POLLPRI, 0 };
}

/* Until it has frozen more often than @freezes, or a snapshot was given. False if time ran out. */
static bool sleep_until_triggered(struct waiter *waiter, u64 freezes)
{
	struct pollfd watched[NR_WATCHED] = {
		[FROZEN] = watch_file(waiter, "frozen"),
		[LATEST_SNAPSHOT] = watch_file(waiter, "latest_snapshot"),
		[UEVENTS] = { open_uevents(), POLLIN },
		[TIMER] = { waiter->timeout ? open_timer(waiter->duration) : -1, POLLIN },
	};
	bool is_done;

	for (;;) {
		drain(waiter, watched);
		load(waiter);
		is_done = snapshot_watch_check(&waiter->watch) || waiter->freeze.count != freezes;
		if (is_done || watched[TIMER].revents)
			break;
		if (!has_trigger(waiter))
			die("a change has removed the last trigger of '%s', so it never freezes",
			    waiter->name);
		if (poll(watched, NR_WATCHED, -1) < 0 && errno != EINTR)
			die("cannot wait: %m");
	}
	for (int i = 0; i < NR_WATCHED; i++)
		if (watched[i].fd >= 0)
			close(watched[i].fd);
	return is_done;
}

/* systemd starts no second run for a freeze that comes during the first, so that is ours too. */
static void give_freezes(struct waiter *waiter)
{
	const struct frozen_event event = { waiter->name, waiter->created, &waiter->freeze };
	u64 count;

	do {
		count = waiter->freeze.count;
		waiter->was_triggered |= !freeze_is_by_hand(&waiter->freeze);
		announce(waiter->name, waiter->parent, &waiter->freeze, waiter->dumps.path);
		if (!waiter->dumps.path)
			return;
		if (!freeze_dump(&event, boot_real(), &waiter->dumps))
			die_gone(waiter);
		if (!freeze_load(&waiter->freeze, waiter->folder))
			return;
		if (!waiter->freeze.frozen || waiter->freeze.count != count)
			note("'%s' was started meanwhile, so newer records may have replaced some in that dump",
			     waiter->name);
	} while (waiter->freeze.count != count);
}

static bool only_checks(const struct waiter *waiter)
{
	return waiter->timeout && waiter->duration <= 0;
}

static bool is_left_out(const struct waiter *waiter, bool stopped)
{
	const char *why = stopped ? "is stopped" :
			  !has_trigger(waiter) ? "has no trigger" :
			  !waiter->was_triggered ? "has nothing new" : NULL;

	if (why)
		note("'%s' is left out, since it %s", waiter->name, why);
	return why;
}

/* It may be frozen by hand all the same, and then udev's unit may find it started again. */
static void need_trigger(struct waiter *waiter)
{
	if (!has_trigger(waiter) && !(only_checks(waiter) && waiter->freeze.count))
		die("'%s' has no trigger, and so never freezes; create it with --freeze-on or --snapshot-on",
		    waiter->name);
}

/* Returns false if the time ran out. */
static bool wait_for_trigger(struct waiter *waiter, bool is_companion)
{
	const u64 start = clock_now(CLOCK_BOOTTIME);
	bool stopped, gave;
	u64 freezes, snapshots;

	/* In this order, or a freeze in between would pass for a stop. */
	stopped = reads_zero(waiter, "enable");
	load(waiter);
	/* By the count, so that a freeze is seen even if someone has already armed it again. */
	freezes = waiter->freeze.count;
	/* Snapshots that were taken by hand may be there to save. */
	sysfs_number(waiter->folder, "snapshots_taken", &snapshots);
	if (!is_companion && !waiter->freeze.frozen && !snapshots)
		need_trigger(waiter);
	if (waiter->dumps.path)
		freeze_prepare_dump(waiter->name, &waiter->dumps);
	gave = snapshot_watch_begin(&waiter->watch, is_companion ? waiter->began : ~0ULL);
	if (waiter->freeze.frozen) {
		give_freezes(waiter);
		return true;
	}
	if (gave)
		return true;

	if (!is_companion)
		need_trigger(waiter);
	else if (is_left_out(waiter, stopped))
		return true;
	if (stopped)
		note("'%s' is stopped, and cannot freeze before 'persist-ctl start %s'",
		     waiter->name, waiter->name);
	if (only_checks(waiter) || !sleep_until_triggered(waiter, freezes)) {
		note("timed out: '%s' is not frozen, and has no new snapshot", waiter->name);
		return false;
	}
	waiter->duration -= clock_now(CLOCK_BOOTTIME) - start;
	waiter->was_triggered |= waiter->watch.was_triggered;
	if (waiter->freeze.count != freezes)
		give_freezes(waiter);
	return true;
}

/* Only now are they listed, since apply may have made one during the wait. */
static bool see_to_companions(struct waiter *waiter)
{
	const char *name = waiter->name;
	struct buf left = {};
	struct family family;
	bool in_time = true;

	family_find(&family, name);
	for (size_t i = 0; i < family.count; i++) {
		if (!strcmp(family.members[i], name))
			continue;
		if (!waiter->companions) {
			buf_printf(&left, " %s", family.members[i]);
			continue;
		}
		close_event(waiter);
		waiter->name = family.members[i];
		open_event(waiter);
		in_time &= wait_for_trigger(waiter, true);
	}
	if (left.length)
		note("the companions of '%s' are left out:%s; --companions includes them", name,
		     buf_string(&left));
	waiter->name = name;
	buf_free(&left);
	family_free(&family);
	return in_time;
}

int command_wait(const struct arguments *arguments)
{
	struct waiter waiter = { .began = clock_now(CLOCK_BOOTTIME) };
	bool in_time;

	parse(&waiter, arguments);
	open_event(&waiter);
	in_time = wait_for_trigger(&waiter, false) && see_to_companions(&waiter);
	close_event(&waiter);
	return in_time ? EXIT_SUCCESS : EXIT_TIMED_OUT;
}
