// SPDX-License-Identifier: GPL-2.0
/*
 * A cursor's places in the events of earlier boots. They go by names that no event can
 * have, so readers of version 1 keep them. The list has them in the order of their retiring.
 */
#include <stdio.h>
#include <stdlib.h>

#include "follow/retired.h"

#define EARLIER "earlier:"
#define FINISHED "finished:"

/* A boot can wait in its slot, or in a vmcore, through any number of later ones. */
#define MAX_WAITING_BOOTS 32

bool retired_is_finished(const struct place *place)
{
	return value_of(place->name, FINISHED);
}

static bool is_retired(const struct place *place)
{
	return value_of(place->name, EARLIER) || retired_is_finished(place);
}

static void take_out(struct cursor *cursor, const struct place *place)
{
	*cursor_find(cursor, place->name) = place->next;
}

static void append(struct cursor *cursor, struct place *place, const char *prefix)
{
	struct place **link;
	u32 number = 0;

	do {
		snprintf(place->name, sizeof(place->name), "%s%u", prefix, ++number);
		link = cursor_find(cursor, place->name);
	} while (*link);
	place->next = NULL;
	place->paused = 0;
	*link = place;
}

bool retire_other_boots(struct cursor *cursor, const char *running)
{
	bool found = false;

	for (struct place *place = cursor->places, *next; place; place = next) {
		next = place->next;
		if (is_retired(place) || !strcmp(place->boot_id, running))
			continue;
		take_out(cursor, place);
		append(cursor, place, EARLIER);
		found = true;
	}
	return found;
}

struct place *retired_find(struct cursor *cursor, const struct place *identity)
{
	struct place *place = cursor->places;

	while (place && (strcmp(place->boot_id, identity->boot_id) || place->id != identity->id ||
			 place->created != identity->created))
		place = place->next;
	return place;
}

void retired_finish(struct cursor *cursor, const struct place *identity)
{
	struct place *place = retired_find(cursor, identity);

	if (place) {
		take_out(cursor, place);
		place_free(place);
	}
	append(cursor, xcopy(identity, sizeof(*identity)), FINISHED);
}

static bool has_later_of_boot(const struct place *place)
{
	for (const struct place *later = place->next; later; later = later->next)
		if (!strcmp(later->boot_id, place->boot_id))
			return true;
	return false;
}

bool retired_trim(struct cursor *cursor, bool (*needed)(const char *boot_id, const void *context),
		  const void *context)
{
	bool is_over;
	u32 waiting = 0;

	for (const struct place *place = cursor->places; place; place = place->next)
		waiting += is_retired(place) && !needed(place->boot_id, context) && !has_later_of_boot(place);
	is_over = waiting > MAX_WAITING_BOOTS;
	for (struct place *place = cursor->places, *next; place && waiting > MAX_WAITING_BOOTS; place = next) {
		next = place->next;
		if (!is_retired(place) || needed(place->boot_id, context))
			continue;
		waiting -= !has_later_of_boot(place);
		take_out(cursor, place);
		place_free(place);
	}
	return is_over;
}
