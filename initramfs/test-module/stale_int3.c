// SPDX-License-Identifier: GPL-2.0
/*
 * Works round a fault in the multi-threaded emulation of QEMU before 8.1.
 *
 * The kernel patches a live instruction by putting an int3 over it for a
 * moment, which it does for every tracepoint that is switched on or off. If
 * another CPU is translating that code just as the int3 is taken out, QEMU
 * keeps the stale translation, and the guest dies of a breakpoint that is not
 * in its memory. No real CPU does that, so no real fault is hidden here.
 */
#include <linux/ftrace.h>
#include <linux/jiffies.h>
#include <linux/kdebug.h>
#include <linux/module.h>
#include <linux/percpu.h>

#include <asm/text-patching.h>

static unsigned int repairs;
module_param(repairs, uint, 0444);

/* Any store to the byte makes QEMU translate it again. Interrupts are off. */
static void rewrite(u8 *code)
{
	unsigned long cr0 = read_cr0();

	/* write_cr0() would put the bit straight back. */
	asm volatile("mov %0, %%cr0" : : "r" (cr0 & ~X86_CR0_WP) : "memory");
	asm volatile("lock orb $0, %0" : "+m" (*code) : : "memory", "cc");
	asm volatile("mov %0, %%cr0" : : "r" (cr0) : "memory");
}

static bool repair(struct pt_regs *regs)
{
	u8 *code = (u8 *)regs->ip - INT3_INSN_SIZE;

	if (user_mode(regs) || READ_ONCE(*code) == INT3_INSN_OPCODE)
		return false;
	rewrite(code);
	repairs++;
	return true;
}

/*
 * The next patch of the same instruction may have begun since the stale trap, so
 * an int3 in memory proves nothing yet. On a second try the kernel knows its own,
 * while a stray one traps again at once, and is left to oops.
 */
static bool deserves_retry(struct pt_regs *regs)
{
	static DEFINE_PER_CPU(unsigned long, last_ip);
	static DEFINE_PER_CPU(unsigned long, last_time);
	unsigned long now = jiffies;
	bool same_place, same_time;

	if (user_mode(regs))
		return false;
	same_place = this_cpu_xchg(last_ip, regs->ip) == regs->ip;
	same_time = this_cpu_xchg(last_time, now) == now;
	return !same_place || !same_time;
}

static int on_die(struct notifier_block *block, unsigned long reason, void *data)
{
	struct pt_regs *regs = ((struct die_args *)data)->regs;

	if (reason != DIE_INT3 || !(repair(regs) || deserves_retry(regs)))
		return NOTIFY_DONE;
	regs->ip -= INT3_INSN_SIZE;
	return NOTIFY_STOP;
}

static struct notifier_block die_block = { .notifier_call = on_die };

#ifdef CONFIG_DYNAMIC_FTRACE_WITH_REGS
/* Runs in place of kprobe_int3_handler(). */
static int retry(struct pt_regs *regs)
{
	regs->ip -= INT3_INSN_SIZE;
	return 1;
}

static void on_kprobe_int3(unsigned long ip, unsigned long parent_ip, struct ftrace_ops *ops,
			   struct ftrace_regs *call)
{
	struct pt_regs *entry = ftrace_get_regs(call);

	if (repair((struct pt_regs *)regs_get_kernel_argument(entry, 0)))
		instruction_pointer_set(entry, (unsigned long)retry);
}

/*
 * kprobes sees the breakpoint before any notifier. In 6.1 it retries it for ever. And if it has
 * a probe there by way of ftrace, it steps through that one's copy of the code, which is NULL.
 */
static int __init hook_kprobes(void)
{
	static struct ftrace_ops ops = {
		.func = on_kprobe_int3,
		.flags = FTRACE_OPS_FL_SAVE_REGS | FTRACE_OPS_FL_IPMODIFY,
	};
	unsigned char name[] = "kprobe_int3_handler";

	return ftrace_set_filter(&ops, name, sizeof(name) - 1, 1) ?: register_ftrace_function(&ops);
}
#else
static int __init hook_kprobes(void)
{
	return 0;
}
#endif

static int __init stale_int3_init(void)
{
	return hook_kprobes() ?: register_die_notifier(&die_block);
}
module_init(stale_int3_init);

MODULE_DESCRIPTION("Survive QEMU's stale translations of patched code");
MODULE_LICENSE("GPL");
