// SPDX-License-Identifier: GPL-2.0
/*
 * What a large ring of perf's holds, without reading all of it at each question.
 *
 * perf keeps no count, so a work goes over the headers of new records, once, and
 * sums them up for each bin of offsets. A question then has only the newest
 * records to go over, and the bin that is being overwritten.
 *
 * A walk checks nothing, and may stray into overwritten bytes. As in a cursor,
 * whatever it finds from there on lies before the horizon, and is never used.
 */
#include <linux/slab.h>

#include "core/event.h"
#include "lib/work.h"
#include "read/census.h"
#include "read/sample.h"

/* No record is this long, so one starts in every bin. */
#define BIN_SIZE	SZ_64K
/* A smaller ring is soon read. */
#define MIN_RING	SZ_2M
#define BUSY_DELAY	(HZ / 8)
#define IDLE_DELAY	HZ

/**
 * struct tally - a run of records
 * @start: the offset at which the oldest starts
 * @end: and at which the newest ends
 * @first_time: the time of the oldest sample
 * @last_time: and of the newest
 * @samples: how many there are
 * @throttles: how many records tell of throttling
 * @damaged: some sample is from none of the sources
 */
struct tally {
	u64 start;
	u64 end;
	u64 first_time;
	u64 last_time;
	u32 samples;
	u32 throttles;
	bool damaged;
};

/**
 * struct persistent_census - the sums for one ring
 * @event: the ring's
 * @ring: the ring
 * @index: its slot
 * @work: keeps up with it
 * @lock: guards the rest
 * @start: the offset from which the records have been followed
 * @end: and up to which
 * @newest: an offset in the bin where the last of them starts
 * @nr_bins: enough for a whole ring that starts anywhere in one
 * @bins: the records that start in each, by offset; used in rotation
 */
struct persistent_census {
	const struct persistent_event *event;
	const struct persistent_ring *ring;
	unsigned int index;
	struct delayed_work work;
	struct mutex lock; /* held across a walk */
	u64 start;
	u64 end;
	u64 newest;
	unsigned int nr_bins;
	struct tally bins[];
};

/* A question: the ring as it was, and the records that are still there. */
struct question {
	struct persistent_census *census;
	struct persistent_span span;
	struct tally sum;
};

static struct tally *bin_of(struct persistent_census *census, u64 offset)
{
	return &census->bins[offset / BIN_SIZE % census->nr_bins];
}

static u64 floor_of(const struct persistent_ring *ring, const struct persistent_span *span)
{
	return max(span->tail, span->head - min(span->head, ring->size));
}

static void add_sample(const struct persistent_census *census, struct tally *tally,
		       const struct perf_event_header *record, unsigned int size)
{
	const struct persistent_event *event = census->event;
	const u64 *words = (const u64 *)(record + 1);
	struct persistent_layout layout;
	unsigned int before;
	u64 time = 0;

	if (!event->producer->layout(event, census->index, record, &layout)) {
		tally->damaged = true;
		return;
	}
	before = !!(layout.sample_type & PERF_SAMPLE_IDENTIFIER) +
		 !!(layout.sample_type & PERF_SAMPLE_IP) + !!(layout.sample_type & PERF_SAMPLE_TID);
	if (layout.sample_type & PERF_SAMPLE_TIME) {
		if (size < sizeof(*record) + (before + 1) * sizeof(*words)) {
			tally->damaged = true;
			return;
		}
		time = READ_ONCE(words[before]);
	}
	if (!tally->samples++)
		tally->last_time = time;
	tally->first_time = time;
}

/* Add older records to @tally, until it starts at or before @goal. False if it cannot. */
static bool walk(const struct persistent_census *census, struct tally *tally, u64 goal, u64 floor)
{
	while (tally->start > goal) {
		const struct perf_event_header *record;
		unsigned int size, type;

		record = persistent_ring_at(census->ring, tally->start);
		size = READ_ONCE(record->size);
		type = READ_ONCE(record->type);
		if (!size || size > tally->start - floor || !IS_ALIGNED(size, sizeof(u64)))
			return false;
		/* That one belongs to the bin before. */
		if (tally->start != tally->end &&
		    (tally->start - size) / BIN_SIZE != tally->start / BIN_SIZE)
			break;
		tally->start -= size;
		tally->throttles += type == PERF_RECORD_THROTTLE;
		if (type == PERF_RECORD_SAMPLE)
			add_sample(census, tally, record, size);
	}
	return true;
}

/* @older ends where @tally starts. */
static void prepend(struct tally *tally, const struct tally *older)
{
	if (older->samples) {
		tally->first_time = older->first_time;
		if (!tally->samples)
			tally->last_time = older->last_time;
	}
	tally->start = older->start;
	tally->samples += older->samples;
	tally->throttles += older->throttles;
	tally->damaged |= older->damaged;
}

/*
 * Go from the head back to what is known. The opener can move the head, and a walk
 * that does not arrive there exactly goes on, and replaces all.
 */
static void catch_up(struct persistent_census *census, const struct persistent_span *span)
{
	u64 floor = floor_of(census->ring, span), at = span->head, newest = at;
	const struct tally last = *bin_of(census, census->newest);
	bool more = true;

	lockdep_assert_held(&census->lock);
	if (at == census->end)
		return;
	while (more && at > floor && at != census->end) {
		struct tally tally = { .start = at, .end = at };

		more = walk(census, &tally, at > census->end ? max(census->end, floor) : floor,
			    floor);
		/* Only a whole bin may be stored. */
		if (more && tally.start < census->end)
			more = walk(census, &tally, floor, floor);
		if (tally.start == at)
			break;
		if (at == span->head)
			newest = tally.start;
		at = tally.start;
		if (at == census->end && census->start < at &&
		    at / BIN_SIZE == census->newest / BIN_SIZE)
			prepend(&tally, &last);
		*bin_of(census, at) = tally;
		cond_resched();
	}
	if (at != census->end)
		census->start = at;
	census->end = span->head;
	census->newest = newest;
}

static void keep_up(struct work_struct *work)
{
	struct persistent_census *census = container_of(work, typeof(*census), work.work);
	struct persistent_span span;
	bool busy;

	mutex_lock(&census->lock);
	census->ring->ops->span(census->ring, &span);
	busy = span.head != census->end;
	catch_up(census, &span);
	mutex_unlock(&census->lock);
	queue_delayed_work(persistent_wq, &census->work,
			   busy ? BUSY_DELAY : round_jiffies_relative(IDLE_DELAY));
}

/* Take the bins that are whole, and what is left of the one before. */
static void sum_up(struct question *question)
{
	struct persistent_census *census = question->census;
	const struct persistent_ring *ring = census->ring;
	u64 floor = max3(floor_of(ring, &question->span), census->start, ring->ops->horizon(ring));
	struct tally *sum = &question->sum, rest = {};
	u64 horizon, at;

	*sum = (struct tally) { .start = census->end, .end = census->end };
	if (floor >= census->end)
		return;
	if (floor / BIN_SIZE <= census->newest / BIN_SIZE) {
		rest.end = bin_of(census, floor)->end;
		rest.start = rest.end;
		if (rest.end <= census->end)
			walk(census, &rest, floor, floor);
	}
	horizon = max(floor, ring->ops->horizon(ring));

	for (at = census->newest / BIN_SIZE; at > floor / BIN_SIZE; at--) {
		const struct tally *bin = bin_of(census, at * BIN_SIZE);

		if (bin->end != sum->start || bin->start < horizon)
			return;
		prepend(sum, bin);
	}
	if (rest.end == sum->start && rest.start >= horizon)
		prepend(sum, &rest);
}

/* Fills in what PERSISTENT_RING_STATS asks for. */
int persistent_census_read(struct persistent_census *census, struct persistent_ring_info *info)
{
	struct question question = { .census = census };
	const struct persistent_span *span = &question.span;
	const struct persistent_ring *ring = census->ring;
	const struct tally *sum = &question.sum;

	if (mutex_lock_killable(&census->lock))
		return -EINTR;
	ring->ops->span(ring, &question.span);
	catch_up(census, span);
	sum_up(&question);
	mutex_unlock(&census->lock);

	info->records = sum->samples;
	info->throttled = sum->throttles;
	info->first_time = sum->first_time;
	info->last_time = sum->last_time;
	if (sum->damaged || sum->start != span->start.next ||
	    (ring->cpu >= 0 && cpumask_test_cpu(ring->cpu, &census->event->lost_cpus)))
		info->lost = PERSISTENT_UNKNOWN;
	else
		info->lost = span->end.dropped - span->start.dropped;
	return 0;
}

static unsigned int nr_bins(const struct persistent_ring *ring)
{
	return ring->size / BIN_SIZE + 2;
}

/* The bytes that @ring's census takes, or 0 if it needs none. */
u64 persistent_census_cost(const struct persistent_ring *ring)
{
	if (ring->format != PERSISTENT_FORMAT_PERF || ring->size < MIN_RING)
		return 0;
	return roundup_pow_of_two(sizeof(struct persistent_census) +
				  nr_bins(ring) * sizeof(struct tally));
}

/* The event's producer must be able to tell layouts, until persistent_census_stop(). */
struct persistent_census *persistent_census_start(const struct persistent_event *event,
						  unsigned int index)
{
	const struct persistent_ring *ring = persistent_event_ring(event, index);
	struct persistent_census *census;

	census = kvzalloc(struct_size(census, bins, nr_bins(ring)), GFP_KERNEL);
	if (!census)
		return NULL;
	census->event = event;
	census->ring = ring;
	census->index = index;
	census->nr_bins = nr_bins(ring);
	mutex_init(&census->lock);
	INIT_DELAYED_WORK(&census->work, keep_up);
	/* The ring may be full already. */
	keep_up(&census->work.work);
	return census;
}

void persistent_census_stop(struct persistent_census *census)
{
	if (!census)
		return;
	cancel_delayed_work_sync(&census->work);
	kvfree(census);
}
