// SPDX-License-Identifier: GPL-2.0
/*
 * Pages of metadata, and their entries. The machine may stop at any instruction, so
 * each has a checksum, and what is half written reads as damaged.
 */
#include <linux/crc32poly.h>
#include <linux/libnvdimm.h>
#include <linux/slab.h>

#include "book/region.h"
#include "book/sheet.h"
#include "lib/kfile.h"

#define SHEET_SUMMED	offsetofend(struct persistent_sheet, crc)
#define ENTRY_SUMMED	offsetofend(struct persistent_entry, crc)

uuid_t persistent_boot_id;
static atomic64_t last_serial;
static u32 crc_table[256] __ro_after_init;

u64 persistent_next_serial(void)
{
	return atomic64_inc_return(&last_serial);
}

/* A reset may discard what is only in a cache. A vmcore is made with the caches intact. */
void persistent_flush(void *from, size_t size)
{
	if (persistent_region_has(from))
		arch_wb_cache_pmem(from, size);
}

/* Not crc32_le(), which may use the FPU: a message can come from an NMI, or from its own code. */
static u32 sum(u32 crc, const void *bytes, size_t size)
{
	const u8 *byte = bytes;

	for (crc = ~crc; size; size--)
		crc = crc_table[(u8)crc ^ *byte++] ^ crc >> 8;
	return ~crc;
}

static u32 sum_sheet(const struct persistent_sheet *sheet)
{
	return sum(0, (const void *)sheet + SHEET_SUMMED, sizeof(*sheet) - SHEET_SUMMED);
}

/* The rest of the page is left as it is. */
void persistent_sheet_init(struct persistent_sheet *sheet, u64 event, u64 book)
{
	struct persistent_sheet head = {
		.magic = PERSISTENT_SHEET_MAGIC,
		.version = PERSISTENT_SHEET_VERSION,
		.page_shift = PAGE_SHIFT,
		.address = persistent_address_of(sheet),
		.event = event,
		.book = book,
	};

	export_uuid(head.boot_id, &persistent_boot_id);
	head.crc = sum_sheet(&head);
	*sheet = head;
	persistent_flush(sheet, sizeof(*sheet));
}

void persistent_sheet_wipe(void *from, size_t size)
{
	memzero_explicit(from, size);
	persistent_flush(from, size);
}

/* In any context. The caller has the entry to itself, and there is room. */
void persistent_entry_write(struct persistent_entry *entry,
			    const struct persistent_content *content)
{
	const struct persistent_sheet *sheet = PTR_ALIGN_DOWN((void *)entry, PAGE_SIZE);
	struct persistent_entry head = {
		.kind = content->kind,
		.length = content->head_size + content->tail_size,
	};
	void *to = entry + 1;

	memcpy(to, content->head, content->head_size);
	if (content->tail_size)
		memcpy(to + content->head_size, content->tail, content->tail_size);
	head.crc = sum(sheet->crc, (void *)&head + ENTRY_SUMMED, sizeof(head) - ENTRY_SUMMED);
	/* Of the copy, since the original may be changing. */
	head.crc = sum(head.crc, to, head.length);
	*entry = head;
	persistent_flush(entry, sizeof(head) + head.length);
}

/*
 * All that the module ever reads of another boot's memory. Of @boot it fills in
 * the part that every version has.
 */
bool persistent_sheet_read_label(const struct persistent_sheet *sheet, uuid_t *boot_id,
				 struct persistent_boot *boot)
{
	const struct persistent_entry *entry = (const void *)(sheet + 1);
	const size_t common = offsetofend(struct persistent_boot, lost);
	size_t length = READ_ONCE(entry->length);

	if (sheet->magic != PERSISTENT_SHEET_MAGIC || sheet->crc != sum_sheet(sheet) ||
	    entry->kind != PERSISTENT_ENTRY_BOOT || length < common ||
	    length > PERSISTENT_ENTRY_MAX ||
	    entry->crc != sum(sheet->crc, (const void *)entry + ENTRY_SUMMED,
			      sizeof(*entry) - ENTRY_SUMMED + length))
		return false;
	import_uuid(boot_id, sheet->boot_id);
	memcpy(boot, entry + 1, common);
	return true;
}

void __init persistent_sheets_init(void)
{
	char *id = persistent_kfile_take(persistent_kfile_open("proc", "sys/kernel/random/boot_id"),
					 UUID_STRING_LEN, NULL);
	unsigned int i, bit;

	for (i = 0; i < ARRAY_SIZE(crc_table); i++) {
		crc_table[i] = i;
		for (bit = 0; bit < BITS_PER_BYTE; bit++)
			crc_table[i] = crc_table[i] >> 1 ^ (crc_table[i] & 1 ? CRC32_POLY_LE : 0);
	}

	/* Any will do to tell the boots apart, but only the kernel's own is in the journal. */
	if (IS_ERR(id) || uuid_parse(id, &persistent_boot_id))
		uuid_gen(&persistent_boot_id);
	kvfree(IS_ERR(id) ? NULL : id);
}
