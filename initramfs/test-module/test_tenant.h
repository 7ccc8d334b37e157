/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The whole of test_first and test_other, which differ only in their names, so that one can
 * land where the other was. NAP sleeps at any write to the parameter "nap", and WORK is then
 * run by a workqueue. SETUP, which is init text, sleeps for "delay" milliseconds.
 */
#include <linux/delay.h>
#include <linux/module.h>
#include <linux/workqueue.h>

static unsigned int delay = 1;
module_param(delay, uint, 0400);

static void WORK(struct work_struct *work)
{
	msleep(20);
}

static DECLARE_WORK(work, WORK);

static int NAP(const char *text, const struct kernel_param *param)
{
	msleep(20);
	schedule_work(&work);
	flush_work(&work);
	return 0;
}

static const struct kernel_param_ops nap_ops = { .set = NAP };
module_param_cb(nap, &nap_ops, NULL, 0200);

static noinline void __init SETUP(void)
{
	msleep_interruptible(delay);
	/* No tail call, which would take this function off the stack. */
	barrier();
}

/* It has a second name, init_module. */
static int __init enter(void)
{
	SETUP();
	return 0;
}
module_init(enter);

static void __exit leave(void)
{
}
module_exit(leave);

MODULE_DESCRIPTION("Code that comes and goes, for the tests of perf_persistent");
MODULE_LICENSE("GPL");
