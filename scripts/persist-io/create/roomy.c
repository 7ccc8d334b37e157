// SPDX-License-Identifier: GPL-2.0
/* The size of an event whose sets wish for more than the module's default. */
#include <stdlib.h>

#include "create/define.h"
#include "create/family.h"
#include "create/room.h"
#include "create/roomy.h"
#include "definition/print.h"
#include "machine/host.h"
#include "module/reserved.h"

static u64 count_cpus(const struct definition *def)
{
	struct cpulist *present = host_cpus("present");
	u64 cpus = 0;

	for (int cpu = 0; cpu < CPULIST_MAX; cpu++)
		cpus += present->has[cpu] && (!def->cpus || def->cpus->has[cpu]);
	free(present);
	return cpus;
}

static u64 count_rings(const struct definition *def)
{
	u64 copies = def->snapshots;

	if (!copies && def->given[KEY_SNAPSHOT_ON])
		copies = DEFAULT_SNAPSHOTS;
	return count_cpus(def) * (1 + copies);
}

/* A size that nobody asked for must not take the memory that later events need. */
static u64 size_that_fits(u64 size, u64 rings, u64 surviving)
{
	struct persistent_reserved reserved;

	if (surviving && reserved_describe(&reserved) && reserved.length)
		while (size > DEFAULT_SIZE && surviving * (size + size / 8) > reserved.room / 2)
			size /= 2;
	while (size > DEFAULT_SIZE &&
	       !ample_room_for(&(struct demand){ .rings = rings, .ring_size = size }))
		size /= 2;
	return size;
}

static char *size_word(u64 size)
{
	return definition_spell(&(struct definition){ .size = size }, KEY_SIZE);
}

static void note_smaller(const char *place, const char *event, u64 size, u64 wish)
{
	char *got = size_word(size), *wished = size_word(wish);

	if (size < wish)
		note("%s'%s' has %s a CPU, not its set's %s, to keep half of max_memory%s free; %s overrides that",
		     place, event, word_value(got), word_value(wished),
		     event_survives(event) ? " and of the reserved room" : "", *place ? "size=" : "--size");
	free(got);
	free(wished);
}

void roomy_choose(struct definition *def)
{
	def->size = size_that_fits(def->roomy, count_rings(def),
				   def->given[KEY_SURVIVE] ? count_cpus(def) : 0);
}

static void define_sized(void *context)
{
	struct definition sized = *(struct definition *)context;

	sized.given[KEY_SIZE] = size_word(sized.size);
	define_event(&sized, sized.name);
}

void roomy_define(struct definition *def)
{
	struct refusal why;

	roomy_choose(def);
	/* If memory was not at fault, this is refused for the same cause. */
	if (def->size == DEFAULT_SIZE || !attempt(define_sized, def, &why)) {
		def->size = DEFAULT_SIZE;
		define_event(def, def->name);
	}
	note_smaller("", def->name, def->size, def->roomy);
}

void growth_plan(struct growth *growth, const struct definition *def, const char *event,
		 const char *model, const char *place)
{
	*growth = (struct growth){
		.event = xstrdup(event),
		.place = xstrdup(place),
		.size = def->roomy,
		.rings = count_rings(def),
		.surviving = event_survives(event) ? count_cpus(def) : 0,
		.model = model ? xstrdup(model) : NULL,
	};
}

static void resize(void *todo)
{
	amend_event(todo, false);
}

/* save prints a family as one line, so its members need one size. */
static u64 size_of_model(const struct growth *growth)
{
	char *text = event_attribute(growth->model, "buffer_size");
	const u64 size = text ? strtoull(text, NULL, 10) : 0;

	free(text);
	return size;
}

void growth_carry_out(struct growth *growth)
{
	const u64 size = growth->model ? size_of_model(growth) :
					 size_that_fits(growth->size, growth->rings, growth->surviving);
	char *word = size_word(size);
	struct amendment todo = { .event = growth->event, .size = word };
	struct refusal why;

	if (size > DEFAULT_SIZE && !attempt(resize, &todo, &why))
		note("%s'%s' keeps %dK a CPU, in place of %s: %s", growth->place, growth->event,
		     DEFAULT_SIZE >> 10, word_value(word), why.cause);
	else if (!growth->model)
		note_smaller(growth->place, growth->event, size, growth->size);
	amendment_free(&todo);
	free(word);
	free(growth->event);
	free(growth->place);
	free(growth->model);
}
