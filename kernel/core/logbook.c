// SPDX-License-Identifier: GPL-2.0
/*
 * An event's description, written down whenever it changes. Every event has one, so
 * that its rings can be found and read in a vmcore, with no help from debug symbols.
 */
#include <linux/slab.h>
#include <linux/trace_events.h>

#include "book/region.h"
#include "book/slot.h"
#include "core/budget.h"
#include "core/event.h"
#include "lib/error.h"
#include "lib/kfile.h"
#include "lib/work.h"
#include "ring/compact.h"

#define MAX_FORMAT	SZ_256K
#define EXTENTS_AT_ONCE	16

/* A source's entry, as it is put together. */
struct source_draft {
	struct persistent_source_entry entry;
	struct perf_event_attr attr;
	char names[2 * PERSISTENT_SOURCE_NAME_SIZE];
};

/* Built in, events can be older than tracefs and the boot id. */
static bool is_started;

void persistent_logbooks_start(void)
{
	WRITE_ONCE(is_started, true);
}

/* For want of memory of the kind that @event has. */
int persistent_logbook_refuse(const struct persistent_event *event, u64 needed, const char *word,
			      struct persistent_refusal *why)
{
	if (event->logbook.survives && persistent_slot_room() < 2 * needed)
		return persistent_slot_refuse(needed, persistent_slot_room(), word, why);
	return persistent_refuse_nomem(why, word);
}

/* A ring's runs of memory. It is gone through twice: first only to count them. */
struct survey {
	struct persistent_book *book;
	struct persistent_piece piece;
	struct persistent_extent extents[EXTENTS_AT_ONCE];
	unsigned int nr;
	int err;
};

static void flush_extents(struct survey *survey)
{
	size_t size = survey->nr * sizeof(*survey->extents);

	if (survey->book)
		survey->err = survey->err ?: persistent_book_add_piece(survey->book, &survey->piece,
								       survey->extents, size);
	else
		survey->piece.total += size;
	survey->nr = 0;
	cond_resched();
}

static void add_extent(struct survey *survey, u64 address, u64 size)
{
	struct persistent_extent *last = survey->nr ? &survey->extents[survey->nr - 1] : NULL;

	if (last && last->address + last->size == address) {
		last->size += size;
		return;
	}
	if (survey->nr == EXTENTS_AT_ONCE)
		flush_extents(survey);
	survey->extents[survey->nr++] = (struct persistent_extent) { address, size };
}

static void survey_ring(struct survey *survey, const struct persistent_ring *ring)
{
	size_t at, size;

	for (at = 0; at < persistent_ring_nr_pages(ring); at++)
		add_extent(survey, PFN_PHYS(page_to_pfn(ring->pages[at])), PAGE_SIZE);
	/* A power of two, and so aligned to its size or to a page. */
	size = ring->format == PERSISTENT_FORMAT_COMPACT ? persistent_cgroups_size(ring->size) : 0;
	for (at = 0; at < size; at += PAGE_SIZE)
		add_extent(survey, persistent_address_of((void *)to_compact(ring)->cgroups + at),
			   min(size, PAGE_SIZE));
	flush_extents(survey);
}

/* The ring's cost covers this, and its release undoes it. */
int persistent_logbook_add_ring(struct persistent_event *event, unsigned int index,
				struct persistent_ring *ring)
{
	const struct persistent_ring_entry entry = { ring->size, index, ring->cpu, ring->format };
	struct survey survey = { .piece.text = PERSISTENT_TEXT_EXTENTS };

	if (!READ_ONCE(is_started))
		return 0;
	persistent_book_free(&ring->book);
	persistent_book_init(&ring->book, event->logbook.serial, event->logbook.survives);
	survey_ring(&survey, ring);
	survey.book = &ring->book;
	survey_ring(&survey, ring);
	if (!survey.err &&
	    persistent_book_add(&ring->book, PERSISTENT_CONTENT(PERSISTENT_ENTRY_RING, &entry)))
		return 0;
	persistent_book_free(&ring->book);
	return -ENOMEM;
}

static int add_rings(struct persistent_event *event)
{
	unsigned int i;
	int err = 0;

	for (i = 0; i < event->nr_rings && !err; i++) {
		struct persistent_ring *ring = persistent_event_ring(event, i);

		if (ring && ring->book.event != event->logbook.serial)
			err = persistent_logbook_add_ring(event, i, ring);
	}
	return err;
}

/* A string to kvfree(), or an ERR_PTR(). */
static char *read_format(struct trace_event_call *call, size_t *length)
{
	return persistent_kfile_take(persistent_kfile_open_format(call), MAX_FORMAT, length);
}

/* The most that a source takes, if it has a @format of our own, a tracepoint, or neither. */
size_t persistent_logbook_source_size(const char *format, struct trace_event_call *call)
{
	size_t length = format ? strlen(format) : 0;

	if (!format && call) {
		char *text = read_format(call, &length);

		kvfree(IS_ERR(text) ? NULL : text);
	}
	/* With what the pieces add, and what is left over on the sheets. */
	return sizeof(struct source_draft) + length + length / 16;
}

static int add_format(struct persistent_book *book, u64 id, const char *format,
		      struct trace_event_call *call)
{
	size_t length;
	char *text;
	int err;

	if (format)
		return persistent_book_add_text(book, PERSISTENT_TEXT_FORMAT, id, format,
						strlen(format));
	text = call ? read_format(call, &length) : ERR_PTR(-ENODATA);
	/* If tracefs will not tell, its records are still worth having. */
	if (IS_ERR(text))
		return text == ERR_PTR(-ENOMEM) ? -ENOMEM : 0;
	err = persistent_book_add_text(book, PERSISTENT_TEXT_FORMAT, id, text, length);
	kvfree(text);
	return err;
}

/* @draft holds the source before. A process opens one for each CPU, and they share a format. */
static int add_source(struct persistent_event *event, unsigned int index,
		      struct source_draft *draft)
{
	const struct persistent_event_source *own =
		event->sources ? persistent_event_source(event, index) : NULL;
	struct trace_event_call *call = event->producer->tracepoint(event, index);
	u64 last_format = draft->attr.type == PERF_TYPE_TRACEPOINT ? draft->attr.config : U64_MAX;
	struct persistent_content content = { PERSISTENT_ENTRY_SOURCE, draft };
	struct persistent_book *book = &event->logbook.sources;
	struct persistent_source_info info = { .index = index };
	const char *format = own ? own->format : NULL;
	size_t len, room = sizeof(draft->names) / 2;

	event->producer->describe(event, &info, &draft->attr);
	draft->entry = (struct persistent_source_entry) {
		info.id, index, info.cpu, info.ring, sizeof(draft->attr)
	};
	len = scnprintf(draft->names, room, "%s", info.name) + 1;
	if (call && !format)
		len += scnprintf(draft->names + len, room, "%s:%s", call->class->system,
				 trace_event_name(call));
	else
		len += scnprintf(draft->names + len, room, "%s", format ? own->format_name : "");

	content.head_size = offsetof(struct source_draft, names) + len + 1;
	if (!persistent_book_add(book, &content))
		return -ENOMEM;
	if (draft->attr.config == last_format)
		return 0;
	return add_format(book, draft->attr.config, format, call);
}

/* A snapshot has its event's. */
static int add_sources(struct persistent_event *event)
{
	struct persistent_logbook *logbook = &event->logbook;
	struct source_draft *draft;
	int err = 0;

	if (event->parent || logbook->nr_sources == event->nr_sources)
		return 0;
	draft = kzalloc(sizeof(*draft), GFP_KERNEL);
	if (!draft)
		return -ENOMEM;
	while (!err && logbook->nr_sources < event->nr_sources) {
		struct persistent_bookmark before = logbook->sources.end;

		err = add_source(event, logbook->nr_sources, draft);
		if (err)
			persistent_book_rewind(&logbook->sources, before);
		else
			logbook->nr_sources++;
		cond_resched();
	}
	kfree(draft);
	return err;
}

static struct persistent_content describe_state(struct persistent_event *event,
						struct persistent_event_entry *state)
{
	unsigned int i;

	memset(state, 0, sizeof(*state));
	state->version = ++event->logbook.version;
	state->parent = event->parent ? event->parent->logbook.serial : 0;
	state->created = event->created;
	state->id = event->id;
	state->origin = event->origin;
	state->mode = event->mode;
	state->nr_rings = event->nr_rings;
	state->clockid = event->clockid;
	for (i = 0; i < event->nr_rings; i++)
		state->nr_used_rings += !!persistent_event_ring(event, i);
	state->slept = event->slept;
	state->flags = (event->producer->is_enabled(event) ? PERSISTENT_EVENT_ENABLED : 0) |
		       (event->freeze.frozen ? PERSISTENT_EVENT_FROZEN : 0) |
		       (event->logbook.survives ? PERSISTENT_EVENT_SURVIVES : 0);
	state->nr_pauses = event->pauses.nr;
	state->frozen_time = event->freeze.cause.time;
	state->frozen_cpu = event->freeze.cause.cpu;
	state->frozen_source = event->freeze.cause.source;
	memcpy(state->name, event->name, sizeof(state->name));
	return (struct persistent_content) {
		PERSISTENT_ENTRY_EVENT, state, sizeof(*state), event->pauses.list,
		sizeof(event->pauses.list)
	};
}

/* It has been started, stopped, frozen or cleared. This needs no memory. */
void persistent_logbook_note_state(struct persistent_event *event)
{
	struct persistent_logbook *logbook = &event->logbook;
	struct persistent_event_entry draft;
	struct persistent_content content;

	lockdep_assert_held(&event->lock);
	if (!logbook->head.nr)
		return;
	content = describe_state(event, &draft);
	persistent_entry_write(logbook->copies[0], &content);
	persistent_entry_write(logbook->copies[1], &content);
}

static int add_definition(struct persistent_book *book, const struct persistent_event *event)
{
	char *text = event->producer->definition(event);
	unsigned int i;
	int err;

	if (!text)
		return -ENOMEM;
	err = persistent_book_add_text(book, PERSISTENT_TEXT_DEFINITION, 0, text, strlen(text));
	kvfree(text);

	for (i = 0; i < event->nr_sources && !err; i++) {
		struct persistent_source_info info = { .index = i };
		struct persistent_standing standing;
		struct perf_event_attr attr;

		event->producer->describe(event, &info, &attr);
		standing = (struct persistent_standing) { info.changed, i, info.state };
		if ((info.changed || info.state) &&
		    !persistent_book_add(book,
					 PERSISTENT_CONTENT(PERSISTENT_ENTRY_STANDING, &standing)))
			err = -ENOMEM;
	}
	return err;
}

/* The old one goes only when the new one is whole. */
static int replace_head(struct persistent_event *event)
{
	struct persistent_logbook *logbook = &event->logbook;
	struct persistent_entry *copies[2] = {};
	struct persistent_event_entry draft;
	struct persistent_content content;
	struct persistent_book head;

	persistent_book_init(&head, logbook->serial, logbook->survives);
	content = describe_state(event, &draft);
	if (!event->producer->definition || !add_definition(&head, event)) {
		copies[0] = persistent_book_add(&head, &content);
		copies[1] = persistent_book_add(&head, &content);
	}
	if (!copies[0] || !copies[1]) {
		persistent_book_free(&head);
		return -ENOMEM;
	}
	swap(head, logbook->head);
	memcpy(logbook->copies, copies, sizeof(copies));
	persistent_book_free(&head);
	return 0;
}

static u64 books_size(const struct persistent_logbook *logbook)
{
	return persistent_book_size(&logbook->head) + persistent_book_size(&logbook->sources);
}

static int write_all(struct persistent_event *event)
{
	struct persistent_logbook *logbook = &event->logbook;
	int err;

	lockdep_assert_held(&event->lock);
	if (!logbook->sources.serial)
		persistent_book_init(&logbook->sources, logbook->serial, logbook->survives);
	err = add_rings(event) ?: add_sources(event);
	persistent_logbook_drop_room(event);
	return err ?: replace_head(event);
}

static bool is_wanted(const struct persistent_event *event)
{
	return READ_ONCE(is_started) && event->mode != PERSISTENT_MODE_COUNT;
}

/* After anything else that may alter it, when it is too late to refuse. */
void persistent_logbook_revise(struct persistent_event *event)
{
	struct persistent_logbook *logbook = &event->logbook;
	struct persistent_refusal why = {};

	if (!is_wanted(event))
		return;
	if (write_all(event)) {
		persistent_refuse(&why, -ENOMEM, event->name,
				  "no memory to describe the event as it now is, so after a crash some of it may be missing");
		persistent_error_log(&why, event->name);
		persistent_logbook_note_state(event);
	}
	/* A snapshot's is in the cost of its place. */
	if (event->parent)
		return;
	persistent_budget_refund(event, logbook->charged);
	logbook->charged = books_size(logbook);
	persistent_budget_incur(event, logbook->charged);
}

/* The last step of its setup. */
int persistent_logbook_begin(struct persistent_event *event, struct persistent_refusal *why)
{
	struct persistent_logbook *logbook = &event->logbook;
	int err;

	/* An incident is not to be missed for this. */
	if (event->parent)
		persistent_logbook_revise(event);
	if (event->parent || !is_wanted(event))
		return 0;
	if (write_all(event))
		return persistent_logbook_refuse(event, (event->nr_sources - logbook->nr_sources) *
						 SZ_1K + 2 * PAGE_SIZE, event->name, why);
	err = persistent_budget_take_over(event, books_size(logbook), event->name, why);
	if (!err)
		logbook->charged = books_size(logbook);
	return err;
}

/*
 * Before a surviving event gains sources that take @size, since their records would be
 * of no use without them. A revision gives back the rest, and so does the next.
 */
int persistent_logbook_make_room(struct persistent_event *event, size_t size, const char *word,
				 struct persistent_refusal *why)
{
	/* One more for the new head. */
	unsigned int nr = PFN_UP(size) + 1;

	if (persistent_book_grow(&event->logbook.sources, nr))
		return persistent_logbook_refuse(event, PFN_PHYS(nr), word, why);
	return 0;
}

void persistent_logbook_drop_room(struct persistent_event *event)
{
	persistent_book_trim(&event->logbook.sources);
}

/* tracefs may lack formats until the initcalls are over, so they are read again then. */
static void catch_up(struct work_struct *work)
{
	struct persistent_event *event = container_of(work, typeof(*event), logbook.catch_up.work);
	struct persistent_logbook *logbook = &event->logbook;
	bool is_early = system_state < SYSTEM_RUNNING;

	mutex_lock(&event->lock);
	if (!is_early) {
		persistent_book_rewind(&logbook->sources, (struct persistent_bookmark) {});
		logbook->nr_sources = 0;
	}
	if (!is_early || !logbook->version)
		persistent_logbook_revise(event);
	mutex_unlock(&event->lock);
	if (is_early)
		queue_delayed_work(persistent_wq, &logbook->catch_up, HZ);
}

/* By a work, because the caller holds the registry's lock. */
void persistent_logbook_published(struct persistent_event *event)
{
	if (is_wanted(event) && system_state < SYSTEM_RUNNING)
		queue_delayed_work(persistent_wq, &event->logbook.catch_up, 0);
}

void persistent_logbook_init(struct persistent_logbook *logbook)
{
	logbook->serial = persistent_next_serial();
	INIT_DELAYED_WORK(&logbook->catch_up, catch_up);
}

/* First of all, so that a crash meanwhile finds no part of an event. */
void persistent_logbook_free(struct persistent_logbook *logbook)
{
	cancel_delayed_work_sync(&logbook->catch_up);
	persistent_book_free(&logbook->head);
	persistent_book_free(&logbook->sources);
}
