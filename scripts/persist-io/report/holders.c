// SPDX-License-Identifier: GPL-2.0
/* Remembers who had a CPU, so that a wait can be explained once it turns out to be long. */
#include <stdlib.h>

#include "report/holders.h"

#define FIRST_ROOM 64

struct spell {
	u64 from;
	struct cpu_holder holder;
};

static struct spell *spell_at(const struct holders *holders, u64 index)
{
	return &holders->spells[index & (holders->room - 1)];
}

static u64 oldest(const struct holders *holders)
{
	return holders->count > holders->room ? holders->count - holders->room : 0;
}

void holders_add(struct holders *holders, u64 time, const struct cpu_holder *holder)
{
	if (holders->count == holders->room && holders->room < holders->limit) {
		holders->room = holders->room ? 2 * holders->room : FIRST_ROOM;
		holders->spells = xreallocarray(holders->spells, holders->room,
						sizeof(struct spell));
	}
	if (holders->room)
		*spell_at(holders, holders->count++) = (struct spell){ time, *holder };
}

void holders_amend(struct holders *holders, const struct cpu_holder *holder)
{
	if (holders->count)
		spell_at(holders, holders->count - 1)->holder = *holder;
}

void holders_forget(struct holders *holders, u64 time)
{
	u64 i = holders->count;

	while (i > oldest(holders) && spell_at(holders, i - 1)->from > time)
		*spell_at(holders, --i) = (struct spell){ .from = time };
	holders_add(holders, time, &(struct cpu_holder){});
}

void holders_free(struct holders *holders)
{
	free(holders->spells);
}

void holders_between(const struct holders *holders, int cpu, u64 from, u64 to, struct buf *shares)
{
	for (u64 i = holders->count; i > oldest(holders) && to > from; i--) {
		const struct spell *spell = spell_at(holders, i - 1);
		const u64 start = spell->from > from ? spell->from : from;

		if (start >= to)
			continue;
		if (spell->holder.kind != HOLDER_UNKNOWN)
			buf_add(shares, &(struct share){ spell->holder, cpu, to - start },
				sizeof(struct share));
		to = start;
	}
}

static int by_holder(const void *first, const void *second)
{
	const struct share *a = first, *b = second;

	if (a->holder.kind != b->holder.kind)
		return a->holder.kind - b->holder.kind;
	if (a->holder.id != b->holder.id)
		return a->holder.id < b->holder.id ? -1 : 1;
	return a->cpu - b->cpu ?: strcmp(a->holder.name, b->holder.name);
}

static int by_time(const void *first, const void *second)
{
	const struct share *a = first, *b = second;

	if (a->time != b->time)
		return a->time > b->time ? -1 : 1;
	return by_holder(a, b);
}

size_t shares_sum(struct buf *shares)
{
	const size_t total = shares->length / sizeof(struct share);
	struct share *all = (struct share *)shares->data;
	size_t count = 1;

	if (!total)
		return 0;
	qsort(all, total, sizeof(*all), by_holder);
	for (size_t i = 1; i < total; i++) {
		struct share *last = &all[count - 1];

		if (by_holder(last, &all[i])) {
			all[count++] = all[i];
			continue;
		}
		last->time += all[i].time;
		if (all[i].holder.prio < last->holder.prio)
			last->holder.prio = all[i].holder.prio;
	}
	qsort(all, count, sizeof(*all), by_time);
	shares->length = count * sizeof(*all);
	return count;
}
