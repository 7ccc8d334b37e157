// SPDX-License-Identifier: GPL-2.0
/* A copy of the reserved memory, as the device gives it. */
#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "crash/memory.h"

#define MAX_IMAGE (16ULL << 30)
#define MIN_IMAGE (4 << 20)

bool sheet_is_intact(const struct persistent_sheet *sheet)
{
	const size_t summed = offsetof(struct persistent_sheet, version);

	return sheet->magic == PERSISTENT_SHEET_MAGIC &&
	       sheet->crc == crc32(0, (const u8 *)sheet + summed, sizeof(*sheet) - summed);
}

static bool read_image(const struct memory *memory, u64 address, void *to, size_t size)
{
	const u64 offset = address - memory->address;

	if (offset > memory->size || size > memory->size - offset) {
		memset(to, 0, size);
		return false;
	}
	memcpy(to, memory->bytes + offset, size);
	return true;
}

static void load(struct memory *memory, int fd)
{
	const off_t size = lseek(fd, 0, SEEK_END);
	struct stat status;

	if (size < 0 || fstat(fd, &status) || S_ISDIR(status.st_mode))
		die("%s must be a file that holds a copy of the reserved memory", memory->label);
	if (size < MIN_IMAGE || (u64)size > MAX_IMAGE || size % SHEET_STEP)
		die("%s is no whole copy of the reserved memory: it has %lld bytes, not a multiple of 4K from 4M to 16G; a vmcore takes --vmcore",
		    memory->label, (long long)size);
	memory->size = size;
	memory->bytes = xreallocarray(NULL, size, 1);
	for (off_t done = 0; done < size;) {
		const ssize_t got = pread(fd, memory->bytes + done, size - done, done);

		if (got < 0 && errno == EPERM)
			die("the kernel forbids reading %s; check /sys/kernel/security/lockdown", memory->label);
		if (got <= 0)
			die("cannot read %s: %s", memory->label, got ? strerror(errno) : "it has shrunk");
		done += got;
	}
}

void memory_open_image(struct memory *memory, int fd, const char *label)
{
	u64 votes = 0;

	*memory = (struct memory){ .label = label, .read = read_image, .server = -1 };
	load(memory, fd);
	if (!memcmp(memory->bytes, "\177ELF", 4) || !memcmp(memory->bytes, "KDUMP   ", 8))
		die("%s looks like a vmcore; give it to --vmcore", label);

	/* The copy does not say where it lay, but each sheet does. The most of them decide. */
	for (u64 at = 0; at < memory->size; at += SHEET_STEP) {
		const struct persistent_sheet *sheet = (const void *)(memory->bytes + at);

		if (!sheet_is_intact(sheet))
			continue;
		if (!votes)
			memory->address = sheet->address - at;
		votes += memory->address == sheet->address - at ? 1 : -1;
	}
	/* One whose magic number has lost a bit is looked at too, to be counted as damaged. */
	for (u64 at = 0; at < memory->size; at += SHEET_STEP)
		if (__builtin_popcountll(load_u64(memory->bytes + at) ^ PERSISTENT_SHEET_MAGIC) <= 3)
			buf_u64(&memory->sheets, memory->address + at);
}

void memory_close(struct memory *memory)
{
	if (memory->server >= 0)
		close(memory->server);
	buf_free(&memory->sheets);
	free(memory->bytes);
}
