// SPDX-License-Identifier: GPL-2.0
/* Follows PERF_RECORD_CGROUP and PERF_RECORD_KSYMBOL in perf's own files. */
#include <search.h>
#include <stdlib.h>

#include "saved/labels.h"

struct ksymbol_record {
	struct perf_event_header header;
	u64 address;
	u32 length;
	u16 type;
	u16 flags;
};

struct code {
	struct ksym symbol;
	u64 last;		/* its last byte */
};

static int compare_code(const void *left, const void *right)
{
	const struct code *a = left, *b = right;

	return (a->symbol.address > b->last) - (a->last < b->symbol.address);
}

/* NULL unless the record has a whole text at @offset. */
static struct count *keep_text(struct labels *labels, const struct perf_event_header *record,
			       size_t offset)
{
	const char *text = (const char *)record + offset;

	if (record->size <= offset || !memchr(text, 0, record->size - offset))
		return NULL;
	return counts_get(&labels->texts, 0, 0, text);
}

static void learn_code(struct labels *labels, const struct ksymbol_record *record)
{
	struct count *name = keep_text(labels, &record->header, sizeof(*record));
	struct code *code, *const *old;

	if (!name || !record->length || record->address + record->length < record->address)
		return;
	code = xcalloc(1, sizeof(*code));
	code->symbol = (struct ksym){ record->address, name->name, NULL };
	if (record->type == PERF_RECORD_KSYMBOL_TYPE_BPF)
		code->symbol.module = counts_get(&labels->texts, 0, 0, "bpf")->name;
	code->last = record->address + record->length - 1;
	while ((old = tfind(code, &labels->code, compare_code))) {
		struct code *gone = *old;

		tdelete(gone, &labels->code, compare_code);
		free(gone);
	}
	if (record->flags & PERF_RECORD_KSYMBOL_FLAGS_UNREGISTER)
		free(code);
	else if (!tsearch(code, &labels->code, compare_code))
		die("out of memory");
}

void labels_learn(struct labels *labels, const struct perf_event_header *record)
{
	const struct count *path;

	if (record->type == PERF_RECORD_KSYMBOL)
		learn_code(labels, (const void *)record);
	if (record->type != PERF_RECORD_CGROUP)
		return;
	path = keep_text(labels, record, sizeof(*record) + sizeof(u64));
	if (path && *path->name == '/')
		counts_get(&labels->cgroups, load_u64(record + 1) >> 32, load_u64(record + 1), "")->value =
			path->index + 1;
}

const char *labels_cgroup(const struct labels *labels, const struct sample *sample)
{
	const struct count *id = counts_find(&labels->cgroups, sample->cgroup >> 32, sample->cgroup, "");

	return id && sample->cgroup ? labels->texts.all[id->value - 1]->name : NULL;
}

const struct ksym *labels_ksym(const struct labels *labels, u64 address)
{
	const struct code key = { .symbol.address = address, .last = address };
	struct code *const *found = tfind(&key, &labels->code, compare_code);

	return found ? &(*found)->symbol : NULL;
}

void labels_free(struct labels *labels)
{
	tdestroy(labels->code, free);
	counts_free(&labels->cgroups);
	counts_free(&labels->texts);
}
