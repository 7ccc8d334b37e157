// SPDX-License-Identifier: GPL-2.0
/* Tells perf which file holds the code at an address, so that it can find symbols. */
#include <elf.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/utsname.h>

#include "machine/ksyms.h"
#include "perfdata/mmap_records.h"
#include "perfdata/write.h"

void maps_add(struct buf *out, u16 misc, const struct mapping *mapping, const char *path,
	      const struct sample *place)
{
	size_t start = record_begin(out, PERF_RECORD_MMAP2, misc);

	buf_add(out, mapping, sizeof(*mapping));
	record_string(out, path);
	sample_add_id(out, place);
	record_end(out, start);
}

static size_t note_padded(u32 size)
{
	return ((size_t)size + 3) / 4 * 4;
}

static bool read_build_id(struct mapping *mapping, const char *notes_path)
{
	size_t size = 0, at = 0;
	char *notes = read_file(AT_FDCWD, notes_path, &size);

	while (!mapping->build_id_size && at + sizeof(Elf32_Nhdr) <= size) {
		const char *name = notes + at + sizeof(Elf32_Nhdr);
		Elf32_Nhdr header;

		memcpy(&header, notes + at, sizeof(header));
		at += sizeof(header) + note_padded(header.n_namesz) + note_padded(header.n_descsz);
		if (at <= size && header.n_type == NT_GNU_BUILD_ID &&
		    header.n_namesz == sizeof("GNU") && !memcmp(name, "GNU", sizeof("GNU")) &&
		    header.n_descsz <= sizeof(mapping->build_id)) {
			mapping->build_id_size = header.n_descsz;
			memcpy(mapping->build_id, name + sizeof("GNU"), header.n_descsz);
		}
	}
	free(notes);
	return mapping->build_id_size;
}

/* The build id keeps perf from using the symbols of some other kernel. */
static void add_kernel_mapping(struct buf *out, struct mapping *mapping, const char *path,
			       const char *notes_path, const struct source *source)
{
	const struct sample no_time = { .source = source };
	u16 misc = PERF_RECORD_MISC_KERNEL;

	mapping->pid = -1;
	mapping->prot = PROT_READ | PROT_EXEC;
	if (read_build_id(mapping, notes_path))
		misc |= PERF_RECORD_MISC_MMAP_BUILD_ID;
	maps_add(out, misc, mapping, path, &no_time);
}

struct module {
	char name[64];
	u64 start;
	u64 size;
	char *path;
};

struct modules {
	struct module *module;
	size_t count;
};

static int compare_names(const void *left, const void *right)
{
	return strcmp(((const struct module *)left)->name, ((const struct module *)right)->name);
}

static void read_modules(struct modules *modules)
{
	char *text = read_file(AT_FDCWD, "/proc/modules", NULL), *rest = text;
	const char *line;

	while ((line = next_line(&rest))) {
		struct module module = {};

		if (sscanf(line, "%63s %llu %*s %*s %*s %llx", module.name, &module.size,
			   &module.start) != 3 || !module.start)
			continue;
		modules->module = xreallocarray(modules->module, modules->count + 1,
						sizeof(module));
		modules->module[modules->count++] = module;
	}
	free(text);
}

/* "kernel/fs/a-b.ko.xz: DEPENDENCIES" is the line of the module a_b. */
static void match_module_file(struct modules *modules, char *line, const char *folder)
{
	struct module key = {}, *module;
	const char *name;
	size_t length = 0;

	*strchrnul(line, ':') = '\0';
	name = strrchr(line, '/');
	for (name = name ? name + 1 : line; *name && *name != '.'; name++)
		if (length < sizeof(key.name) - 1)
			key.name[length++] = *name == '-' ? '_' : *name;

	module = bsearch(&key, modules->module, modules->count, sizeof(key), compare_names);
	if (module && !module->path)
		module->path = *line == '/' ? xstrdup(line) : xasprintf("%s/%s", folder, line);
}

/* Without its file, perf names a module's functions only if it met the kernel's first. */
static void find_module_files(struct modules *modules)
{
	char *folder, *path, *text, *rest, *line;
	struct utsname system;

	uname(&system);
	folder = xasprintf("/lib/modules/%s", system.release);
	path = xasprintf("%s/modules.dep", folder);
	text = read_file(AT_FDCWD, path, NULL);
	qsort(modules->module, modules->count, sizeof(*modules->module), compare_names);
	for (rest = text; (line = next_line(&rest));)
		match_module_file(modules, line, folder);
	free(text);
	free(path);
	free(folder);
}

/* A module's size counts its data too, which may lie elsewhere; perf wants no overlaps. */
static u64 room_after(u64 start, u64 length, const struct modules *modules)
{
	for (size_t i = 0; i < modules->count; i++)
		if (modules->module[i].start > start && modules->module[i].start - start < length)
			length = modules->module[i].start - start;
	return length;
}

static void add_module(struct buf *out, const struct module *module,
		       const struct modules *modules, const struct source *source)
{
	char *notes = xasprintf("/sys/module/%s/notes/.note.gnu.build-id", module->name);
	char *bare_name = xasprintf("[%s]", module->name);
	struct mapping mapping = {
		.start = module->start,
		.length = room_after(module->start, module->size, modules),
	};

	add_kernel_mapping(out, &mapping, module->path ? module->path : bare_name, notes, source);
	free(bare_name);
	free(notes);
}

void maps_add_kernel(struct buf *out, const struct source *source)
{
	const char *symbol = "_text";
	u64 start = ksym_text_start(&symbol);
	char *name = xasprintf("[kernel.kallsyms]%s", symbol);
	struct mapping kernel = { .start = start, .offset = start };
	struct modules modules = {};

	read_modules(&modules);
	if (modules.count)
		find_module_files(&modules);

	/* The real end, _etext, would cost reading most of kallsyms. */
	kernel.length = start ? room_after(start, ~start, &modules) : 0;
	add_kernel_mapping(out, &kernel, name, "/sys/kernel/notes", source);
	for (size_t i = 0; i < modules.count; i++) {
		add_module(out, &modules.module[i], &modules, source);
		free(modules.module[i].path);
	}
	free(modules.module);
	free(name);
}
