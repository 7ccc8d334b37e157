// SPDX-License-Identifier: GPL-2.0
/*
 * memory_failure:memory_failure_event, which only Linux 6.19 and 7.0 have under that name, and no
 * guest runs those. Writing a number to the parameter "pfn" fires it.
 */
#include <linux/kstrtox.h>
#include <linux/module.h>

#define CREATE_TRACE_POINTS
#include "test_renamed.h"

static int pfn_set(const char *text, const struct kernel_param *param)
{
	unsigned long pfn;
	int err;

	err = kstrtoul(text, 0, &pfn);
	if (!err)
		trace_memory_failure_event(pfn);
	return err;
}

module_param_call(pfn, pfn_set, NULL, NULL, 0200);

MODULE_DESCRIPTION("A renamed tracepoint for the tests of perf_persistent");
MODULE_LICENSE("GPL");
