// SPDX-License-Identifier: GPL-2.0
#define _GNU_SOURCE
#include <err.h>
#include <linux/perf_event.h>
#include <linux/perf_persistent.h>
#include <stdbool.h>
#include <string.h>
#include <sys/ioctl.h>

#include "lib/device.h"
#include "lib/tally.h"

struct tally tallies[1 + MAX_CPUS];
struct persistent_info info;
void *buffer;
size_t buffer_size = 1 << 20;

static struct perf_event_attr attr;
static int event_fd;

static void check_emitted(struct tally *t, const struct emitted *e, __u32 tid)
{
	/* With other sources in the ring, some of the lost records were theirs. */
	bool exact = info.nr_sources == 1 && t->slack != PERSISTENT_UNKNOWN;
	__u64 skipped = e->number - t->last - 1;

	if (e->type != attr.config || e->pid != tid || !is_whole(e))
		errx(1, "torn record after number %llu", t->last);
	if (t->loose)
		t->slack = skipped;
	if (t->first && (e->number <= t->last || (exact ? skipped != t->slack : skipped > t->slack)))
		errx(1, "number %llu follows %llu, with %llu lost", e->number, t->last, t->slack);
	t->first = t->first ?: e->number;
	t->last = e->number;
	t->slack = 0;
}

/* As the test program opener lays them out. */
static void check_adopted(struct tally *t, const struct perf_event_header *header)
{
	const struct {
		struct perf_event_header header;
		__u64 id;
		__u32 pid, tid;
		__u64 time, cpu;
		struct emitted emitted;
	} *sample = (const void *)header;

	if (header->type != PERF_RECORD_SAMPLE) {
		if (header->type > PERF_RECORD_MMAP2)
			errx(1, "bad record after number %llu", t->last);
		return;
	}
	t->shown++;
	if (header->size >= sizeof(*sample))
		check_emitted(t, &sample->emitted, sample->tid);
}

__u64 add_loss(__u64 a, __u64 b)
{
	return a == PERSISTENT_UNKNOWN || b == PERSISTENT_UNKNOWN ? PERSISTENT_UNKNOWN : a + b;
}

static void check_record(struct tally *t, int cpu, const struct sample *sample)
{
	size_t chain;

	if (sample->header.type == PERF_RECORD_COMM) {
		t->named_tid = ((const __u32 *)sample)[3];
		return;
	}
	if (sample->header.type != PERF_RECORD_SAMPLE || (int)sample->cpu != cpu ||
	    !sample->id || sample->id > info.nr_sources || sample->tid != t->named_tid)
		errx(1, "bad record on CPU %d", cpu);
	if (sample->time < t->time)
		errx(1, "time goes backward on CPU %d", cpu);
	t->time = sample->time;
	t->shown++;
	if (sample->id != 1)
		return;
	chain = attr.sample_type & PERF_SAMPLE_CALLCHAIN ? 1 + sample->rest[0] : 0;
	check_emitted(t, (const void *)&sample->rest[chain], sample->tid);
}

void check_frames(size_t length)
{
	const struct persistent_frame *frame;
	const struct sample *record;

	/* A change or a mark may have added one before these records were written. */
	info.nr_sources = event_info(event_fd).nr_sources;
	for (size_t at = 0; at < length; at += frame->size) {
		struct tally *t;

		frame = (const void *)((const char *)buffer + at);
		t = &tallies[1 + frame->cpu];
		t->seen = true;
		t->lost = add_loss(t->lost, frame->lost);
		t->slack = add_loss(t->slack, frame->lost);
		for (size_t in = frame->header_size; in < frame->size; in += record->header.size) {
			record = (const void *)((const char *)frame + in);
			if (info.origin == PERSISTENT_ORIGIN_PROCESS)
				check_adopted(t, &record->header);
			else
				check_record(t, frame->cpu, record);
		}
	}
}

bool read_once(int fd, __u32 ring)
{
	struct persistent_read arg = {
		.size = sizeof(arg),
		.flags = PERSISTENT_READ_BEGIN,
		.ring = ring,
		.buf = (unsigned long)buffer,
		.buf_size = buffer_size,
	};

	if (ioctl(fd, PERSISTENT_IOC_READ, &arg))
		err(1, "PERSISTENT_IOC_READ");
	check_frames(arg.length);
	return arg.more;
}

void read_passes(int fd)
{
	for (__u32 ring = 0; ring < info.nr_rings; ring++)
		while (read_once(fd, ring))
			;
}

void begin_tally(int fd)
{
	struct persistent_source_info source = {
		.size = sizeof(source),
		.attr = (unsigned long)&attr,
		.attr_size = sizeof(attr),
	};

	event_fd = fd;
	info = event_info(fd);
	if (ioctl(fd, PERSISTENT_IOC_SOURCE, &source))
		err(1, "PERSISTENT_IOC_SOURCE");
	memset(tallies, 0, sizeof(tallies));
}
