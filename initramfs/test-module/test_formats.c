// SPDX-License-Identifier: GPL-2.0
/*
 * Tracepoints whose print formats have what libtraceevent gets wrong. Writing
 * a number to the parameter "hit" fires each, with that in fields of all types.
 */
#include <linux/kstrtox.h>
#include <linux/module.h>

#define CREATE_TRACE_POINTS
#include "test_formats.h"

static int hit_set(const char *text, const struct kernel_param *param)
{
	s64 value;
	int err;

	err = kstrtos64(text, 0, &value);
	if (err)
		return err;
	trace_plain(value);
	trace_order(value);
	trace_signs(value);
	trace_tables(value);
	trace_arrays(value);
	trace_raw_name(value);
	trace_raw_call(value);
	trace_raw_divisor(value);
	trace_raw_pointer(value);
	trace_raw_char(value);
	return 0;
}

static const struct kernel_param_ops hit_ops = { .set = hit_set };
module_param_cb(hit, &hit_ops, NULL, 0200);

MODULE_DESCRIPTION("Awkward print formats for the tests of perf_persistent");
MODULE_LICENSE("GPL");
