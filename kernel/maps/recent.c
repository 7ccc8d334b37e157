// SPDX-License-Identifier: GPL-2.0
/*
 * Which processes have been reported to the store lately. All CPUs share the
 * table, so that a process that moves is no news, and it has about as many
 * entries as the store has room for images.
 *
 * Handlers use it with no lock. Each word of an entry comes from a report that
 * was made, so a torn one matches nobody, and costs one report more. Once a
 * process is hot its entry is only read, until it expires.
 */
#include <linux/hash.h>
#include <linux/rcupdate.h>
#include <linux/slab.h>

#include "maps/images.h"
#include "maps/recent.h"

/* Busy processes that shared one place would be reported at every sample. */
#define WAYS		4
/* The sample at which a process is reported again, as one that matters. */
#define HOT		8
#define BUDGET_SHARE	8
/* No process has this much code. */
#define IN_DOUBT	U32_MAX

struct persistent_recent_entry {
	u32 pid;
	u32 program;
	u32 code_pages;
	u32 samples;
	u64 time;
};

struct persistent_recent {
	struct rcu_head rcu;
	u32 bytes;
	u32 nr_sets;
	struct persistent_recent_entry sets[][WAYS];
};

/* It takes a part of @budget. Free it with kvfree(), or see persistent_recent_retire(). */
struct persistent_recent *persistent_recent_alloc(size_t budget)
{
	size_t bytes = rounddown_pow_of_two(clamp_t(size_t, budget / BUDGET_SHARE, SZ_4K, SZ_1M));
	struct persistent_recent *recent;

	recent = kvzalloc(bytes, GFP_KERNEL | __GFP_RETRY_MAYFAIL | __GFP_NOWARN);
	if (!recent)
		return NULL;
	recent->bytes = bytes;
	recent->nr_sets = (bytes - sizeof(*recent)) / sizeof(*recent->sets);
	return recent;
}

size_t persistent_recent_cost(const struct persistent_recent *recent)
{
	return recent->bytes;
}

/* Frees one that handlers may still be using; or nothing, for NULL. */
void persistent_recent_retire(struct persistent_recent *recent)
{
	if (recent)
		kvfree_rcu(recent, rcu);
}

static u32 program_of(const struct persistent_sighting *seen)
{
	return hash_64((unsigned long)seen->mm + seen->life, 32);
}

/* The process's entry, or the oldest of those that it could have. */
static struct persistent_recent_entry *find(struct persistent_recent *recent, u32 pid)
{
	struct persistent_recent_entry *set, *oldest;
	unsigned int i;

	set = recent->sets[reciprocal_scale(hash_32(pid, 32), recent->nr_sets)];
	for (i = 0; i < WAYS; i++)
		if (READ_ONCE(set[i].pid) == pid)
			return &set[i];
	for (oldest = set, i = 1; i < WAYS; i++)
		if (READ_ONCE(set[i].time) < READ_ONCE(oldest->time))
			oldest = &set[i];
	return oldest;
}

/**
 * persistent_recent_check() - count a sample
 * @recent: the table
 * @seen: the sample's process
 * @born: when that began, on the sample's clock
 * @news: filled in if the result is true
 *
 * Return: whether the process should be reported.
 */
bool persistent_recent_check(struct persistent_recent *recent,
			     const struct persistent_sighting *seen, u64 born,
			     struct persistent_news *news)
{
	struct persistent_recent_entry *entry = find(recent, seen->pid);
	u64 time = READ_ONCE(entry->time);
	/* A report answers for no sample before its own, which another CPU may have taken. */
	bool fresh = seen->time - time < PERSISTENT_IMAGE_TTL;
	unsigned int samples = 1;
	bool urgent = true;

	if (READ_ONCE(entry->pid) != seen->pid) {
		/*
		 * With more processes than entries, each would look new every time.
		 * But one that is younger than the oldest entry was never pushed out.
		 */
		urgent = !fresh || born > time;
	} else if (READ_ONCE(entry->program) == program_of(seen)) {
		samples = READ_ONCE(entry->samples) + 1;
		urgent = READ_ONCE(entry->code_pages) != seen->code_pages;
		if (!urgent && fresh && samples != HOT) {
			if (samples < HOT)
				WRITE_ONCE(entry->samples, samples);
			return false;
		}
		/* After a long silence its image may be gone, and this sample be its last. */
		urgent |= seen->time > time + 2 * PERSISTENT_IMAGE_TTL;
	}
	*news = (struct persistent_news) {
		.entry = entry,
		.samples = min_t(unsigned int, samples, HOT),
		.hot = samples >= HOT,
		.urgent = urgent,
	};
	return true;
}

/* The report that persistent_recent_check() called for has been made. */
void persistent_recent_note(const struct persistent_sighting *seen,
			    const struct persistent_news *news)
{
	struct persistent_recent_entry *entry = news->entry;

	WRITE_ONCE(entry->time, seen->time);
	WRITE_ONCE(entry->samples, news->samples);
	WRITE_ONCE(entry->code_pages, seen->code_pages);
	WRITE_ONCE(entry->program, program_of(seen));
	WRITE_ONCE(entry->pid, seen->pid);
}

/* Have the process's next sample reported, whatever its amount of code. */
void persistent_recent_doubt(struct persistent_recent *recent, u32 pid)
{
	struct persistent_recent_entry *entry = find(recent, pid);

	if (READ_ONCE(entry->pid) == pid)
		WRITE_ONCE(entry->code_pages, IN_DOUBT);
}
