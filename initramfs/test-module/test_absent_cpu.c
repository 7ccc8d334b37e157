// SPDX-License-Identifier: GPL-2.0
/*
 * Makes an offline CPU look as if it had not been plugged in yet. Write its number to the
 * parameter "unplug", and then to "plug".
 */
#include <linux/cpumask.h>
#include <linux/kstrtox.h>
#include <linux/module.h>

static int presence_set(const char *text, const struct kernel_param *param)
{
	const bool *present = param->arg;
	unsigned int cpu;
	int err;

	err = kstrtouint(text, 0, &cpu);
	if (err)
		return err;
	if (cpu >= nr_cpu_ids || !cpu_possible(cpu) || cpu_online(cpu))
		return -EINVAL;
	set_cpu_present(cpu, *present);
	return 0;
}

static bool present = true, absent;

module_param_call(plug, presence_set, NULL, &present, 0200);
module_param_call(unplug, presence_set, NULL, &absent, 0200);

MODULE_DESCRIPTION("A CPU that comes late, for the tests of perf_persistent");
MODULE_LICENSE("GPL");
