// SPDX-License-Identifier: GPL-2.0
/*
 * perf_persistent.create=DEFINITION. Nothing here may fail: a parameter's error
 * would keep the module from loading.
 */
#include <linux/moduleparam.h>
#include <linux/slab.h>

#include "defined/boot.h"
#include "defined/producer.h"
#include "lib/error.h"

/* More than fit on a kernel command line. */
#define MAX_DEFINITIONS	256

/*
 * Built in, parameters are parsed before there is an allocator. Their text
 * stays in place, as a module's does.
 */
static const char *definitions[MAX_DEFINITIONS];
static unsigned int nr_definitions;

static int note_definition(const char *text, const struct kernel_param *kp)
{
	if (nr_definitions < MAX_DEFINITIONS)
		definitions[nr_definitions++] = text ?: "";
	else
		pr_err("create=: skipping a definition beyond the first %d\n", MAX_DEFINITIONS);
	return 0;
}

static const struct kernel_param_ops create_ops = {
	.flags = KERNEL_PARAM_OPS_FL_NOARG,
	.set = note_definition,
};

module_param_cb(create, &create_ops, NULL, 0);
MODULE_PARM_DESC(create, "Start an event at once: NAME,SOURCE,...; may be repeated");

/* GRUB puts a backslash before each quote that it passes on, and the kernel leaves it there. */
static int __init create(const char *given, struct persistent_refusal *why)
{
	char *text = kzalloc(strlen(given) + 1, GFP_KERNEL), *to = text;
	int err;

	if (!text)
		return persistent_refuse_nomem(why, NULL);
	for (; *given; given++)
		if (given[0] != '\\' || given[1] != '\'')
			*to++ = *given;
	err = persistent_create_for_kernel(text, NULL, PERSISTENT_ORIGIN_BOOT, NULL, why);
	kfree(text);
	return err;
}

/* Unless it is the @last_try, a source that is refused may just not be there yet. */
void __init persistent_boot_create(bool last_try)
{
	unsigned int i;

	for (i = 0; i < nr_definitions; i++) {
		struct persistent_refusal why = {};
		const char *text = definitions[i];

		if (!text)
			continue;
		if (!create(text, &why)) {
			pr_info("%.*s: recording\n", (int)strcspn(text, ", \t"), text);
			definitions[i] = NULL;
		} else if (last_try) {
			persistent_error_announce("create=", &why, text);
		}
	}
}
