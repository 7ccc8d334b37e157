// SPDX-License-Identifier: GPL-2.0
/*
 * A tracepoint with every kind of field that a filter knows. Writing
 * "ID NUMBER ADDRESS TEXT" to the parameter "hit" fires test_fields:test_fields.
 * The numbers and the mask are cut from NUMBER, and the strings from TEXT.
 * "user" is ADDRESS. "kernel" is NULL if NUMBER is 7. "code" is in kfree() if
 * NUMBER is odd, and in vfree() if not.
 */
#include <linux/module.h>
#include <linux/slab.h>
#include <linux/vmalloc.h>

/* With no NUL if there is no room for one. */
static void fill(char *field, size_t size, const char *text)
{
	memset(field, 0, size);
	memcpy(field, text, strnlen(text, size));
}

#define CREATE_TRACE_POINTS
#include "test_fields.h"

static int hit_set(const char *text, const struct kernel_param *param)
{
	unsigned long user;
	unsigned int id;
	u64 number;
	int used;

	if (sscanf(text, "%u %llu %lu%n", &id, &number, &user, &used) != 3 || text[used] != ' ')
		return -EINVAL;
	text += used + 1;
	trace_test_fields(id, number, text, number == 7 ? NULL : text, user,
			  (number % 2 ? (unsigned long)kfree : (unsigned long)vfree) + number % 4);
	return 0;
}

static const struct kernel_param_ops hit_ops = { .set = hit_set };
module_param_cb(hit, &hit_ops, NULL, 0200);

MODULE_DESCRIPTION("Fields of every kind for the tests of perf_persistent");
MODULE_LICENSE("GPL");
