// SPDX-License-Identifier: GPL-2.0
/* The kernel's last messages, as the records that an event on printk:console would have had. */
#include <stdint.h>
#include <stdlib.h>
#include <time.h>

#include "crash/old_event.h"

/* The last that the kernel would give to a tracepoint. */
#define CONSOLE_ID 65535
#define MAX_TEXT_LENGTH 4096

static const char format[] =
	"name: console\nID: 65535\nformat:\n"
	"\tfield:unsigned short common_type;\toffset:0;\tsize:2;\tsigned:0;\n"
	"\tfield:unsigned char common_flags;\toffset:2;\tsize:1;\tsigned:0;\n"
	"\tfield:unsigned char common_preempt_count;\toffset:3;\tsize:1;\tsigned:0;\n"
	"\tfield:int common_pid;\toffset:4;\tsize:4;\tsigned:1;\n\n"
	"\tfield:__data_loc char[] msg;\toffset:8;\tsize:4;\tsigned:0;\n\n"
	"print fmt: \"%s\", __get_str(msg)\n";

struct console_record {
	struct persistent_record head;
	u32 tid;
	u32 text_place;
	char text[MAX_TEXT_LENGTH + 8];
};

/* Takes the entries of the message that starts at @first, and returns how many it has. */
static size_t add_message(struct frames *frames, const struct entry *first, size_t left)
{
	const struct persistent_message *message = first->data;
	struct persistent_owner owner = { .task = message->task };
	struct console_record record = { .tid = message->task.tid };
	size_t length = 0, count = 0;

	do {
		const char *part = ((const struct persistent_message *)first[count].data)->text;
		const size_t size = strnlen(part, sizeof(message->text));

		if (length + size <= MAX_TEXT_LENGTH) {
			memcpy(record.text + length, part, size);
			length += size;
		}
	} while (++count < left && first[count].key == first->key + count &&
		 ((const struct persistent_message *)first[count].data)->flags & PERSISTENT_MESSAGE_CONTINUES);

	record.text_place = (length + 1) << 16 | (offsetof(struct console_record, text) - sizeof(record.head) + PERSISTENT_RAW_SKIP);
	record.head = (struct persistent_record){
		.misc = PERF_RECORD_MISC_KERNEL | PERSISTENT_RECORD_RAW,
		.size = offsetof(struct console_record, text) + (length + 8) / 8 * 8,
		/* CPUs read the clock and take their numbers in either order. */
		.time = message->time > frames->newest ? message->time : frames->newest,
	};
	if (owner.task.tid == UINT32_MAX)
		strcpy(owner.task.comm, "?");
	frames_add_compact(frames, &record.head, &owner, CONSOLE_ID, message->cpu);
	return count;
}

static void add_messages(struct frames *frames, struct entries all)
{
	u64 expected = 0;

	for (size_t at = 0, taken; at < all.count; at += taken) {
		const struct persistent_message *message = all.each[at].data;

		/* Before the first, the circle has gone round. */
		if (message->number != expected)
			frames_add_gap(frames, PERSISTENT_UNKNOWN, at ? GAP_BAD_MEMORY : 0);
		taken = message->flags & PERSISTENT_MESSAGE_CONTINUES ? 1 :
									add_message(frames, &all.each[at], all.count - at);
		expected = message->number + taken;
	}
}

void old_event_load_messages(struct old_event *event, struct old_boot *boot, const char *name)
{
	*event = (struct old_event){
		.boot = boot,
		.info = { .size = sizeof(event->info), .nr_sources = 1, .nr_rings = 1, .clockid = CLOCK_BOOTTIME },
		.definition = xasprintf("%s printk:console", name),
		.sources = xcalloc(1, sizeof(*event->sources)),
		.rings = xcalloc(1, sizeof(*event->rings)),
	};
	strcpy(event->info.name, name);
	*event->sources = (struct old_source){
		.is_known = true,
		.id = persistent_source_id(0),
		.cpu = -1,
		.ring = -1,
		.name = "printk:console",
		.format_name = "printk:console",
		.format = format,
		.attr = {
			.type = PERF_TYPE_TRACEPOINT,
			.size = sizeof(struct perf_event_attr),
			.config = CONSOLE_ID,
			.sample_period = 1,
			.sample_type = PERSISTENT_SAMPLE_TYPE | PERF_SAMPLE_RAW,
			.sample_id_all = 1,
			.use_clockid = 1,
			.clockid = CLOCK_BOOTTIME,
		},
	};
	event->rings->info = (struct persistent_ring_info){ .size = sizeof(event->rings->info), .cpu = -1 };
	add_messages(event->rings, remains_all(boot->remains, 0, PERSISTENT_ENTRY_MESSAGE));
	event->nr_records = event->rings->info.records;
	event->nr_damaged = event->rings->nr_damaged;
	old_boot_set_clocks(boot, &event->info, event->rings->newest);
}
