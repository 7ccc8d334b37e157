// SPDX-License-Identifier: GPL-2.0
/*
 * Chooses the address of reserved memory. Firmware, boot loaders and kexec know nothing
 * of the reservation, so it has to be where they have no habit of writing.
 */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/buf.h"
#include "module/site.h"

#define RAM "System RAM"
#define LOW_END (4096 * MIB)

/* On a BIOS machine GRUB puts the initramfs just below 896M, however much RAM there is. */
static const struct span grub_initramfs = { 640 * MIB, 896 * MIB };

/* Both hold struct span. */
struct layout {
	struct buf ram;
	struct buf busy;
};

#define for_each_span(at, list) \
	for (struct span *at = (void *)(list).data; (char *)at != (list).data + (list).length; at++)

static void add_span(struct buf *list, u64 start, u64 end)
{
	buf_add(list, &(struct span){ start, end }, sizeof(struct span));
}

static char *firmware_says(unsigned int index, const char *what)
{
	char *path = xasprintf(FIRMWARE_MAP "/%u/%s", index, what);
	char *text = read_file(AT_FDCWD, path, NULL);

	free(path);
	return text;
}

static void read_firmware(struct layout *layout)
{
	for (unsigned int index = 0, is_there = true; is_there; index++) {
		char *start = firmware_says(index, "start"), *end = firmware_says(index, "end");
		char *type = firmware_says(index, "type");

		is_there = start && end && type;
		if (is_there && !strcmp(type, RAM "\n"))
			add_span(&layout->ram, strtoull(start, NULL, 0), strtoull(end, NULL, 0) + 1);
		free(start);
		free(end);
		free(type);
	}
}

/* The kernel joins a reservation to its neighbours, so only the part that is ours is taken out. */
static void add_busy(struct layout *layout, u64 start, u64 end, struct span present)
{
	if (start < present.start)
		add_span(&layout->busy, start, end < present.start ? end : present.start);
	if (end > present.end)
		add_span(&layout->busy, start > present.end ? start : present.end, end);
}

static void read_iomem(struct layout *layout, struct span present, bool gives_ram)
{
	char *text = read_file(AT_FDCWD, "/proc/iomem", NULL), *rest = text;
	bool has_addresses = false;
	const char *line;

	if (!text)
		die("cannot read /proc/iomem: %m");
	while ((line = next_line(&rest))) {
		u64 start, last;
		int name = 0;

		if (sscanf(line, "%llx-%llx : %n", &start, &last, &name) != 2 || !name)
			continue;
		has_addresses |= last != 0;
		if (strcmp(line + name, RAM))
			add_busy(layout, start, last + 1, present);
		else if (gives_ram)
			add_span(&layout->ram, start, last + 1);
	}
	free(text);
	if (!has_addresses)
		die("/proc/iomem hides its addresses; run it as root, with CAP_SYS_ADMIN");
}

/* Returns where the RAM begins. Both its top below 4G and its very top are filled downwards. */
static u64 shun_tops(struct layout *layout)
{
	u64 bottom = ~0ULL, low_top = 0, top = 0;

	for_each_span(ram, layout->ram) {
		if (ram->start < bottom)
			bottom = ram->start;
		if (ram->end > top)
			top = ram->end;
		if (ram->end <= LOW_END && ram->end > low_top)
			low_top = ram->end;
	}
	if (low_top)
		add_span(&layout->busy, low_top - (low_top - bottom) / 4, low_top);
	if (top > LOW_END)
		add_span(&layout->busy, top - 256 * MIB, top);
	return bottom;
}

/* Neighbouring entries may share it between them. */
static bool is_ram(const struct layout *layout, u64 start, u64 end)
{
	for (u64 before = end; start < end && start != before;) {
		before = start;
		for_each_span(ram, layout->ram)
			if (ram->start <= start && start < ram->end)
				start = ram->end;
	}
	return start >= end;
}

static bool suits(const struct layout *layout, u64 start, u64 size, bool by_memmap)
{
	const u64 end = start + size, border = (start + SECTION_SIZE - 1) & ~(SECTION_SIZE - 1);

	if (by_memmap && border + SECTION_SIZE <= end)
		return false;
	for_each_span(busy, layout->busy)
		if (busy->start < end && start < busy->end)
			return false;
	/* The margins are the RAM that its sections have to keep. */
	return is_ram(layout, start - MIB, end + MIB);
}

static u64 lowest_site(const struct layout *layout, u64 floor, u64 step, u64 size, bool by_memmap)
{
	u64 lowest = 0;

	for_each_span(ram, layout->ram) {
		u64 at = ((ram->start > floor ? ram->start : floor) + step - 1) & ~(step - 1);

		while (at < ram->end && !suits(layout, at, size, by_memmap))
			at += step;
		if (at < ram->end && (!lowest || at < lowest))
			lowest = at;
	}
	return lowest;
}

u64 site_choose(u64 size, struct span present, bool by_memmap)
{
	struct layout layout = {};
	u64 bottom, site;

	read_iomem(&layout, present, !by_memmap);
	if (by_memmap) {
		read_firmware(&layout);
		add_span(&layout.busy, grub_initramfs.start, grub_initramfs.end);
	}
	if (!layout.ram.length)
		die("%s lists no RAM", by_memmap ? FIRMWARE_MAP : "/proc/iomem");
	bottom = shun_tops(&layout) & ~(SECTION_SIZE - 1);

	/* The kernel is loaded and unpacked near the bottom. Only a tight fit comes closer to it. */
	site = lowest_site(&layout, bottom + 256 * MIB, 16 * MIB, size, by_memmap) ?:
	       lowest_site(&layout, bottom + 128 * MIB, MIB, size, by_memmap);
	buf_free(&layout.ram);
	buf_free(&layout.busy);
	return site;
}
