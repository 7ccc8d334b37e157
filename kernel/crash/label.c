// SPDX-License-Identifier: GPL-2.0
/*
 * This boot's label: which kernel it is, what its clocks say, and how it ended.
 *
 * No code can be counted on to run at the end, and nothing tells a module when the
 * date is set. So a timer writes it each second. That never wakes an idle CPU.
 */
#include <linux/kdebug.h>
#include <linux/kmsg_dump.h>
#include <linux/kprobes.h>
#include <linux/panic_notifier.h>
#include <linux/reboot.h>
#include <linux/sched/clock.h>
#include <linux/timer.h>
#include <linux/utsname.h>

#include "book/book.h"
#include "book/slot.h"
#include "crash/label.h"
#include "lib/isolation.h"

/* Guards @boot and @copies. Those who come at the end of a boot do not wait for it. */
static DEFINE_RAW_SPINLOCK(label_lock);
static struct persistent_boot boot;
/* Those for a vmcore, and then the slot's if there is one. */
static struct persistent_entry *copies[2 * PERSISTENT_NR_LABELS];
static struct persistent_book book;
static struct timer_list pulse;

static void write_copies(void)
{
	unsigned int i;

	boot.now_real = ktime_get_real_fast_ns();
	boot.now_boot = ktime_get_boot_fast_ns();
	boot.now_monotonic = ktime_get_mono_fast_ns();
	boot.now_raw = ktime_get_raw_fast_ns();
	boot.now_perf = local_clock();
	boot.nr_online_cpus = max(boot.nr_online_cpus, num_online_cpus());
	/* Without its semaphore: at worst this has parts of two names, for a second. */
	memcpy(boot.hostname, init_uts_ns.name.nodename, __NEW_UTS_LEN);

	for (i = 0; i < ARRAY_SIZE(copies); i++) {
		struct persistent_entry *entry = READ_ONCE(copies[i]);

		if (entry)
			persistent_entry_write(entry,
					       PERSISTENT_CONTENT(PERSISTENT_ENTRY_BOOT, &boot));
	}
}

static void refresh(void)
{
	unsigned long flags;

	raw_spin_lock_irqsave(&label_lock, flags);
	write_copies();
	raw_spin_unlock_irqrestore(&label_lock, flags);
}

static void beat(struct timer_list *timer)
{
	refresh();
	mod_timer(timer, jiffies + HZ);
}

void persistent_label_set_events(unsigned int nr)
{
	unsigned long flags;

	raw_spin_lock_irqsave(&label_lock, flags);
	boot.nr_events = nr;
	write_copies();
	raw_spin_unlock_irqrestore(&label_lock, flags);
}

/* From now on, the symbols of modules may be stale. */
void persistent_label_end_names(void)
{
	unsigned long flags;

	raw_spin_lock_irqsave(&label_lock, flags);
	boot.names_until = boot.names_until ?: ktime_get_boot_fast_ns();
	write_copies();
	raw_spin_unlock_irqrestore(&label_lock, flags);
}

/* The first word holds: a panic ends in an emergency restart. */
static void write_ending(enum persistent_ending ending, const char *reason)
{
	if (!boot.ending ||
	    (boot.ending != PERSISTENT_ENDING_PANIC && ending == PERSISTENT_ENDING_PANIC)) {
		boot.ending = ending;
		strscpy_pad(boot.reason, reason ?: "", sizeof(boot.reason));
	}
	write_copies();
}

/* The lock's holder may have been stopped for good, or be the code that we interrupted. */
static void end_abruptly(enum persistent_ending ending, const char *reason)
{
	unsigned long flags;

	local_irq_save(flags);
	if (raw_spin_trylock(&label_lock)) {
		write_ending(ending, reason);
		raw_spin_unlock(&label_lock);
	} else {
		write_ending(ending, reason);
	}
	local_irq_restore(flags);
}

static int on_panic(struct notifier_block *block, unsigned long unused, void *reason)
{
	end_abruptly(PERSISTENT_ENDING_PANIC, reason);
	return NOTIFY_DONE;
}

static int on_reboot(struct notifier_block *block, unsigned long action, void *reason)
{
	unsigned long flags;

	raw_spin_lock_irqsave(&label_lock, flags);
	write_ending(action == SYS_RESTART ? PERSISTENT_ENDING_RESTART :
		     action == SYS_HALT ? PERSISTENT_ENDING_HALT : PERSISTENT_ENDING_POWER_OFF,
		     reason);
	raw_spin_unlock_irqrestore(&label_lock, flags);
	return NOTIFY_DONE;
}

/* Oopses take turns. If the lock is busy, the next write has the count. */
static int on_die(struct notifier_block *block, unsigned long what, void *args)
{
	unsigned long flags;

	if (what != DIE_OOPS)
		return NOTIFY_DONE;
	WRITE_ONCE(boot.nr_oopses, boot.nr_oopses + 1);
	local_irq_save(flags);
	if (raw_spin_trylock(&label_lock)) {
		write_copies();
		raw_spin_unlock(&label_lock);
	}
	local_irq_restore(flags);
	return NOTIFY_DONE;
}

/* Breakpoints come through this chain too. */
NOKPROBE_SYMBOL(on_die);

/* It comes after the notifiers and most messages, at any end that has one. */
static void on_dump(struct kmsg_dumper *dumper, kmsg_dump_arg_t detail)
{
	if (kmsg_dump_why(detail) == KMSG_DUMP_EMERG)
		end_abruptly(PERSISTENT_ENDING_EMERGENCY, NULL);
	persistent_slot_flush();
}

/* First, since another notifier may hang, or restart the machine. */
static struct notifier_block panic_block = { .notifier_call = on_panic, .priority = INT_MAX };
static struct notifier_block reboot_block = { .notifier_call = on_reboot, .priority = INT_MAX };
/* Last, since another may declare the fault handled. */
static struct notifier_block die_block = { .notifier_call = on_die, .priority = INT_MIN };
static struct kmsg_dumper dumper = { .dump = on_dump, .max_reason = KMSG_DUMP_MAX };

/* The caller serializes this and the next. */
int persistent_label_take_slot(void)
{
	struct persistent_entry *labels[PERSISTENT_NR_LABELS];
	struct persistent_boot first;
	unsigned long flags;
	int err;

	raw_spin_lock_irq(&label_lock);
	first = boot;
	raw_spin_unlock_irq(&label_lock);
	err = persistent_slot_take(&first, labels);
	if (err)
		return err;

	raw_spin_lock_irqsave(&label_lock, flags);
	boot.sequence = first.sequence;
	boot.found = first.found;
	boot.nr_lost = first.nr_lost;
	memcpy(boot.lost, first.lost, sizeof(boot.lost));
	boot.names_until = 0;
	memcpy(copies + PERSISTENT_NR_LABELS, labels, sizeof(labels));
	write_copies();
	raw_spin_unlock_irqrestore(&label_lock, flags);
	kmsg_dump_register(&dumper);
	return 0;
}

void persistent_label_leave_slot(void)
{
	struct persistent_boot last;
	unsigned long flags;
	unsigned int i;

	raw_spin_lock_irqsave(&label_lock, flags);
	for (i = PERSISTENT_NR_LABELS; i < ARRAY_SIZE(copies); i++)
		WRITE_ONCE(copies[i], NULL);
	boot.sequence = 0;
	boot.names_until = 0;
	last = boot;
	write_copies();
	raw_spin_unlock_irqrestore(&label_lock, flags);
	/* Its grace period also waits for a writer that has done without the lock. */
	kmsg_dump_unregister(&dumper);
	persistent_slot_leave(&last);
}

int __init persistent_label_init(void)
{
	unsigned int i;

	strscpy(boot.release, init_uts_ns.name.release, sizeof(boot.release));
	strscpy(boot.arch, init_uts_ns.name.machine, sizeof(boot.arch));
	boot.nr_cpus = nr_cpu_ids;
	if (persistent_book_init_fixed(&book, 0, false, PAGE_SIZE)) {
		persistent_book_free(&book);
		return -ENOMEM;
	}
	for (i = 0; i < PERSISTENT_NR_LABELS; i++)
		copies[i] = persistent_book_add(&book,
						PERSISTENT_CONTENT(PERSISTENT_ENTRY_BOOT, &boot));

	timer_setup(&pulse, beat, TIMER_DEFERRABLE);
	refresh();
	persistent_timer_start(&pulse, jiffies + HZ);
	atomic_notifier_chain_register(&panic_notifier_list, &panic_block);
	register_reboot_notifier(&reboot_block);
	register_die_notifier(&die_block);
	return 0;
}

void persistent_label_exit(void)
{
	unregister_die_notifier(&die_block);
	unregister_reboot_notifier(&reboot_block);
	atomic_notifier_chain_unregister(&panic_notifier_list, &panic_block);
	timer_delete_sync(&pulse);
	persistent_book_free(&book);
}
