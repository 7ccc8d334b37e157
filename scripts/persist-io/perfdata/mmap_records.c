// SPDX-License-Identifier: GPL-2.0
/* Tells perf which file holds the code at an address, so that it can find symbols. */
#include <stdlib.h>
#include <sys/mman.h>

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

/* The build id keeps perf from using the symbols of some other kernel. */
static void add_kernel_mapping(struct buf *out, struct mapping *mapping, const char *path,
			       const struct build_id *id, const struct source *source)
{
	const struct sample no_time = { .source = source };
	u16 misc = PERF_RECORD_MISC_KERNEL;

	mapping->pid = -1;
	mapping->prot = PROT_READ | PROT_EXEC;
	if (id->size) {
		misc |= PERF_RECORD_MISC_MMAP_BUILD_ID;
		mapping->build_id_size = id->size;
		memcpy(mapping->build_id, id->bytes, id->size);
	}
	maps_add(out, misc, mapping, path, &no_time);
}

/* A module's size counts its data too, which may lie elsewhere; perf wants no overlaps. */
static u64 room_after(u64 start, u64 length, const struct kernel_code *code)
{
	for (size_t i = 0; i < code->nr_modules; i++)
		if (code->modules[i].start > start && code->modules[i].start - start < length)
			length = code->modules[i].start - start;
	return length;
}

/* Without its file, perf names a module's functions only if it met the kernel's first. */
static void add_module(struct buf *out, const struct kernel_module *module,
		       const struct kernel_code *code, const struct source *source)
{
	char *bare_name = xasprintf("[%s]", module->name);
	struct mapping mapping = {
		.start = module->start,
		.length = room_after(module->start, module->size, code),
	};

	add_kernel_mapping(out, &mapping, module->path ? module->path : bare_name,
			   &module->build_id, source);
	free(bare_name);
}

void maps_add_kernel(struct buf *out, const struct source *source)
{
	struct machine *machine = source->machine;
	struct kernel_code code = {};
	struct mapping kernel = {};
	char *name;

	machine->ops->kernel_code(machine, &code);
	name = xasprintf("[kernel.kallsyms]%s", code.first_symbol ? code.first_symbol : "_text");
	kernel.start = code.start;
	kernel.offset = code.start;

	/* The real end, _etext, would cost reading most of kallsyms. */
	kernel.length = code.start ? room_after(code.start, ~code.start, &code) : 0;
	add_kernel_mapping(out, &kernel, name, &code.build_id, source);
	for (size_t i = 0; i < code.nr_modules; i++)
		add_module(out, &code.modules[i], &code, source);
	kernel_code_free(&code);
	free(name);
}
