// SPDX-License-Identifier: GPL-2.0
/* The functions of an ELF file, from its own symbols or from wherever stripping has left some. */
#include <gelf.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>
#include <zlib.h>

#include "base/buf.h"
#include "machine/debuginfod.h"
#include "symbols/binary.h"
#include "symbols/demangle.h"
#include "symbols/golang.h"
#include "symbols/minidebug.h"
#include "symbols/sections.h"
#include "symbols/unwinding.h"

#define DEBUG_FOLDER "/usr/lib/debug"

/* A sparse file costs its maker nothing, and would keep us reading for hours. */
#define MAX_CHECKSUM_SIZE (4LL << 30)

struct function {
	u64 address;
	u64 size;
	const char *name;
	char *demangled;
	bool is_local;
};

struct binary {
	struct machine *machine;
	Elf *elf;		/* these three own the names */
	Elf *debug;
	Elf *mini;
	struct buf mini_image;
	char *image;		/* of the vdso */
	struct unwinding *unwinding;
	struct buf segments;	/* of GElf_Phdr */
	struct buf functions;	/* by address */
};

/* Not mapped, as a file that shrinks meanwhile would kill us. libelf takes NULL everywhere. */
static Elf *begin(int fd)
{
	elf_version(EV_CURRENT);
	return elf_begin(fd, ELF_C_READ, NULL);
}

static struct build_id find_build_id(Elf *elf)
{
	Elf_Scn *section = NULL;
	struct build_id id = {};
	GElf_Shdr header;

	while ((section = elf_nextscn(elf, section))) {
		size_t at = 0, name, bytes;
		GElf_Nhdr entry;
		Elf_Data *data;

		if (!gelf_getshdr(section, &header) || header.sh_type != SHT_NOTE)
			continue;
		data = elf_getdata(section, NULL);
		while (data && (at = gelf_getnote(data, at, &entry, &name, &bytes))) {
			if (entry.n_type != NT_GNU_BUILD_ID || entry.n_namesz != sizeof("GNU") ||
			    memcmp(data->d_buf + name, "GNU", sizeof("GNU")) ||
			    entry.n_descsz > sizeof(id.bytes))
				continue;
			id.size = entry.n_descsz;
			memcpy(id.bytes, data->d_buf + bytes, id.size);
			return id;
		}
	}
	return id;
}

struct build_id binary_build_id(int fd)
{
	Elf *elf = begin(fd);
	struct build_id id = find_build_id(elf);

	elf_end(elf);
	return id;
}

/* Returns whether there is such a table. */
static bool add_functions(struct binary *binary, Elf *elf, u32 table_type)
{
	Elf_Scn *section = NULL;
	GElf_Shdr header;
	GElf_Sym symbol;
	Elf_Data *data;

	do {
		section = elf_nextscn(elf, section);
		if (!section)
			return false;
	} while (!gelf_getshdr(section, &header) || header.sh_type != table_type);

	data = elf_getdata(section, NULL);
	for (int i = 0; i < INT_MAX && gelf_getsym(data, i, &symbol); i++) {
		int type = GELF_ST_TYPE(symbol.st_info);
		struct function function = {
			.address = symbol.st_value,
			.size = symbol.st_size,
			.is_local = GELF_ST_BIND(symbol.st_info) == STB_LOCAL,
		};

		/* With no size, a name would spread to the nameless code after it. */
		if ((type != STT_FUNC && type != STT_GNU_IFUNC) || !symbol.st_size ||
		    symbol.st_shndx == SHN_UNDEF)
			continue;
		function.name = elf_strptr(elf, header.sh_link, symbol.st_name);
		if (function.name && *function.name)
			buf_add(&binary->functions, &function, sizeof(function));
	}
	return true;
}

/* What tells a binary's debug file from that of another build. */
struct debug_link {
	struct build_id id;
	const char *name;	/* or NULL */
	u32 checksum;
};

static void find_debug_link(Elf *elf, struct debug_link *link)
{
	GElf_Shdr header;
	const Elf_Data *data = section_data(elf, ".gnu_debuglink", &header);

	if (data && data->d_size > sizeof(u32) &&
	    memchr(data->d_buf, 0, data->d_size - sizeof(u32)) && !strchr(data->d_buf, '/')) {
		link->name = data->d_buf;
		link->checksum = load_u32(data->d_buf + data->d_size - sizeof(u32));
	}
}

static u32 checksum(int fd)
{
	u8 block[16384];
	ssize_t got;
	u32 sum = 0;

	while ((got = read(fd, block, sizeof(block))) > 0)
		sum = crc32(sum, block, got);
	return sum;
}

/* Frees @path. */
static void try_debug_file(struct binary *binary, const struct debug_link *link, char *path)
{
	struct machine *machine = binary->machine;
	struct stat status;
	int fd = binary->debug ? -1 : machine->ops->open_file(machine, path, &status);
	struct build_id id;
	bool fits;
	Elf *elf;

	free(path);
	if (fd < 0)
		return;
	elf = begin(fd);
	id = find_build_id(elf);
	if (link->id.size)
		fits = !memcmp(&id, &link->id, sizeof(id));
	else
		fits = status.st_size <= MAX_CHECKSUM_SIZE && checksum(fd) == link->checksum;
	if (fits && add_functions(binary, elf, SHT_SYMTAB))
		binary->debug = elf;
	else
		elf_end(elf);
	close(fd);
}

/* The places are those where gdb looks. */
static void add_debug_file(struct binary *binary, const char *root, const char *path)
{
	struct debug_link link = { .id = find_build_id(binary->elf) };
	const char *slash = strrchr(path, '/');
	struct buf hex = {};

	if (link.id.size) {
		buf_hex_bytes(&hex, link.id.bytes, link.id.size);
		buf_string(&hex);
		try_debug_file(binary, &link, xasprintf("%s" DEBUG_FOLDER "/.build-id/%.2s/%s.debug",
							root, hex.data, hex.data + 2));
		buf_free(&hex);
	}
	find_debug_link(binary->elf, &link);
	if (link.name && slash) {
		int length = slash - path;

		try_debug_file(binary, &link, xasprintf("%s%.*s/%s", root, length, path, link.name));
		try_debug_file(binary, &link,
			       xasprintf("%s%.*s/.debug/%s", root, length, path, link.name));
		try_debug_file(binary, &link,
			       xasprintf("%s" DEBUG_FOLDER "%.*s/%s", root, length, path, link.name));
	}
}

static void add_go_function(void *context, u64 address, u64 size, const char *name)
{
	const struct function function = { .address = address, .size = size, .name = name };
	struct binary *binary = context;

	buf_add(&binary->functions, &function, sizeof(function));
}

/* For a file with no .symtab. A debug file has the most names, and a server costs the most. */
static void add_stripped_functions(struct binary *binary, const char *root, const char *path)
{
	const struct debug_link link = { .id = find_build_id(binary->elf) };
	char *fetched;

	add_debug_file(binary, "", path);
	if (*root)
		add_debug_file(binary, root, path);
	if (binary->debug)
		return;
	binary->mini = minidebug_open(binary->elf, &binary->mini_image);
	if (add_functions(binary, binary->mini, SHT_SYMTAB))
		return;
	fetched = debuginfod_find("debuginfo", &link.id);
	if (fetched)
		try_debug_file(binary, &link, fetched);
	if (!binary->debug)
		golang_functions(binary->elf, add_go_function, binary);
}

/* Of several names for one address, the one that a programmer would have written comes last. */
static int compare_functions(const void *left, const void *right)
{
	const struct function *a = left, *b = right;
	int order;

	if (a->address != b->address)
		return a->address > b->address ? 1 : -1;
	if (a->is_local != b->is_local)
		return b->is_local - a->is_local;
	order = (int)strspn(b->name, "_") - (int)strspn(a->name, "_");
	return order ? order : strcmp(b->name, a->name);
}

static struct binary *load(struct machine *machine, Elf *elf, const char *root, const char *path)
{
	struct binary *binary = xcalloc(1, sizeof(*binary));
	GElf_Phdr segment;

	binary->machine = machine;
	binary->elf = elf;
	if (elf_kind(elf) != ELF_K_ELF)
		return binary;
	for (int i = 0; i < PN_XNUM && gelf_getphdr(elf, i, &segment); i++)
		if (segment.p_type == PT_LOAD)
			buf_add(&binary->segments, &segment, sizeof(segment));
	if (!add_functions(binary, elf, SHT_SYMTAB))
		add_stripped_functions(binary, root, path);
	add_functions(binary, elf, SHT_DYNSYM);
	binary->unwinding = unwinding_open(elf);
	if (binary->functions.length)
		qsort(binary->functions.data, binary->functions.length / sizeof(struct function),
		      sizeof(struct function), compare_functions);
	return binary;
}

struct binary *binary_load(struct machine *machine, int fd, const char *root, const char *path)
{
	return load(machine, begin(fd), root, path);
}

struct binary *binary_load_vdso(struct machine *machine)
{
	struct buf image = {};
	struct binary *binary;

	machine->ops->vdso(machine, &image);
	elf_version(EV_CURRENT);
	binary = load(machine, image.data ? elf_memory(image.data, image.length) : NULL, "", "");
	binary->image = image.data;
	return binary;
}

struct build_id binary_own_id(const struct binary *binary)
{
	return find_build_id(binary->elf);
}

Elf *binary_elf(const struct binary *binary)
{
	return binary->elf;
}

Elf *binary_debug_elf(const struct binary *binary)
{
	return binary->debug;
}

static bool find_address(const struct binary *binary, u64 place, u64 *address)
{
	const GElf_Phdr *segment = (const void *)binary->segments.data;

	for (size_t left = binary->segments.length / sizeof(*segment); left--; segment++) {
		if (place >= segment->p_offset && place - segment->p_offset < segment->p_filesz) {
			*address = place - segment->p_offset + segment->p_vaddr;
			return true;
		}
	}
	return false;
}

const char *binary_symbol(struct binary *binary, u64 place, u64 *offset)
{
	struct function *function = (void *)binary->functions.data;
	size_t low = 0, high = binary->functions.length / sizeof(*function);
	u64 address;

	if (!find_address(binary, place, &address))
		return NULL;
	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (function[middle].address <= address)
			low = middle + 1;
		else
			high = middle;
	}
	if (!low || address - function[low - 1].address >= function[low - 1].size)
		return NULL;
	function += low - 1;
	if (!function->demangled)
		function->demangled = demangle(function->name);
	*offset = address - function->address;
	return function->demangled;
}

bool binary_lacks_frame_pointer(struct binary *binary, u64 place)
{
	u64 address;

	return find_address(binary, place, &address) &&
	       unwinding_lacks_pointer(binary->unwinding, address);
}

bool binary_has_frame_pointer(struct binary *binary, u64 place)
{
	u64 address;

	return find_address(binary, place, &address) &&
	       unwinding_has_pointer(binary->unwinding, address);
}

void binary_free(struct binary *binary)
{
	struct function *function;

	if (!binary)
		return;
	function = (void *)binary->functions.data;
	for (size_t i = 0; i < binary->functions.length / sizeof(*function); i++)
		free(function[i].demangled);
	buf_free(&binary->functions);
	buf_free(&binary->segments);
	unwinding_close(binary->unwinding);
	elf_end(binary->mini);
	buf_free(&binary->mini_image);
	elf_end(binary->debug);
	elf_end(binary->elf);
	free(binary->image);
	free(binary);
}
