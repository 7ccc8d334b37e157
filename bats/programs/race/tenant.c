// SPDX-License-Identifier: GPL-2.0
/*
 * Direct probes serve only the kernel's own modules, and perf serves the rest, so there is a
 * tenant of each kind. For each, one worker loads it, fires its tracepoint and tries to unload
 * it, over and over. Another makes events on that tracepoint, which must keep it loaded.
 */
#define _GNU_SOURCE
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/perf_persistent.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "lib/pmu.h"
#include "lib/seeded.h"
#include "lib/tally.h"
#include "race/live.h"
#include "race/shared.h"
#include "race/tenant.h"

#define MODULES		"/modules/"

static int unload(const char *name)
{
	return syscall(SYS_delete_module, name, O_NONBLOCK);
}

static void fire_ours(void)
{
	for (int hits = 1 + below(20); hits; hits--)
		must(write_file("/sys/module/test_tracepoint/parameters/hit", "1"));
}

/* A new host adapter is asked what it has. Once it is gone, only events hold scsi_mod. */
static void fire_scsi(void)
{
	load_module(MODULES "scsi_debug.ko", "fake_rw=1 delay=0 no_uld=1");
	must(unload("scsi_debug"));
}

static const struct tenant {
	const char *module, *file, *parameters, *tracepoint;
	void (*fire)(void);
	enum tick unloaded, held;
} tenants[NR_TENANTS] = {
	[OURS] = { "test_tracepoint", MODULES "test_tracepoint.ko", "", "test_tracepoint:test_hit",
		   fire_ours, OURS_UNLOADED, OURS_HELD },
	[IN_TREE] = { "scsi_mod", MODULES "scsi_mod.ko", "scan=sync", "scsi:scsi_dispatch_cmd_start",
		      fire_scsi, IN_TREE_UNLOADED, IN_TREE_HELD },
};

bool has_in_tree_tenant(void)
{
	return !access(tenants[IN_TREE].file, F_OK) && !access(MODULES "scsi_debug.ko", F_OK);
}

static void cycle(enum tenancy which)
{
	const struct tenant *tenant = &tenants[which];
	/* Each tenant has a process of its own. */
	static bool is_loaded;

	/* It stays through the rest that follows, or few events would find it. */
	if (!is_loaded) {
		load_module(tenant->file, tenant->parameters);
		is_loaded = true;
		return;
	}
	tenant->fire();
	is_loaded = unload(tenant->module);
	if (is_loaded && errno != EWOULDBLOCK)
		err(1, "cannot unload %s", tenant->module);
	if (!is_loaded)
		tick(tenant->unloaded);
}

/* The event has the tenant's tracepoint as source 1. */
static void hold(enum tenancy which, const char *name)
{
	const struct tenant *tenant = &tenants[which];
	const int fd = must(open_node(name, O_RDONLY));

	if (which == OURS && is_direct(fd, 1))
		errx(1, "%s has a direct probe", tenant->tracepoint);
	if (!unload(tenant->module))
		errx(1, "%s was unloaded from under an event", tenant->module);
	/* Its tracepoints are there while it is still being loaded, and that proves nothing. */
	if (errno == EWOULDBLOCK)
		tick(is_direct(fd, 1) ? IN_TREE_DIRECT : tenant->held);
	else if (errno != EBUSY)
		err(1, "cannot try to unload %s", tenant->module);

	/* Its other worker may be resting for long. */
	for (int naps = 50; naps && !count_on(fd, 1, -1) && !must_let_go(); naps--)
		nap(200);
	buffer_size = 4096;
	begin_reading(fd);
	read_passes(fd);
	close(fd);
}

/* The tracepoint comes with the definition, or by a change. Either may find it gone. */
static void probe(enum tenancy which)
{
	const char *name = lodger_name(which), *wanted = tenants[which].tracepoint;
	const int control = try_control(O_WRONLY);
	const bool at_once = one_in(2);
	bool has_it = at_once;
	char line[256];

	if (control < 0)
		return;
	snprintf(line, sizeof(line), "%s %s %s size=8k\n", name, tracepoint, at_once ? wanted : "");
	if (worked(write(control, line, strlen(line)), ENOENT, EEXIST)) {
		for (int tries = 20; !has_it && tries && !must_let_go(); tries--) {
			has_it = worked(change(name, wanted), ENOENT);
			nap(50);
		}
		/* The rest go at once, and so perhaps in the middle of a hit. */
		if (has_it && !one_in(4))
			hold(which, name);
	}
	close(control);
	/* Or the tenant would never be free to go. */
	if (has_it && one_in(2)) {
		const unsigned long long unloads = shared->ticks[tenants[which].unloaded];

		while (shared->ticks[tenants[which].unloaded] == unloads && !must_let_go())
			nap(200);
	}
}

void step_cycle_ours(void)
{
	cycle(OURS);
}

void step_probe_ours(void)
{
	probe(OURS);
}

void step_cycle_in_tree(void)
{
	cycle(IN_TREE);
}

void step_probe_in_tree(void)
{
	probe(IN_TREE);
}
