// SPDX-License-Identifier: GPL-2.0
/* The running kernel's symbols, and where its code and that of its modules is. */
#include <elf.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/utsname.h>

#include "machine/host_kernel.h"

#define KALLSYMS "/proc/kallsyms"

static void note_hidden(void)
{
	note("kernel symbols are left out, as %s gives no addresses; run as root, with kernel.kptr_restrict below 2",
	     KALLSYMS);
}

void host_load_ksyms(struct machine *machine, struct ksyms *ksyms)
{
	(void)machine;
	ksyms_parse(ksyms, read_file(AT_FDCWD, KALLSYMS, NULL));
	if (!ksyms->core.count)
		note_hidden();
}

/* The symbol that starts the kernel, found without reading the rest; 0 if it is hidden. */
static u64 text_start(const char **name)
{
	FILE *file = fopen(KALLSYMS, "re");
	struct ksym symbol;
	char line[1024];
	u64 address = 0;

	/* Some architectures list only _stext. perf can work from either. */
	while (file && fgets(line, sizeof(line), file)) {
		if (!ksym_parse(line, &symbol))
			continue;
		if (!strcmp(symbol.name, "_text\n") || !strcmp(symbol.name, "_stext\n")) {
			*name = symbol.name[1] == 't' ? "_text" : "_stext";
			address = symbol.address;
			break;
		}
	}
	if (file)
		fclose(file);
	if (!address)
		note_hidden();
	return address;
}

static size_t note_padded(u32 size)
{
	return ((size_t)size + 3) / 4 * 4;
}

struct build_id build_id_in_notes(const char *notes, size_t size)
{
	struct build_id id = {};
	size_t at = 0;

	while (!id.size && at + sizeof(Elf32_Nhdr) <= size) {
		const char *name = notes + at + sizeof(Elf32_Nhdr);
		Elf32_Nhdr header;

		memcpy(&header, notes + at, sizeof(header));
		at += sizeof(header) + note_padded(header.n_namesz) + note_padded(header.n_descsz);
		if (at <= size && header.n_type == NT_GNU_BUILD_ID &&
		    header.n_namesz == sizeof("GNU") && !memcmp(name, "GNU", sizeof("GNU")) &&
		    header.n_descsz <= sizeof(id.bytes)) {
			id.size = header.n_descsz;
			memcpy(id.bytes, name + sizeof("GNU"), header.n_descsz);
		}
	}
	return id;
}

static struct build_id read_build_id(const char *notes_path)
{
	size_t size = 0;
	char *notes = read_file(AT_FDCWD, notes_path, &size);
	const struct build_id id = build_id_in_notes(notes, size);

	free(notes);
	return id;
}

struct build_id host_kernel_id(void)
{
	return read_build_id("/sys/kernel/notes");
}

static int compare_names(const void *left, const void *right)
{
	const struct kernel_module *a = left, *b = right;

	return strcmp(a->name, b->name);
}

static void read_module_id(struct kernel_module *module)
{
	char *path = xasprintf("/sys/module/%s/notes/.note.gnu.build-id", module->name);

	module->build_id = read_build_id(path);
	free(path);
}

static void read_modules(struct kernel_code *code)
{
	char *text = read_file(AT_FDCWD, "/proc/modules", NULL), *rest = text;
	const char *line;

	while ((line = next_line(&rest))) {
		struct kernel_module module = {};

		if (sscanf(line, "%63s %llu %*s %*s %*s %llx", module.name, &module.size,
			   &module.start) != 3 || !module.start)
			continue;
		read_module_id(&module);
		code->modules = xreallocarray(code->modules, code->nr_modules + 1,
					      sizeof(module));
		code->modules[code->nr_modules++] = module;
	}
	free(text);
}

/* "kernel/fs/a-b.ko.xz: DEPENDENCIES" is the line of the module a_b. */
static void match_module_file(struct kernel_code *code, char *line, const char *folder)
{
	struct kernel_module key = {}, *module;
	const char *name;
	size_t length = 0;

	*strchrnul(line, ':') = '\0';
	name = strrchr(line, '/');
	for (name = name ? name + 1 : line; *name && *name != '.'; name++)
		if (length < sizeof(key.name) - 1)
			key.name[length++] = *name == '-' ? '_' : *name;

	module = bsearch(&key, code->modules, code->nr_modules, sizeof(key), compare_names);
	if (module && !module->path)
		module->path = *line == '/' ? xstrdup(line) : xasprintf("%s/%s", folder, line);
}

static void find_module_files(struct kernel_code *code)
{
	char *folder, *path, *text, *rest, *line;
	struct utsname system;

	uname(&system);
	folder = xasprintf("/lib/modules/%s", system.release);
	path = xasprintf("%s/modules.dep", folder);
	text = read_file(AT_FDCWD, path, NULL);
	qsort(code->modules, code->nr_modules, sizeof(*code->modules), compare_names);
	for (rest = text; (line = next_line(&rest));)
		match_module_file(code, line, folder);
	free(text);
	free(path);
	free(folder);
}

void host_kernel_code(struct machine *machine, struct kernel_code *code)
{
	(void)machine;
	code->start = text_start(&code->first_symbol);
	code->build_id = host_kernel_id();
	read_modules(code);
	if (code->nr_modules)
		find_module_files(code);
}
