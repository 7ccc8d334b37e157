// SPDX-License-Identifier: GPL-2.0
/*
 * A breakpoint made in the kernel, with any options. While this is loaded, the
 * event "watch" has each write to the parameter "watched". Loading fails as the
 * making of the event does.
 *
 * It looks its two functions up when it loads, so that one build of the test
 * modules serves every build of perf_persistent.
 */
#include <linux/hw_breakpoint.h>
#include <linux/module.h>
#include <linux/perf_event.h>

#include "perf_persistent.h"

static char *options;
module_param(options, charp, 0);

static int watched;
module_param(watched, int, 0644);

static struct perf_persistent *watch;
static typeof(perf_persistent_release) *release;

static int __init test_breakpoint_init(void)
{
	const struct perf_event_attr attr = {
		.type = PERF_TYPE_BREAKPOINT,
		.bp_type = HW_BREAKPOINT_W,
		.bp_addr = (unsigned long)&watched,
		.bp_len = sizeof(watched),
	};
	typeof(__perf_persistent_create_attr) *create;

	release = symbol_get(perf_persistent_release);
	if (!release)
		return -ENOENT;
	/* It cannot be missing, now that we hold its module. */
	create = symbol_get(__perf_persistent_create_attr);
	watch = create(KBUILD_MODNAME, "watch", &attr, options);
	symbol_put(__perf_persistent_create_attr);
	if (IS_ERR(watch))
		symbol_put(perf_persistent_release);
	return PTR_ERR_OR_ZERO(watch);
}
module_init(test_breakpoint_init);

static void __exit test_breakpoint_exit(void)
{
	release(watch);
	symbol_put(perf_persistent_release);
}
module_exit(test_breakpoint_exit);

MODULE_DESCRIPTION("A breakpoint made in the kernel for the tests of perf_persistent");
MODULE_LICENSE("GPL");
