// SPDX-License-Identifier: GPL-2.0
/* MiniDebugInfo: the symbols that Fedora and others leave in a stripped file, packed with xz. */
#include <lzma.h>

#include "symbols/minidebug.h"
#include "symbols/sections.h"

/* For the result, and again for the decoder. A few kilobytes can unpack to gigabytes. */
#define MAX_MEMORY (128 << 20)
#define STEP (64 << 10)

static bool unpack(const Elf_Data *packed, struct buf *image)
{
	lzma_stream stream = LZMA_STREAM_INIT;
	lzma_ret result = lzma_stream_decoder(&stream, MAX_MEMORY, 0);

	stream.next_in = packed->d_buf;
	stream.avail_in = packed->d_size;
	while (result == LZMA_OK && image->length < MAX_MEMORY) {
		stream.next_out = (u8 *)buf_extend(image, STEP);
		stream.avail_out = STEP;
		result = lzma_code(&stream, LZMA_FINISH);
		image->length -= stream.avail_out;
	}
	lzma_end(&stream);
	return result == LZMA_STREAM_END;
}

Elf *minidebug_open(Elf *elf, struct buf *image)
{
	GElf_Shdr header;
	const Elf_Data *packed = section_data(elf, ".gnu_debugdata", &header);

	if (packed && unpack(packed, image))
		return elf_memory(image->data, image->length);
	buf_free(image);
	return NULL;
}
