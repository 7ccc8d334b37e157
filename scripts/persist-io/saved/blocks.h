/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_SAVED_BLOCKS_H
#define PERSIST_IO_SAVED_BLOCKS_H

#include "perfdata/notes.h"
#include "saved/container.h"

/* Reads the blocks of one of our dumps, and passes over those that are damaged. */
struct block_reader {
	struct container *file;
	u64 at;
	u64 end;
	bool has_tail;		/* or else the file is cut short, and @end is not the last block's */
	u32 number;		/* of the next block */
	struct ZSTD_DCtx_s *unpacker;
	bool can_unpack;	/* it has had all blocks since the last fresh one */

	/* Of the block in hand. */
	struct buf records;
	bool is_fresh;
	bool follows_damage;
	u64 damage_at;
};

/* Returns false at the end, with @follows_damage set if that came too early. */
bool block_reader_next(struct block_reader *reader);
void block_reader_free(struct block_reader *reader);

/* Adds what zstd makes of some more of a stream. Returns false on damage, or past @limit in @out. */
bool unpack_more(struct ZSTD_DCtx_s *unpacker, struct buf *out, const void *bytes, size_t length,
		 size_t limit);
struct ZSTD_DCtx_s *unpacker_new(int max_window_log);

#endif
