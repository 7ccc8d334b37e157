// SPDX-License-Identifier: GPL-2.0
/* persist-ctl reserve: tells how to set memory aside on this machine. It changes nothing. */
#include <endian.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/sysinfo.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "cmd/options.h"
#include "definition/definition.h"
#include "definition/print.h"
#include "machine/host.h"
#include "module/reserved.h"
#include "module/site.h"

#define TREE "/sys/firmware/devicetree/base"
#define BY_NAME "perf_persistent.reserved=persist"

#define MIN_SIZE (4 * MIB)
/* As much as recover reads. */
#define MAX_SIZE (16384 * MIB)

/* As in the module's crash/: a slot's symbols; its messages, cgroups and labels; an event's logbook. */
#define MAX_SYMBOLS (4 * MIB)
#define MACHINE_BOOKS (448 << 10)
#define MIN_MAPS (64 << 10)

#ifdef __x86_64__
#define HAS_MEMMAP_OPTION true
#else
#define HAS_MEMMAP_OPTION false
#endif

static u64 parse_size(const struct arguments *arguments)
{
	const char *word = options_parse_word(arguments, "size", "32M");
	const int shift = size_shift(word);
	const u64 number = strtoull(word, NULL, 10);
	struct sysinfo machine;
	u64 size;

	if (shift < 0)
		usage_error("'%s' is not a size; give a whole number and K, M or G, such as 32M", word);
	if (number > MAX_SIZE >> shift || number << shift < MIN_SIZE)
		usage_error("the size must be from 4M to 16G, not '%s'", word);
	size = ((number << shift) + MIB - 1) & ~(MIB - 1);
	if (!sysinfo(&machine) && size > (u64)machine.totalram * machine.mem_unit / 2)
		die("cannot reserve %s: that is over half of this machine's %lluM", word,
		    (u64)machine.totalram * machine.mem_unit / MIB);
	return size;
}

static bool has_reserve_mem(void)
{
	unsigned int major = 0, minor = 0;
	struct utsname names;

	return !uname(&names) && sscanf(names.release, "%u.%u", &major, &minor) == 2 &&
	       (major > 6 || (major == 6 && minor >= 12));
}

/* With ACPI, the kernel reads only a stub of a device tree. */
static bool has_device_tree(void)
{
	return !HAS_MEMMAP_OPTION && !access(TREE, F_OK) && access("/sys/firmware/acpi/tables", F_OK);
}

/* Returns the range that the module has, which may be empty. */
static struct span tell_present(struct buf *out)
{
	char *option = reserved_option();
	struct persistent_reserved reserved = {};

	if (option && !reserved_describe(&reserved))
		buf_printf(out, "The module already has reserved=%s. ", option);
	else if (option && !reserved.length)
		buf_printf(out, "The module has refused %s.\n", reserved.cause);
	else if (option)
		buf_printf(out, "The module already has %lluM at %#llx, of which this boot's events can\nstill take %lluK. ",
			   reserved.length / MIB, reserved.address, reserved.room >> 10);
	if (option)
		buf_str(out, "What follows takes the place of the old options.\nRun 'persist-ctl recover' first, as a new range starts empty.\n\n");
	free(option);
	return (struct span){ reserved.address, reserved.address + reserved.length };
}

static void add_escaped(struct buf *out, const char *options, const char *before_dollar)
{
	for (const char *c = options; *c; c++) {
		if (*c == '$')
			buf_str(out, before_dollar);
		buf_char(out, *c);
	}
}

static void tell_options(struct buf *out, const char *options)
{
	buf_printf(out, "Add this to the kernel's command line, and reboot:\n\n  %s\n\n", options);

	/* The shell that reads this file takes one round of quoting, and GRUB another. */
	buf_str(out, "With GRUB on Debian or Ubuntu, put this line in\n/etc/default/grub.d/perf-persistent.cfg, and run update-grub:\n\n");
	buf_str(out, "  GRUB_CMDLINE_LINUX=\"$GRUB_CMDLINE_LINUX ");
	add_escaped(out, options, "\\\\\\");
	buf_str(out, "\"\n\nWith grubby:\n\n  grubby --update-kernel=ALL --args='");
	add_escaped(out, options, "\\");
	buf_str(out, "'\n\nWith systemd-boot, add the first form to /etc/kernel/cmdline, and to the\n'options' of the present entries.\n\n");
	if (strchr(options, '$'))
		buf_str(out, "Afterwards /proc/cmdline must have the first form. GRUB drops a '$' that has no\nbackslash, and the kernel takes what is left as a limit on all its memory: it\nthen does not boot. If so, press 'e' in GRUB's menu, and delete the option.\n\n");
}

static void add_cells(struct buf *out, u64 value, const char *property, u32 *nr_cells)
{
	char *path = xasprintf(TREE "/%s", property);
	size_t length;
	char *cells = read_file(AT_FDCWD, path, &length);

	/* The kernel ignores a /reserved-memory whose cells are not the root's. */
	*nr_cells = cells && length == sizeof(u32) && be32toh(load_u32(cells)) == 1 ? 1 : 2;
	if (*nr_cells == 2)
		buf_printf(out, " %#llx", value >> 32);
	buf_printf(out, " %#llx", value & 0xffffffff);
	free(cells);
	free(path);
}

static void tell_node(struct buf *out, u64 size, u64 site)
{
	u32 address_cells, size_cells;
	struct buf reg = {};

	add_cells(&reg, site, "#address-cells", &address_cells);
	add_cells(&reg, size, "#size-cells", &size_cells);
	buf_printf(out, "Add this to the device tree:\n\n"
		   "  / {\n"
		   "      reserved-memory {\n"
		   "          #address-cells = <%u>;\n"
		   "          #size-cells = <%u>;\n"
		   "          ranges;\n"
		   "          persist@%llx {\n"
		   "              reg = <%s>;\n"
		   "              no-map;\n"
		   "          };\n"
		   "      };\n"
		   "  };\n\n", address_cells, size_cells, site, buf_string(&reg) + 1);
	tell_options(out, BY_NAME);
	buf_free(&reg);
}

static void tell_memmap(struct buf *out, u64 size, u64 site)
{
	char *options = xasprintf("memmap=%lluM$%#llx perf_persistent.reserved=%lluM@%#llx",
				  size / MIB, site, size / MIB, site);

	tell_options(out, options);
	free(options);
}

/* @obstacle is why the range cannot have a fixed address. */
static void tell_reserve_mem(struct buf *out, u64 size, const char *obstacle)
{
	char *options;

	if (!has_reserve_mem())
		die("cannot reserve %lluM: %s, and reserve_mem= needs Linux 6.12", size / MIB, obstacle);
	options = xasprintf("reserve_mem=%lluM:4096:persist " BY_NAME, size / MIB);
	tell_options(out, options);
	buf_printf(out, "The kernel chooses this range at each boot, since\n%s.\n"
		   "If KASLR, kexec or another kernel moves it, the records are lost.\n\n", obstacle);
	free(options);
}

static void tell_way(struct buf *out, u64 size, struct span present)
{
	const bool by_memmap = HAS_MEMMAP_OPTION;
	u64 site;

	if (by_memmap && access(FIRMWARE_MAP, F_OK)) {
		tell_reserve_mem(out, size, "there is no " FIRMWARE_MAP " to check a range by");
	} else if (by_memmap && size > MAX_MEMMAP) {
		tell_reserve_mem(out, size, "memmap= can give the module at most 254M");
	} else if (!by_memmap && !has_device_tree()) {
		tell_reserve_mem(out, size, "this machine has no device tree");
	} else {
		site = site_choose(size, present, by_memmap);
		if (site)
			(by_memmap ? tell_memmap : tell_node)(out, size, site);
		else
			tell_reserve_mem(out, size, "no free range of RAM is that large; a smaller one may be");
	}
}

/* The word for the largest ring that fits on each CPU, to be freed; or NULL. */
static char *largest_ring(u64 room, u64 nr_cpus, bool has_maps)
{
	const u64 page = sysconf(_SC_PAGESIZE);

	for (u64 size = 1 << 30; size >= page; size /= 2) {
		const u64 maps = nr_cpus * size / 2 > MIN_MAPS ? nr_cpus * size / 2 : MIN_MAPS;

		if (nr_cpus * (size + size / 8 + 3 * page) + (has_maps ? maps : 0) <= room)
			return definition_spell(&(struct definition){ .size = size }, KEY_SIZE);
	}
	return NULL;
}

static void tell_room(struct buf *out, u64 size)
{
	const u64 slot = size / 2;
	const u64 room = slot - (slot / 3 < MAX_SYMBOLS ? slot / 3 : MAX_SYMBOLS) - MACHINE_BOOKS;
	struct cpulist *present = host_cpus("present");
	char *plain, *with_maps;
	u64 nr_cpus = 0;

	for (int cpu = 0; cpu < CPULIST_MAX; cpu++)
		nr_cpus += present->has[cpu];
	plain = largest_ring(room, nr_cpus, false);
	with_maps = largest_ring(room, nr_cpus, true);
	buf_printf(out, "Each boot has half of the %lluM, and about %lluK of that for its events.\nOn %llu CPU%s, ",
		   size / MIB, room >> 10, nr_cpus, plural(nr_cpus));
	if (with_maps)
		buf_printf(out, "one event can have --size %s, or %s with user addresses, as from -g.\n",
			   word_value(plain), word_value(with_maps));
	else
		buf_str(out, "that is too little; reserve more, or give events fewer --cpus.\n");
	free(plain);
	free(with_maps);
	free(present);
}

int command_reserve(const struct arguments *arguments)
{
	const u64 size = parse_size(arguments);
	struct buf out = {};

	tell_way(&out, size, tell_present(&out));
	tell_room(&out, size);
	buf_print(&out);
	buf_free(&out);
	return EXIT_SUCCESS;
}
