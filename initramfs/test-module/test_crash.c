// SPDX-License-Identifier: GPL-2.0
/*
 * Ends the kernel, in the way that is written to the parameter "how":
 *
 *   panic    calls panic()
 *   oops     writes through a null pointer
 *   hang     spins with interrupts off, for a watchdog to end
 *   lockup   the same, until an NMI reports it and panics; only on x86
 *
 * Emulation has no counter for the kernel's own detector of hard lockups, so
 * "lockup" does what that would.
 */
#include <linux/delay.h>
#include <linux/module.h>
#include <linux/nmi.h>

#ifdef CONFIG_X86
#include <asm/apic.h>
#include <asm/nmi.h>

static int on_nmi(unsigned int type, struct pt_regs *regs)
{
	static atomic_t seen;

	/* A panic may use NMIs to stop the other CPUs. */
	if (atomic_xchg(&seen, 1))
		return NMI_DONE;
	pr_emerg("test_crash: an NMI found CPU %d stuck\n", smp_processor_id());
	nmi_panic(regs, "Hard LOCKUP");
	return NMI_HANDLED;
}

static int lock_up(void)
{
	int err = register_nmi_handler(NMI_LOCAL, on_nmi, 0, "test_crash");

	if (err)
		return err;
	local_irq_disable();
	mdelay(300);
	apic->send_IPI_mask(cpumask_of(smp_processor_id()), NMI_VECTOR);
	for (;;)
		cpu_relax();
}
#else
static int lock_up(void)
{
	return -EOPNOTSUPP;
}
#endif

/* A variable, so that the compiler cannot put a trap of its own in place of the write. */
static int *nowhere;

static int crash(const char *how, const struct kernel_param *kp)
{
	if (sysfs_streq(how, "panic"))
		panic("test_crash was told to");
	if (sysfs_streq(how, "oops"))
		WRITE_ONCE(*READ_ONCE(nowhere), 1);
	if (sysfs_streq(how, "lockup"))
		return lock_up();
	if (!sysfs_streq(how, "hang"))
		return -EINVAL;
	local_irq_disable();
	for (;;)
		cpu_relax();
}

static const struct kernel_param_ops how_ops = { .set = crash };
module_param_cb(how, &how_ops, NULL, 0200);

MODULE_DESCRIPTION("Crashes for the perf_persistent tests");
MODULE_LICENSE("GPL");
