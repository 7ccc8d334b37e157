// SPDX-License-Identifier: GPL-2.0
/* Works out who had the CPU while a thread waited for it, and whether that is the cause. */
#include "report/blame.h"

/* The longest period that cpu.max takes, and so the longest that a throttle lasts. */
#define MAX_PERIOD NSEC_PER_SEC

static void gather(struct buf *shares, const struct waits *waits, const struct interval *wait)
{
	u64 to = wait->to;

	for (u32 i = wait->runnable.nr_legs; i--;) {
		const struct leg *leg = &wait->runnable.legs[i];
		const struct holders *holders = waits_holders(waits, leg->cpu);
		const u64 from = leg->from > wait->from ? leg->from : wait->from;

		if (holders)
			holders_between(holders, leg->cpu, from, to, shares);
		to = leg->from;
	}
}

/*
 * The fair scheduler may pass over a thread for others, or because its cgroup has used up
 * cpu.max, and a switch looks the same either way. Only a real-time thread is surely in the way.
 */
static enum verdict verdict_of(const struct cpu_holder *holder, int prio, bool may_be_throttled)
{
	switch (holder->kind) {
	case HOLDER_IDLE:
		return VERDICT_IDLE;
	case HOLDER_IRQ:
		return VERDICT_IRQ;
	case HOLDER_SOFTIRQ:
		return VERDICT_SOFTIRQ;
	}
	if (prio_is_realtime(holder->prio) && holder->prio <= prio)
		return VERDICT_THREAD;
	return may_be_throttled || prio_is_realtime(prio) ? VERDICT_SHARED : VERDICT_THREAD;
}

static void find_previous(struct blame *blame, const struct interval *wait)
{
	blame->previous = wait->end->sample.tid;
	if (wait->end->comm)
		memcpy(blame->previous_comm, wait->end->comm, COMM_SIZE - 1);
}

void blame_find(struct blame *blame, const struct waits *waits, const struct interval *wait)
{
	const u64 throttle = waits_last_throttle(waits), length = wait->to - wait->from;
	const bool near_throttle = throttle && throttle + MAX_PERIOD >= wait->from;
	const bool may_be_throttled = near_throttle || wait->is_lone || wait->from < MAX_PERIOD ||
				      !waits_see_throttles(waits, wait->from - MAX_PERIOD);
	u64 times[NR_VERDICTS] = {};
	struct buf shares = {};
	size_t count;

	*blame = (struct blame){
		.unknown = length,
		.may_have_moved = wait->runnable.may_have_moved,
		.near_throttle = near_throttle,
	};
	find_previous(blame, wait);
	gather(&shares, waits, wait);
	count = shares_sum(&shares);
	for (size_t i = 0; i < count; i++) {
		const struct share *share = (const struct share *)shares.data + i;

		/* The module's record of the wait is a moment later than the switch. */
		if (share->holder.kind == HOLDER_THREAD && share->holder.id == wait->tid)
			continue;
		times[verdict_of(&share->holder, wait->runnable.prio, may_be_throttled)] +=
			share->time;
		blame->unknown -= share->time;
		if (blame->nr_shares < MAX_SHARES)
			blame->shares[blame->nr_shares++] = *share;
		else
			blame->others += share->time;
	}
	buf_free(&shares);

	for (enum verdict each = 0; blame->unknown <= length / 2 && each < NR_VERDICTS; each++)
		if (times[each] > times[blame->verdict])
			blame->verdict = each;
	if (wait->runnable.was_throttled)
		blame->verdict = VERDICT_THROTTLED;
}
