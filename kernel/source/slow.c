// SPDX-License-Identifier: GPL-2.0
/*
 * "slow-KIND:DURATION": each wait of that kind that lasts so long. All events
 * share a kind's format.
 */
#include "lib/text.h"
#include "source/lookup.h"
#include "source/slow.h"
#include "source/stopwatch.h"

/* A small machine still has thousands of threads, and a large one not millions. */
#define CPUS_MIN	8
#define CPUS_MAX	256

static const struct persistent_stopwatch_kind *const kinds[] = {
	&persistent_slow_runq, &persistent_slow_io, &persistent_slow_syscall,
};

static struct persistent_own_format formats[ARRAY_SIZE(kinds)];

static void release(struct persistent_source *source)
{
	kfree(source->private);
}

static const struct persistent_source_ops ops = {
	.attach = persistent_stopwatch_attach,
	.detach = persistent_stopwatch_detach,
	.release = release,
};

static int describe(const struct persistent_lookup *lookup, unsigned int which, u64 threshold)
{
	unsigned int cpus = clamp_t(unsigned int, num_present_cpus(), CPUS_MIN, CPUS_MAX);
	struct persistent_stopwatch *watch = kzalloc(sizeof(*watch), GFP_KERNEL);
	struct persistent_source *source = lookup->source;

	if (!watch)
		return persistent_lookup_nomem(lookup);
	watch->kind = kinds[which];
	watch->threshold = threshold;
	watch->id = formats[which].event.type;
	watch->waits.note_size = watch->kind->note_size;
	watch->waits.bits = order_base_2(cpus * watch->kind->slots_per_cpu / PERSISTENT_WAITS_WAYS);

	persistent_format_describe(&formats[which], source);
	source->ops = &ops;
	source->private = watch;
	source->name = source->format_name;
	/* This tells it from one of another length. */
	source->attr.config1 = threshold;
	source->has_own_scope = true;
	source->cost += sizeof(*watch) + persistent_waits_cost(&watch->waits);
	return 0;
}

int persistent_slow_resolve(const struct persistent_lookup *lookup)
{
	unsigned int i;
	u64 threshold;

	for (i = 0; i < ARRAY_SIZE(kinds); i++) {
		size_t prefix = str_has_prefix(lookup->name, kinds[i]->prefix);

		if (!prefix)
			continue;
		if (persistent_parse_duration(lookup->name + prefix, &threshold) || !threshold)
			return persistent_lookup_refuse(lookup, -EINVAL,
							"the duration must be a number with ns, us, ms, s, m or h, from 1ns to 1h");
		return describe(lookup, i, threshold);
	}
	return persistent_lookup_refuse(lookup, -ENOENT,
					"unknown wait: use slow-runq:, slow-io: or slow-syscall:, with a duration such as 50ms");
}

int __init persistent_slow_init(void)
{
	unsigned int i;
	int err = 0;

	for (i = 0; !err && i < ARRAY_SIZE(kinds); i++)
		err = persistent_format_init(&formats[i], "persistent", kinds[i]->event,
					     kinds[i]->fields, kinds[i]->nr_fields,
					     kinds[i]->print);
	if (err)
		persistent_slow_exit();
	return err;
}

void persistent_slow_exit(void)
{
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(kinds); i++)
		persistent_format_destroy(&formats[i]);
}
