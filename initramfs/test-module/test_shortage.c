// SPDX-License-Identifier: GPL-2.0
/*
 * Takes fault injection where the kernel's own switches do not reach: into one function, in
 * whichever task runs it, and to per-CPU memory. Its parameters:
 *
 *   within   at loading: that function, as SYMBOL or MODULE:SYMBOL
 *   arm      KIND N: fail the Nth allocation in it; with no function, the writer's Nth. KIND is
 *            "single", "lasting" for the later ones too, or "percpu". An N of 0 disarms.
 *   struck   whether one has failed since then
 *   calls    how often the function has returned
 */
#include <linux/kprobes.h>
#include <linux/module.h>
#include <linux/ptrace.h>
#include <linux/sched.h>
#include <linux/string.h>

enum kind { SINGLE, LASTING, PERCPU };

static char *within;
module_param(within, charp, 0444);
static bool struck;
module_param(struck, bool, 0444);
static unsigned int calls;
module_param(calls, uint, 0444);

static enum kind kind;
static unsigned int countdown;
/* Only compared. One task at a time is starved, and it alone counts down. */
static struct task_struct *victim;

static int arm_set(const char *text, const struct kernel_param *param)
{
	static const char *const kinds[] = { "single", "lasting", "percpu" };
	unsigned int nth;
	char word[8];
	int found;

	if (sscanf(text, "%7s %u", word, &nth) != 2)
		return -EINVAL;
	found = match_string(kinds, ARRAY_SIZE(kinds), word);
	if (found < 0)
		return found;
	kind = found;
	struck = false;
	if (!within)
		WRITE_ONCE(victim, current);
	/* A victim that sees the number sees the rest. */
	smp_store_release(&countdown, nth);
	return 0;
}

module_param_call(arm, arm_set, NULL, NULL, 0200);

static int on_entry(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	/* Pairs with arm_set(). */
	unsigned int nth = smp_load_acquire(&countdown);
	bool *is_starved = (void *)instance->data;

	*is_starved = nth && !cmpxchg(&victim, NULL, current);
	if (*is_starved && kind != PERCPU) {
		current->fail_nth = nth;
		current->make_it_fail = kind == LASTING;
	}
	return 0;
}

static int on_return(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	const bool *is_starved = (void *)instance->data;

	if (*is_starved) {
		if (kind != PERCPU && countdown) {
			countdown = current->fail_nth;
			struck = !countdown;
		}
		current->fail_nth = 0;
		current->make_it_fail = 0;
		WRITE_ONCE(victim, NULL);
	}
	/* Whoever waits for this reads @struck next. */
	smp_store_release(&calls, calls + 1);
	return 0;
}

static struct kretprobe place = {
	.entry_handler = on_entry,
	.handler = on_return,
	.data_size = sizeof(bool),
};

static void *refuse(void)
{
	return NULL;
}

/* At the allocator's first instruction, so refuse() returns to its caller. */
static int on_percpu(struct kprobe *probe, struct pt_regs *regs)
{
	if (kind != PERCPU || current != READ_ONCE(victim) || !countdown || --countdown)
		return 0;
	struck = true;
	instruction_pointer_set(regs, (unsigned long)refuse);
	return 1;
}

/* A probe that has none may be turned into a jump, which ignores a new instruction pointer. */
static void after_percpu(struct kprobe *probe, struct pt_regs *regs, unsigned long flags)
{
}

static struct kprobe allocator = {
	.symbol_name = "pcpu_alloc_noprof",
	.pre_handler = on_percpu,
	.post_handler = after_percpu,
};

static int __init test_shortage_init(void)
{
	int err;

	err = register_kprobe(&allocator);
	if (err || !within)
		return err;
	place.kp.symbol_name = within;
	err = register_kretprobe(&place);
	if (err)
		unregister_kprobe(&allocator);
	return err;
}

static void __exit test_shortage_exit(void)
{
	if (within)
		unregister_kretprobe(&place);
	unregister_kprobe(&allocator);
}

module_init(test_shortage_init);
module_exit(test_shortage_exit);

MODULE_DESCRIPTION("Aimed fault injection for the tests of perf_persistent");
MODULE_LICENSE("GPL");
