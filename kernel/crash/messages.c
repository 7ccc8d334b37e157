// SPDX-License-Identifier: GPL-2.0
/*
 * The kernel's last messages, in a circle of entries of one size. A writer takes
 * the next by number, so any context can write, with no lock.
 *
 * They come from the tracepoint printk:console. Where that warns if it fires in an
 * NMI, which is where a lockup is reported, they are copied from the log instead.
 */
#include <linux/console.h>
#include <linux/kmsg_dump.h>
#include <linux/sched/clock.h>
#include <linux/timer.h>

#include "book/book.h"
#include "crash/messages.h"
#include "lib/isolation.h"
#include "lib/tracepoint.h"

#define ENTRY_SIZE	persistent_entry_size(sizeof(struct persistent_message))
#define PER_SHEET	((PAGE_SIZE - sizeof(struct persistent_sheet)) / ENTRY_SIZE)
#define NR_PLACES	(PFN_UP(PERSISTENT_MESSAGES_SIZE) * PER_SHEET)
/* How long a message that is not for the console can wait to be copied. */
#define POLL_INTERVAL	(HZ / 10)
/* The most that are copied at once with interrupts off, whatever the other CPUs print. */
#define BURST		16

/* Constant while messages come in. */
static struct persistent_book book;
static atomic64_t nr_entries;

static void add(struct persistent_message *message, const char *text, size_t length)
{
	size_t nr = DIV_ROUND_UP(length, sizeof(message->text)) ?: 1;

	message->real_offset = ktime_get_real_fast_ns() - ktime_get_boot_fast_ns();
	message->number = atomic64_fetch_add(nr, &nr_entries);
	for (; nr; nr--, message->number++) {
		size_t part = min(length, sizeof(message->text));
		u64 place = message->number % NR_PLACES;

		memcpy_and_pad(message->text, sizeof(message->text), text, part, 0);
		persistent_entry_write(book.sheets[place / PER_SHEET] +
				       sizeof(struct persistent_sheet) +
				       place % PER_SHEET * ENTRY_SIZE,
				       PERSISTENT_CONTENT(PERSISTENT_ENTRY_MESSAGE, message));
		message->flags = PERSISTENT_MESSAGE_CONTINUES;
		text += part;
		length -= part;
	}
}

static void on_message(void *data, const char *text, size_t length)
{
	struct persistent_message message = {
		.time = ktime_get_boot_fast_ns(),
		.task = { .pid = current->tgid, .tid = current->pid },
		.cpu = raw_smp_processor_id(),
	};

	memcpy(message.task.comm, current->comm, sizeof(message.task.comm));
	add(&message, text, length - (length && text[length - 1] == '\n'));
}

/* The log does not tell who printed a line. It may start with a time, on perf's clock. */
static void add_line(const char *line)
{
	struct persistent_message message = {
		.time = ktime_get_boot_fast_ns(),
		.task = { .pid = U32_MAX, .tid = U32_MAX },
		.cpu = -1,
	};
	u64 seconds, micro, now = local_clock();
	int stamp = 0;

	if (sscanf(line, "[%llu.%llu]%n", &seconds, &micro, &stamp) == 2 && stamp) {
		u64 then = seconds * NSEC_PER_SEC + micro * NSEC_PER_USEC;

		message.time -= min(message.time, now - min(now, then));
		line += stamp + (line[stamp] == ' ');
	}
	add(&message, line, strlen(line));
}

/* These belong to whoever has set @copying. */
static struct kmsg_dump_iter cursor;
static char lines[SZ_2K];
static unsigned long copying;

/* What the circle has no room for need not be copied. */
static void skip_overtaken(void)
{
	struct kmsg_dump_iter now;

	kmsg_dump_rewind(&now);
	cursor.cur_seq = max(cursor.cur_seq, now.next_seq - min_t(u64, now.next_seq, NR_PLACES));
}

/* In any context. Returns whether it has caught up. At a panic, another copier has been stopped. */
static bool copy_log(unsigned int most, bool regardless)
{
	size_t length;

	if (test_and_set_bit_lock(0, &copying) && !regardless)
		return false;
	skip_overtaken();
	for (; most; most--) {
		char *rest = lines, *line;

		if (!kmsg_dump_get_line(&cursor, false, lines, sizeof(lines) - 1, &length))
			break;
		lines[length] = '\0';
		while ((line = strsep(&rest, "\n")) && (rest || *line))
			add_line(line);
	}
	clear_bit_unlock(0, &copying);
	return most;
}

/* For kdump, which starts before any notifier or dumper has run. */
static void on_console(struct console *console, const char *text, unsigned int length)
{
	copy_log(oops_in_progress ? NR_PLACES : BURST, false);
}

static void on_dump(struct kmsg_dumper *dumper, kmsg_dump_arg_t detail)
{
	copy_log(NR_PLACES, kmsg_dump_why(detail) == KMSG_DUMP_PANIC);
}

static void poll_log(struct timer_list *timer)
{
	bool is_done;

	/* So that it is not preempted, or interrupted, while it keeps the others out. */
	local_irq_disable();
	is_done = copy_log(BURST, false);
	local_irq_enable();
	mod_timer(timer, jiffies + (is_done ? POLL_INTERVAL : 1));
}

static struct console console;
static struct kmsg_dumper dumper = { .dump = on_dump, .max_reason = KMSG_DUMP_MAX };
static struct timer_list poller;
static struct tracepoint *tracepoint;

static void start_copying(void)
{
	kmsg_dump_rewind(&cursor);
	cursor.cur_seq = cursor.next_seq;
	console = (struct console) {
		.name = "persist",
		.write = on_console,
		.flags = CON_ENABLED | CON_ANYTIME,
	};
	register_console(&console);
	kmsg_dump_register(&dumper);
	timer_setup(&poller, poll_log, TIMER_DEFERRABLE);
	persistent_timer_start(&poller, jiffies + POLL_INTERVAL);
}

static void stop_copying(void)
{
	timer_delete_sync(&poller);
	kmsg_dump_unregister(&dumper);
	unregister_console(&console);
}

/* The caller serializes this and the next. */
int persistent_messages_start(bool survives)
{
	struct persistent_refusal why;
	int err;

	atomic64_set(&nr_entries, 0);
	err = persistent_book_init_fixed(&book, 0, survives, PERSISTENT_MESSAGES_SIZE);
	if (!err && !CONSOLE_TRACEPOINT_TAKES_NMI) {
		start_copying();
	} else if (!err) {
		tracepoint = persistent_tracepoint_hook("console", on_message, NULL, "", &why);
		err = PTR_ERR_OR_ZERO(tracepoint);
	}
	if (err)
		persistent_book_free(&book);
	/* A kernel without printk has nothing to say. */
	return err == -EOPNOTSUPP ? 0 : err;
}

void persistent_messages_stop(void)
{
	if (!book.nr)
		return;
	if (CONSOLE_TRACEPOINT_TAKES_NMI)
		persistent_tracepoint_unhook(tracepoint, on_message, NULL);
	else
		stop_copying();
	persistent_book_free(&book);
}
