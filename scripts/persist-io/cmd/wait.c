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
#include "create/family.h"
#include "definition/definition.h"
#include "module/instance.h"

/* As timeout(1) has it. */
#define EXIT_TIMED_OUT 124
#define KERNEL_UEVENTS 1

enum { FROZEN, UEVENTS, TIMER, NR_WATCHED };

struct waiter {
	const char *name;
	const char *timeout;	/* as typed; NULL for none */
	s64 duration;		/* what is left of it */
	const char *dump_dir;
	bool companions;
	int folder;
	struct freeze freeze;
};

static void parse(struct waiter *waiter, const struct arguments *arguments)
{
	const struct option_rule rules[] = {
		OPTION_VALUE("timeout", 0, NULL, &waiter->timeout),
		OPTION_VALUE("dump-dir", 0, "a folder", &waiter->dump_dir),
		OPTION_FLAG("companions", 0, &waiter->companions),
		{}
	};

	waiter->name = options_parse_one(arguments, rules, NULL);
	if (waiter->timeout && !duration_parse(waiter->timeout, &waiter->duration))
		usage_error("--timeout needs a duration such as 90, 30s, 5m or 1h30m");
	need_event(waiter->name);
}

static void __noreturn die_released(const struct waiter *waiter)
{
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
	if (waiter->folder < 0)
		die("cannot open %s: %m", path);
	free(path);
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
}

/* Returns false if the time ran out. */
static bool sleep_until_frozen(struct waiter *waiter)
{
	/* By the count, so that a freeze is seen even if someone has already armed it again. */
	const u64 before = waiter->freeze.count;
	struct pollfd watched[NR_WATCHED] = {
		[FROZEN] = { openat(waiter->folder, "frozen", O_RDONLY | O_CLOEXEC), POLLPRI },
		[UEVENTS] = { open_uevents(), POLLIN },
		[TIMER] = { waiter->timeout ? open_timer(waiter->duration) : -1, POLLIN },
	};

	for (;;) {
		drain(waiter, watched);
		load(waiter);
		if (waiter->freeze.count != before || watched[TIMER].revents)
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
	return waiter->freeze.count != before;
}

static u64 boot_real(void)
{
	return clock_now(CLOCK_REALTIME) - clock_now(CLOCK_BOOTTIME);
}

static void announce(const struct waiter *waiter)
{
	struct buf out = {};

	buf_printf(&out, "%s froze ", waiter->name);
	freeze_describe(&out, &waiter->freeze, boot_real());
	if (waiter->dump_dir) {
		note("%s", buf_string(&out));
	} else {
		buf_char(&out, '\n');
		buf_print(&out);
	}
	buf_free(&out);
}

/* systemd starts no second run for a freeze that comes during the first, so that is ours too. */
static void dump_freezes(struct waiter *waiter)
{
	for (;;) {
		const u64 count = waiter->freeze.count;

		freeze_dump(waiter->name, &waiter->freeze, boot_real(), waiter->dump_dir);
		if (!freeze_load(&waiter->freeze, waiter->folder))
			return;
		if (!waiter->freeze.frozen || waiter->freeze.count != count)
			note("'%s' was started meanwhile, so newer records may have replaced some in that dump",
			     waiter->name);
		if (waiter->freeze.count == count)
			return;
		announce(waiter);
	}
}

/* Returns false if the time ran out. */
static bool wait_for_freeze(struct waiter *waiter, bool is_companion)
{
	const u64 start = clock_now(CLOCK_BOOTTIME);
	bool stopped;

	if (waiter->dump_dir)
		freeze_prepare_dump(waiter->name, waiter->dump_dir);

	/* In this order, or a freeze in between would pass for a stop. */
	stopped = reads_zero(waiter, "enable");
	load(waiter);
	if (!waiter->freeze.frozen) {
		if (is_companion && (stopped || !has_trigger(waiter))) {
			note("'%s' is left out, since it %s", waiter->name,
			     stopped ? "is stopped" : "has no trigger");
			return true;
		}
		if (stopped)
			note("'%s' is stopped, and cannot freeze before 'persist-ctl start %s'",
			     waiter->name, waiter->name);
		if ((waiter->timeout && waiter->duration <= 0) || !sleep_until_frozen(waiter)) {
			note("timed out: '%s' is not frozen", waiter->name);
			return false;
		}
		waiter->duration -= clock_now(CLOCK_BOOTTIME) - start;
	}
	announce(waiter);
	if (waiter->dump_dir)
		dump_freezes(waiter);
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
		close(waiter->folder);
		waiter->name = family.members[i];
		open_event(waiter);
		in_time &= wait_for_freeze(waiter, true);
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
	struct waiter waiter = {};

	parse(&waiter, arguments);
	open_event(&waiter);
	if (!has_trigger(&waiter))
		die("'%s' has no trigger, and so never freezes; create it with --freeze-on",
		    waiter.name);
	return wait_for_freeze(&waiter, false) && see_to_companions(&waiter) ? EXIT_SUCCESS :
									       EXIT_TIMED_OUT;
}
