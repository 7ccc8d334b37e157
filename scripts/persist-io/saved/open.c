// SPDX-License-Identifier: GPL-2.0
/* Tells which kind of file a path holds, and learns all that can be known before it is read. */
#include "saved/noted.h"
#include "saved/open.h"
#include "saved/preface.h"
#include "saved/survey.h"

/* For a dump that has lost its tail. */
static void count_records(struct saved_file *file)
{
	struct counts texts = {};
	const struct item *item;

	for (u32 i = 0; i < file->nr_rings; i++)
		file->rings[i].account = (struct ring_account){};
	for (u32 i = 0; i < file->nr_events; i++)
		file->events[i].status = (struct unpack){};
	file->ksyms = (struct unpack){};
	file->file_notes = (struct unpack){};
	file->all_notes = (struct unpack){};
	file->bookmark = (struct unpack){};

	file->ops->begin(file, &texts);
	while ((item = file->ops->next(file)))
		if (item->kind != ITEM_SIDEBAND)
			ring_account_add(&file->rings[item->ring == ANY_RING ? 0 : item->ring].account,
					 item);
	file->ops->end(file);
	counts_free(&texts);
	file->is_quiet = true;
}

static void find_span(struct saved_file *file)
{
	for (u32 i = 0; i < file->nr_rings; i++) {
		const struct ring_account *account = &file->rings[i].account;

		if (account->last_time && (!file->last_time || account->first_time < file->first_time))
			file->first_time = account->first_time;
		if (account->last_time > file->last_time)
			file->last_time = account->last_time;
	}
	if (!file->last_time) {
		file->first_time = file->clocks.now;
		file->last_time = file->clocks.now;
	}
}

static bool read_file_of_any_kind(struct saved_file *file)
{
	const enum preface_answer answer = preface_read(file);

	file->was_scanned = !file->blocks_end;
	if (answer != PREFACE_READ)
		return answer == PREFACE_NONE && survey_foreign(file);
	file->ops = &noted_ops;
	if (file->was_scanned)
		count_records(file);
	else if (!container_has_its_features(&file->container))
		saved_complain(file->container.path,
			       "is cut short after its records, which are whole; for perf, mend it with 'dump -i'");
	return true;
}

struct saved_file *saved_file_open(const char *path)
{
	struct saved_file *file = xcalloc(1, sizeof(*file));

	if (!container_open(&file->container, path) || !read_file_of_any_kind(file)) {
		file_free(file);
		return NULL;
	}
	find_span(file);
	return file;
}
