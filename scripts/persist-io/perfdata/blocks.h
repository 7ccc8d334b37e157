/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_PERFDATA_BLOCKS_H
#define PERSIST_IO_PERFDATA_BLOCKS_H

#include "base/buf.h"
#include "perfdata/layout.h"
#include "perfdata/notes.h"

/* What perf must know of compressed records. */
#define COMPRESSION_LEVEL 9
#define COMPRESSED_AT_MOST (512 * 1024)	/* what one record unpacks to */

/* Puts a dump's records in blocks with checksums, so that damage costs only a part of them. */
struct blocks {
	struct ZSTD_CCtx_s *packer;	/* NULL unless they are compressed */
	u32 number;
	u64 stretch;		/* bytes of records since the last fresh block */
};

void blocks_init(struct blocks *blocks, bool compress);
void blocks_free(struct blocks *blocks);

/* How many bytes of records should make a round. Each end of one costs some compression. */
static inline size_t blocks_round_size(const struct blocks *blocks)
{
	return blocks->packer ? COMPRESSED_AT_MOST - BUF_FLUSH_SIZE : BUF_FLUSH_SIZE;
}

/*
 * Adds one round to @out as blocks: some whole records, and then PERF_RECORD_FINISHED_ROUND.
 * Returns true if the next block will be a fresh one.
 */
bool blocks_add(struct blocks *blocks, struct buf *out, const char *records, size_t length);
u32 block_crc(const struct block_note *block, const void *stored);

/* Adds as many notes as @payload needs. The second compresses it, with a checksum. */
void notes_add(struct buf *out, enum note_kind kind, const struct buf *payload);
void notes_add_blob(struct buf *out, enum note_kind kind, const struct buf *payload);

/* The tail, and the note by which a reader finds it. */
void notes_add_tail(struct buf *out, const struct buf *payload);

#endif
