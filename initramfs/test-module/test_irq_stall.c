// SPDX-License-Identifier: GPL-2.0
/*
 * Writing N to the parameter "soft" or "hard" puts the writer to sleep. A soft or a
 * hard interrupt on CPU 1 wakes it, and then spins for N milliseconds. So a writer
 * that is bound to CPU 1 waits that long for it, and no thread is to blame.
 */
#include <linux/completion.h>
#include <linux/module.h>
#include <linux/smp.h>
#include <linux/timekeeping.h>
#include <linux/timer.h>

static DECLARE_COMPLETION(woken);
static unsigned int length;
static bool is_hard;

static void wake_and_spin(void *unused)
{
	u64 end = ktime_get_mono_fast_ns() + (u64)length * NSEC_PER_MSEC;

	complete(&woken);
	while (ktime_get_mono_fast_ns() < end + NSEC_PER_MSEC)
		cpu_relax();
}

static call_single_data_t call = { .func = wake_and_spin };

static void expire(struct timer_list *unused)
{
	if (is_hard)
		smp_call_function_single_async(1, &call);
	else
		wake_and_spin(NULL);
}

static DEFINE_TIMER(timer, expire);

static int stall(const char *text, const struct kernel_param *param)
{
	int err = kstrtouint(text, 10, &length);

	if (err || length > MSEC_PER_SEC || !cpu_online(0) || !cpu_online(1))
		return err ?: -EINVAL;
	is_hard = !!param->arg;
	timer.expires = jiffies + HZ / 10;
	add_timer_on(&timer, is_hard ? 0 : 1);
	wait_for_completion(&woken);
	synchronize_rcu();
	return 0;
}

static const struct kernel_param_ops ops = { .set = stall };

module_param_cb(soft, &ops, NULL, 0200);
module_param_cb(hard, &ops, &is_hard, 0200);

MODULE_DESCRIPTION("Stalls a thread with an interrupt, for the tests");
MODULE_LICENSE("GPL");
