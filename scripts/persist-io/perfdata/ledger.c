// SPDX-License-Identifier: GPL-2.0
/* Keeps the accounts of a dump while it is written: records, gaps, and the symbols in fields. */
#include <search.h>
#include <stdlib.h>

#include "base/pack.h"
#include "perfdata/blocks.h"
#include "perfdata/ledger.h"
#include "recording/chain.h"
#include "recording/format.h"

/* decode/meanings.c tells a 32-bit call by its outermost frames in the kernel. */
#define OUTERMOST 4

enum { ASKED = 1, IN_FIELDS = 2 };

/* What an address was last said to be. */
struct told_ksym {
	const struct machine *machine;
	u64 address;
	const char *name;
};

void ring_account_add(struct ring_account *account, const struct item *item)
{
	const u64 time = item->sample.time;

	if (item->kind == ITEM_GAP) {
		account->lost = add_lost(account->lost, item->gap.lost);
		return;
	}
	account->records++;
	if (time && (!account->first_time || time < account->first_time))
		account->first_time = time;
	if (time > account->last_time)
		account->last_time = time;
}

void ledger_init(struct ledger *ledger, const struct recording *recording)
{
	*ledger = (struct ledger){
		.recording = recording,
		.rings = xcalloc(recording->info.nr_rings, sizeof(*ledger->rings)),
	};
}

static int compare_ksyms(const void *left, const void *right)
{
	const struct told_ksym *a = left, *b = right;

	if (a->machine != b->machine)
		return a->machine > b->machine ? 1 : -1;
	return (a->address > b->address) - (a->address < b->address);
}

static void keep_ksym(struct ledger *ledger, const struct sample *sample, u64 address)
{
	const struct told_ksym key = { sample->source->machine, address, NULL };
	const struct ksym *symbol = sample_ksym(sample, address);
	struct told_ksym **found = tfind(&key, &ledger->ksym_tree, compare_ksyms);

	if ((found ? (*found)->name : NULL) == (symbol ? symbol->name : NULL))
		return;
	if (!found)
		found = tsearch(xcopy(&key, sizeof(key)), &ledger->ksym_tree, compare_ksyms);
	if (!found)
		die("out of memory");
	(*found)->name = symbol ? symbol->name : NULL;

	pack_number(&ledger->ksyms, sample->source->id);
	pack_number(&ledger->ksyms, sample->time);
	pack_number(&ledger->ksyms, address);
	pack_number(&ledger->ksyms, symbol ? address - symbol->address : 0);
	pack_text(&ledger->ksyms, symbol ? symbol->name : NULL);
	pack_text(&ledger->ksyms, symbol ? symbol->module : NULL);
}

static bool prints_symbols(const char *format)
{
	for (const char *at = format; (at = strstr(at, "%p")); at++)
		if (at[2] && strchr("sSfFB", at[2]))
			return true;
	return strstr(format, "__probe_");
}

/* Most formats print none, and the kernel's table is slow to load. */
static bool has_symbols_in_fields(struct ledger *ledger, const struct source *source)
{
	const u32 kind = source->kind->index;
	struct trace_format format;

	if (kind >= ledger->nr_kinds)
		ledger->wants_ksyms = xextend(ledger->wants_ksyms, &ledger->nr_kinds, kind + 1, 1);
	if (!ledger->wants_ksyms[kind] && trace_format_load(&format, source)) {
		ledger->wants_ksyms[kind] = prints_symbols(format.text) ? IN_FIELDS : 0;
		trace_format_free(&format);
	}
	ledger->wants_ksyms[kind] |= ASKED;
	return ledger->wants_ksyms[kind] & IN_FIELDS;
}

static void keep_ksyms(struct ledger *ledger, const struct sample *sample)
{
	struct chain chain = { .sample = sample };
	u64 outermost[OUTERMOST] = {};

	/* A probe's fields are packed, so an address may start at any byte. */
	if (has_symbols_in_fields(ledger, sample->source))
		for (u32 at = sizeof(u64); at + sizeof(u64) <= sample->raw_size; at++)
			if (load_u64(sample->raw + at) >> 52 == 0xfff)
				keep_ksym(ledger, sample, load_u64(sample->raw + at));

	if (!sample->chain || !strstr(sample->source->name, "syscall"))
		return;
	while (chain_next_entry(&chain) && chain.cpumode == PERF_RECORD_MISC_KERNEL)
		outermost[chain.count % OUTERMOST] = chain.address;
	for (size_t i = 0; i < OUTERMOST; i++)
		if (outermost[i])
			keep_ksym(ledger, sample, outermost[i]);
}

static void add_gap_note(struct buf *out, const struct item *item)
{
	struct buf words = {};

	pack_number(&words, item->ring);
	pack_signed(&words, item->cpu);
	pack_number(&words, item->gap.lost);
	pack_number(&words, item->gap.flags);
	pack_number(&words, item->gap_from);
	pack_number(&words, item->gap_to);
	pack_number(&words, samples_before(&item->after));
	notes_add(out, NOTE_GAP, &words);
	buf_free(&words);
}

void ledger_add(struct ledger *ledger, struct buf *out, const struct item *item)
{
	struct ring_account *account = &ledger->rings[item->ring];
	const u64 count = item->kind == ITEM_GAP ? item->gap.lost : 1;

	ring_account_add(account, item);
	account->to = samples_before(&item->after);
	if (!account->has_span && count <= account->to)
		account->from = account->to - count;
	account->has_span = true;
	if (item->kind == ITEM_GAP)
		add_gap_note(out, item);
	else if (source_is_tracepoint(item->sample.source))
		keep_ksyms(ledger, &item->sample);
}

static void pack_account(struct buf *out, const struct ledger *ledger, u32 index)
{
	const struct ring_account *account = &ledger->rings[index];
	struct persistent_ring_info ring = {};

	recording_ring(ledger->recording, index, 0, &ring);
	pack_number(out, account->records);
	pack_number(out, account->lost);
	pack_number(out, ring.throttled);
	pack_number(out, account->first_time);
	pack_number(out, account->last_time);
	pack_number(out, account->has_span && account->to && ring.format == PERSISTENT_FORMAT_COMPACT);
	pack_number(out, account->from);
	pack_number(out, account->to);
}

void ledger_close(struct ledger *ledger, struct buf *tail, const struct postscript *postscript)
{
	const struct recording *recording = ledger->recording;

	for (u32 i = 0; i < recording->info.nr_rings; i++)
		pack_account(tail, ledger, i);
	for (u32 i = 0; i < recording_nr_events(recording); i++)
		pack_bytes(tail, postscript->statuses[i].data, postscript->statuses[i].length);
	pack_bytes(tail, ledger->ksyms.data, ledger->ksyms.length);
	pack_bytes(tail, postscript->file_notes.data, postscript->file_notes.length);
	pack_bytes(tail, postscript->all_notes.data, postscript->all_notes.length);
	pack_bytes(tail, postscript->bookmark.data, postscript->bookmark.length);

	tdestroy(ledger->ksym_tree, free);
	buf_free(&ledger->ksyms);
	free(ledger->wants_ksyms);
	free(ledger->rings);
}
