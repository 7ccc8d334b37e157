// SPDX-License-Identifier: GPL-2.0
/*
 * Feeding a persistent event to a perf event that was opened on our PMU.
 *
 * One perf event gets the records of all the rings, merged by time. That keeps
 * the CPUs in step whatever the size of the reader's ring, and covers CPUs that
 * are offline and rings that follow a task.
 *
 * A feed is freed by a work, because perf may destroy its event under locks that
 * the feeding, or the persistent event's destruction, needs.
 */
#include <linux/rbtree.h>
#include <linux/slab.h>

#include "core/event.h"
#include "core/registry.h"
#include "pmu/feed.h"
#include "pmu/outlet.h"
#include "read/cursor.h"
#include "read/sample.h"

/* perf does not say when an event is mapped or enabled, or its reader has made room. */
#define RETRY_SOON	1
#define RETRY_LATE	(HZ / 20)
#define SOON_TRIES	HZ
#define RECOUNT_DELAY	(HZ / 5)

/**
 * struct lane - one ring's part in the merge
 * @node: in the feed's @waiting while @sample is valid, and otherwise empty
 * @cursor: the place in the ring
 * @buffer: frames that have been read; allocated when there are any
 * @frames: the place in @buffer
 * @sample: the next one to deliver, which points into @buffer
 * @may_begin: no pass has begun in this round
 * @started: a sample has been delivered, so that a gap is the reader's loss
 */
struct lane {
	struct rb_node node;
	struct persistent_cursor cursor;
	struct persistent_buffer buffer;
	struct persistent_frames frames;
	struct persistent_sample sample;
	bool may_begin;
	bool started;
};

/**
 * struct persistent_feed - one reader
 * @hold: keeps the event
 * @outlet: the reader's perf event
 * @work: does the feeding, on the reader's CPU; owns the fields from @counted on
 * @close_work: stops that, and frees the feed
 * @wait: on the event's queue of readers, if @sampling; queues @work
 * @sampling: the reader wants samples, not only the count
 * @count_zero: the event's count_zero at the open. Later clears are ignored,
 *	because perf's counts must not fall.
 * @counted: the highest count since creation that a proper read has given
 * @scratch: for the cursors
 * @waiting: the lanes that have a sample, by its time
 * @in_round: a round is under way
 * @until: the time at which it began. A later record may have an earlier one
 *	on a ring that was read before it, and so waits for the next round.
 * @stalls: retries since the last progress
 * @lanes: one for each ring
 */
struct persistent_feed {
	struct persistent_hold hold;
	struct persistent_outlet outlet;
	struct delayed_work work;
	struct work_struct close_work;
	struct wait_queue_entry wait;
	bool sampling;
	u64 count_zero;
	u64 counted;
	struct persistent_scratch *scratch;
	struct rb_root_cached waiting;
	bool in_round;
	u64 until;
	unsigned int stalls;
	struct lane *lanes;
};

static struct workqueue_struct *feed_queue;

static int work_cpu(const struct persistent_feed *feed)
{
	return feed->outlet.cpu < 0 ? WORK_CPU_UNBOUND : feed->outlet.cpu;
}

/* An earlier request stands. */
static void run_in(struct persistent_feed *feed, unsigned long delay)
{
	queue_delayed_work_on(work_cpu(feed), feed_queue, &feed->work, delay);
}

/* A ring may be about to wrap, so this cuts any delay short. */
static int on_tick(struct wait_queue_entry *wait, unsigned int mode, int flags, void *key)
{
	struct persistent_feed *feed = container_of(wait, struct persistent_feed, wait);

	mod_delayed_work_on(work_cpu(feed), feed_queue, &feed->work, 0);
	return 0;
}

static bool is_earlier(struct rb_node *a, const struct rb_node *b)
{
	return rb_entry(a, struct lane, node)->sample.time <
	       rb_entry(b, struct lane, node)->sample.time;
}

static bool has_samples(const struct persistent_event *event, unsigned int index)
{
	const struct persistent_ring *ring;
	bool has;

	rcu_read_lock();
	ring = persistent_event_ring(event, index);
	has = ring && ring->format != PERSISTENT_FORMAT_SIDEBAND;
	rcu_read_unlock();
	return has;
}

/* Read more of the ring. Returns 1 if there was any, 0 or an errno. */
static int refill(struct persistent_feed *feed, struct lane *lane, unsigned int index)
{
	const struct persistent_event *event = feed->hold.event;
	bool begin = !lane->cursor.in_pass;
	int err;

	if (!has_samples(event, index))
		return 0;
	if (begin && (!lane->may_begin || !persistent_cursor_has_news(&lane->cursor, event, index)))
		return 0;

	if (!lane->buffer.data) {
		lane->buffer.size = PERSISTENT_READ_MIN;
		lane->buffer.data = kvmalloc(lane->buffer.size, GFP_KERNEL);
		if (!lane->buffer.data)
			return -ENOMEM;
	}
	lane->buffer.len = 0;
	lane->frames = (struct persistent_frames) {};
	err = persistent_cursor_read(&lane->cursor, event, index, true, feed->scratch,
				     &lane->buffer);
	if (err)
		return err;
	if (begin)
		lane->may_begin = false;
	return 1;
}

/* Put @lane among the waiting if it has another sample in this round. */
static int advance(struct persistent_feed *feed, struct lane *lane)
{
	const struct persistent_event *event = feed->hold.event;
	unsigned int index = lane - feed->lanes;

	for (;;) {
		const struct perf_event_header *record;
		int ret;

		record = persistent_frames_next(&lane->frames, &lane->buffer);
		/* Of a gap of unknown size, all that is known is that it is not 0. */
		if (lane->frames.lost == PERSISTENT_UNKNOWN)
			lane->frames.lost = 1;
		if (lane->frames.lost && lane->started)
			persistent_outlet_lose(&feed->outlet, lane->frames.lost);
		lane->frames.lost = 0;

		if (!record) {
			ret = refill(feed, lane, index);
			if (ret <= 0)
				return ret;
		} else if (persistent_sample_parse(event, index, record, &lane->sample)) {
			break;
		} else if (record->type == PERF_RECORD_SAMPLE) {
			/* It is damaged. */
			persistent_outlet_lose(&feed->outlet, 1);
		}
	}

	/* Only an adopted event's samples can lack it, and its rings stay. */
	if (lane->sample.cpu == U32_MAX)
		lane->sample.cpu = persistent_event_ring(event, index)->cpu;
	lane->started = true;
	rb_add_cached(&lane->node, &feed->waiting, is_earlier);
	return 0;
}

/* Returns 0 when the round is over, and otherwise why it has to wait. */
static int run_round(struct persistent_feed *feed)
{
	const struct persistent_event *event = feed->hold.event;
	struct rb_node *first;
	unsigned int i;
	int err = 0;

	if (!feed->in_round) {
		feed->in_round = true;
		feed->until = event->clock();
		for (i = 0; i < event->nr_rings; i++)
			feed->lanes[i].may_begin = true;
	}
	for (i = 0; i < event->nr_rings && !err; i++)
		if (RB_EMPTY_NODE(&feed->lanes[i].node))
			err = advance(feed, &feed->lanes[i]);

	while (!err && (first = rb_first_cached(&feed->waiting))) {
		struct lane *lane = rb_entry(first, struct lane, node);

		/* A time that is still ahead is not this clock's, and would never be due. */
		if (lane->sample.time > feed->until && lane->sample.time <= event->clock())
			break;
		if (!persistent_outlet_put(&feed->outlet, &lane->sample))
			return -EAGAIN;
		feed->stalls = 0;
		rb_erase_cached(first, &feed->waiting);
		RB_CLEAR_NODE(first);
		err = advance(feed, lane);
		cond_resched();
	}
	feed->in_round = err;
	return err;
}

static void deliver(struct persistent_feed *feed)
{
	bool resumed = feed->in_round;

	if (!persistent_outlet_prepare(&feed->outlet) || run_round(feed)) {
		feed->stalls += feed->stalls < SOON_TRIES;
		run_in(feed, feed->stalls < SOON_TRIES ? RETRY_SOON : RETRY_LATE);
		return;
	}

	/*
	 * Wakeups that came while this round waited for room or memory only
	 * resumed it. The records behind them need a round of their own.
	 */
	if (resumed)
		run_in(feed, RETRY_SOON);
	else if (!RB_EMPTY_ROOT(&feed->waiting.rb_root))
		run_in(feed, RETRY_LATE);
	persistent_notify_arm(&feed->hold.event->notify);
}

static void recount(struct persistent_feed *feed)
{
	u64 zero, count = persistent_event_count(feed->hold.event, &zero);

	WRITE_ONCE(feed->counted, max(feed->counted, zero + count));
}

static void free_feed(struct work_struct *work)
{
	struct persistent_feed *feed = container_of(work, typeof(*feed), close_work);
	unsigned int i;

	if (feed->sampling)
		remove_wait_queue(&feed->hold.event->notify.readers, &feed->wait);
	cancel_delayed_work_sync(&feed->work);

	for (i = 0; feed->lanes && i < feed->hold.event->nr_rings; i++) {
		persistent_cursor_release(&feed->lanes[i].cursor);
		kvfree(feed->lanes[i].buffer.data);
	}
	kvfree(feed->lanes);
	kvfree(feed->scratch);
	persistent_outlet_release(&feed->outlet);
	persistent_hold_drop(&feed->hold);
	kfree(feed);
}

static void work_feed(struct work_struct *work)
{
	struct persistent_feed *feed = container_of(work, typeof(*feed), work.work);

	if (feed->sampling) {
		deliver(feed);
		return;
	}
	if (READ_ONCE(feed->hold.event->count_lags))
		recount(feed);
	/* A change may yet bring a source that lags. */
	run_in(feed, RECOUNT_DELAY);
}

/* In the context of perf_event_open(). The caller has checked the permissions. */
struct persistent_feed *persistent_feed_open(struct perf_event *perf, u32 id)
{
	struct persistent_feed *feed = kzalloc(sizeof(*feed), GFP_KERNEL_ACCOUNT);
	struct persistent_event *event;
	unsigned int i;
	u64 count;
	int err;

	if (!feed)
		return ERR_PTR(-ENOMEM);
	feed->hold.kind = "perf";
	err = persistent_hold_take(&feed->hold, id);
	if (err) {
		kfree(feed);
		return ERR_PTR(err);
	}
	event = feed->hold.event;
	INIT_DELAYED_WORK(&feed->work, work_feed);
	INIT_WORK(&feed->close_work, free_feed);
	persistent_outlet_init(&feed->outlet, perf);

	if (is_sampling_event(perf) && event->mode == PERSISTENT_MODE_COUNT) {
		persistent_feed_close(feed);
		return ERR_PTR(-EOPNOTSUPP);
	}

	count = persistent_event_count(event, &feed->count_zero);
	feed->counted = feed->count_zero + count;

	if (is_sampling_event(perf)) {
		feed->scratch = persistent_scratch_alloc();
		feed->lanes = kvcalloc(event->nr_rings, sizeof(*feed->lanes), GFP_KERNEL_ACCOUNT);
		if (!feed->scratch || !feed->lanes) {
			persistent_feed_close(feed);
			return ERR_PTR(-ENOMEM);
		}
		for (i = 0; i < event->nr_rings; i++)
			RB_CLEAR_NODE(&feed->lanes[i].node);
		feed->sampling = true;
		init_waitqueue_func_entry(&feed->wait, on_tick);
		add_wait_queue(&event->notify.readers, &feed->wait);
	}
	run_in(feed, 0);
	return feed;
}

void persistent_feed_close(struct persistent_feed *feed)
{
	persistent_outlet_close(&feed->outlet);
	queue_work(feed_queue, &feed->close_work);
}

void persistent_feed_unmapped(struct persistent_feed *feed)
{
	WRITE_ONCE(feed->outlet.remapped, true);
}

/* The event's count, in any context but NMI. */
u64 persistent_feed_count(struct persistent_feed *feed)
{
	struct persistent_event *event = feed->hold.event;
	unsigned long flags;
	u64 total;

	raw_spin_lock_irqsave(&event->count_lock, flags);
	total = event->producer->peek(event);
	raw_spin_unlock_irqrestore(&event->count_lock, flags);
	return max(total, READ_ONCE(feed->counted)) - feed->count_zero;
}

int persistent_feed_init(void)
{
	/* High priority, to keep up with a writer on the same CPU. */
	feed_queue = alloc_workqueue("persistent_feed", WQ_PERCPU | WQ_HIGHPRI | WQ_CPU_INTENSIVE,
				     0);
	return feed_queue ? 0 : -ENOMEM;
}

/* This also waits for the work that has let go of the module. */
void persistent_feed_exit(void)
{
	destroy_workqueue(feed_queue);
}
