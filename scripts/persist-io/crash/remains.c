// SPDX-License-Identifier: GPL-2.0
/* Sorts the sheets in memory by boot, and keeps the entries that check out. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <zlib.h>

#include "crash/remains.h"

/* Two slots and the boots whose leavings a vmcore may have. The rest count as damage. */
#define MAX_BOOTS 256
#define MIN_PAGE_SHIFT 12
#define MAX_PAGE_SHIFT 16

static const u16 least_sizes[] = {
	[PERSISTENT_ENTRY_BOOT] = sizeof(struct persistent_boot),
	[PERSISTENT_ENTRY_MESSAGE] = sizeof(struct persistent_message),
	[PERSISTENT_ENTRY_SYMBOLS] = sizeof(struct persistent_symbols),
	[PERSISTENT_ENTRY_GONE] = sizeof(struct persistent_gone),
	[PERSISTENT_ENTRY_CGROUP] = sizeof(struct persistent_cgroup_name),
	[PERSISTENT_ENTRY_EVENT] = sizeof(struct persistent_event_entry),
	[PERSISTENT_ENTRY_SOURCE] = sizeof(struct persistent_source_entry),
	[PERSISTENT_ENTRY_STANDING] = sizeof(struct persistent_standing),
	[PERSISTENT_ENTRY_RING] = sizeof(struct persistent_ring_entry),
	[PERSISTENT_ENTRY_OBJECT] = sizeof(struct persistent_object_entry),
	[PERSISTENT_ENTRY_IMAGE] = sizeof(struct persistent_image_entry),
	[PERSISTENT_ENTRY_PIECE] = sizeof(struct persistent_piece),
};

#define FIELD(type, data, field) (((const struct type *)(data))->field)

static u64 key_of_entry(u32 kind, const void *data)
{
	switch (kind) {
	case PERSISTENT_ENTRY_MESSAGE:
		return FIELD(persistent_message, data, number);
	case PERSISTENT_ENTRY_SYMBOLS:
		return (u64)FIELD(persistent_symbols, data, table) << 32 | FIELD(persistent_symbols, data, part);
	case PERSISTENT_ENTRY_CGROUP:
		return (u32)FIELD(persistent_cgroup_name, data, id);
	case PERSISTENT_ENTRY_EVENT:
		return FIELD(persistent_event_entry, data, version);
	case PERSISTENT_ENTRY_SOURCE:
		return FIELD(persistent_source_entry, data, index);
	case PERSISTENT_ENTRY_STANDING:
		return FIELD(persistent_standing, data, index);
	case PERSISTENT_ENTRY_RING:
		return FIELD(persistent_ring_entry, data, index);
	case PERSISTENT_ENTRY_OBJECT:
		return FIELD(persistent_object_entry, data, serial);
	case PERSISTENT_ENTRY_IMAGE:
		return FIELD(persistent_image_entry, data, pid);
	case PERSISTENT_ENTRY_PIECE:
		return FIELD(persistent_piece, data, key);
	default:
		return 0;
	}
}

void boot_id_print(char text[BOOT_ID_LENGTH + 1], const u8 id[16])
{
	for (int i = 0; i < 16; i++)
		text += sprintf(text, "%s%02x", i >= 4 && i <= 10 && !(i % 2) ? "-" : "", id[i]);
}

char *plain_copy(const char *text, size_t room)
{
	char *copy = xasprintf("%.*s", (int)strnlen(text, room), text);

	for (char *c = copy; *c; c++)
		if (*c < ' ' || *c > '~')
			*c = '?';
	return copy;
}

static struct remains *find_boot(struct all_remains *all, const struct memory *memory, const u8 *id)
{
	struct remains *remains;

	for (u32 i = 0; i < all->count; i++)
		if (!memcmp(all->each[i].id, id, sizeof(all->each[i].id)))
			return &all->each[i];
	if (all->count == MAX_BOOTS)
		return NULL;
	all->each = xextend(all->each, &all->count, all->count + 1, sizeof(*all->each));
	remains = &all->each[all->count - 1];
	remains->memory = memory;
	memcpy(remains->id, id, sizeof(remains->id));
	boot_id_print(remains->boot_id, id);
	return remains;
}

static bool entry_is_intact(const struct persistent_sheet *sheet, const struct persistent_entry *head,
			    size_t room)
{
	/* Few kinds will ever be added, and this spares most noise the checksum. */
	return head->kind && head->kind <= UINT8_MAX && head->length <= room - sizeof(*head) &&
	       head->crc == crc32(sheet->crc, (const u8 *)&head->kind,
				  sizeof(*head) - sizeof(head->crc) + head->length);
}

static void keep_entry(struct remains *remains, const struct persistent_sheet *sheet,
		       const struct persistent_entry *head)
{
	struct entry entry = { sheet->event, head->kind, .book = sheet->book, .data = head + 1, .length = head->length };

	/* A later release may have more kinds. */
	if (head->kind >= ARRAY_SIZE(least_sizes))
		return;
	if (head->length < least_sizes[head->kind]) {
		remains->nr_damaged++;
		return;
	}
	entry.key = key_of_entry(entry.kind, entry.data);
	if (entry.kind == PERSISTENT_ENTRY_PIECE)
		entry.text = FIELD(persistent_piece, entry.data, text);
	buf_add(&remains->entries, &entry, sizeof(entry));
}

/* After damage, any later word may start an entry. */
static void read_entries(struct remains *remains, const struct persistent_sheet *sheet, size_t size)
{
	bool is_astray = false;

	for (size_t at = sizeof(*sheet); at < size;) {
		const struct persistent_entry *head = (const void *)((const u8 *)sheet + at);

		at += sizeof(*head);
		if (entry_is_intact(sheet, head, size - at + sizeof(*head))) {
			keep_entry(remains, sheet, head);
			at += (head->length + 7) / 8 * 8;
			is_astray = false;
		} else if (load_u64(head)) {
			remains->nr_damaged += !is_astray;
			is_astray = true;
		}
	}
}

/* Returns the address after it. */
static u64 read_sheet(struct all_remains *all, const struct memory *memory, u64 address)
{
	struct persistent_sheet head, *sheet;
	struct remains *remains = NULL;
	size_t size;

	memory->read(memory, address, &head, sizeof(head));
	/* A vmcore can have copies, as of a dump that was being read. */
	if (sheet_is_intact(&head) && head.address != address)
		return address + 1;
	if (sheet_is_intact(&head) && head.page_shift >= MIN_PAGE_SHIFT && head.page_shift <= MAX_PAGE_SHIFT)
		remains = find_boot(all, memory, head.boot_id);
	if (!remains) {
		all->nr_damaged++;
		return address + 1;
	}

	size = 1 << head.page_shift;
	remains->page_size = size;
	remains->is_saved |= head.saved == PERSISTENT_SHEET_SAVED;
	if (head.version > PERSISTENT_SHEET_VERSION) {
		remains->newer_version = head.version;
		return address + size;
	}
	sheet = xreallocarray(NULL, size, 1);
	memory->read(memory, address, sheet, size);
	*sheet = head;
	buf_add(&remains->sheets, &sheet, sizeof(sheet));
	read_entries(remains, sheet, size);
	return address + size;
}

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

static int compare_keys(const struct entry *a, const struct entry *b)
{
	return COMPARE(a->event, b->event) ?: COMPARE(a->kind, b->kind) ?: COMPARE(a->text, b->text) ?:
	       COMPARE(a->key, b->key);
}

static int compare_entries(const void *left, const void *right)
{
	const struct entry *a = left, *b = right;
	const int order = compare_keys(a, b) ?: COMPARE(a->book, b->book);

	if (order || a->kind != PERSISTENT_ENTRY_PIECE)
		return order;
	return COMPARE(FIELD(persistent_piece, a->data, offset), FIELD(persistent_piece, b->data, offset));
}

static struct entries every_entry(const struct remains *remains)
{
	return (struct entries){ (const void *)remains->entries.data, remains->entries.length / sizeof(struct entry) };
}

struct all_remains remains_gather(const struct memory *memory)
{
	const u64 *addresses = (const void *)memory->sheets.data;
	struct all_remains all = {};
	u64 next = 0;

	for (size_t i = 0; i < memory->sheets.length / sizeof(*addresses); i++)
		if (addresses[i] >= next)
			next = read_sheet(&all, memory, addresses[i]);
	for (u32 i = 0; i < all.count; i++)
		if (all.each[i].entries.length)
			qsort(all.each[i].entries.data, every_entry(&all.each[i]).count, sizeof(struct entry),
			      compare_entries);
	return all;
}

void remains_free(struct all_remains *all)
{
	for (u32 i = 0; i < all->count; i++) {
		struct remains *remains = &all->each[i];

		for (size_t at = 0; at < remains->sheets.length; at += sizeof(void *))
			free(*(void **)(remains->sheets.data + at));
		buf_free(&remains->sheets);
		buf_free(&remains->entries);
	}
	free(all->each);
}

/* How many come before @key; or with @after, also those that equal it. */
static size_t rank_of(const struct remains *remains, const struct entry *key, bool after)
{
	const struct entries all = every_entry(remains);
	size_t low = 0, high = all.count;

	while (low < high) {
		const size_t middle = low + (high - low) / 2;

		if (compare_keys(&all.each[middle], key) < after)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static struct entries between(const struct remains *remains, struct entry first, u64 last_key)
{
	const size_t start = rank_of(remains, &first, false);
	size_t count;

	first.key = last_key;
	count = rank_of(remains, &first, true) - start;
	return (struct entries){ count ? every_entry(remains).each + start : NULL, count };
}

struct entries remains_all(const struct remains *remains, u64 event, u32 kind)
{
	return between(remains, (struct entry){ .event = event, .kind = kind }, UINT64_MAX);
}

struct entries remains_find(const struct remains *remains, u64 event, u32 kind, u64 key)
{
	return between(remains, (struct entry){ .event = event, .kind = kind, .key = key }, key);
}

u64 remains_next_event(const struct remains *remains, u64 event)
{
	const size_t rank = rank_of(remains, &(struct entry){ .event = event, .kind = UINT32_MAX }, true);

	return rank < every_entry(remains).count ? every_entry(remains).each[rank].event : 0;
}

/* The pieces of one book, by offset. The text may be there more than once, and cut otherwise. */
static bool join(struct buf *text, const struct entry *first, const struct entry *end)
{
	const u32 total = FIELD(persistent_piece, first->data, total);

	text->length = 0;
	for (const struct entry *entry = first; entry < end; entry++) {
		const struct persistent_piece *piece = entry->data;
		const size_t size = entry->length - sizeof(*piece);

		if (piece->total == total && piece->offset <= text->length && piece->offset + size > text->length)
			buf_add(text, (const u8 *)(piece + 1) + (text->length - piece->offset),
				piece->offset + size - text->length);
	}
	return text->length == total;
}

char *remains_text(const struct remains *remains, u64 event, enum persistent_text text, u64 key, u64 book,
		   size_t *length)
{
	const struct entries pieces = between(remains, (struct entry){ event, PERSISTENT_ENTRY_PIECE, text, .key = key }, key);
	struct buf whole = {};

	for (size_t end = pieces.count, first; end; end = first) {
		for (first = end - 1; first && pieces.each[first - 1].book == pieces.each[first].book;)
			first--;
		if ((book && pieces.each[first].book != book) || !join(&whole, pieces.each + first, pieces.each + end))
			continue;
		if (length)
			*length = whole.length;
		buf_char(&whole, '\0');
		return whole.data;
	}
	buf_free(&whole);
	return NULL;
}

const struct persistent_boot *remains_label(const struct remains *remains)
{
	const struct entries labels = remains_all(remains, 0, PERSISTENT_ENTRY_BOOT);
	const struct persistent_boot *latest = NULL;

	for (size_t i = 0; i < labels.count; i++) {
		const struct persistent_boot *label = labels.each[i].data;

		if (!latest || label->now_boot > latest->now_boot)
			latest = label;
	}
	return latest;
}
