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
			       const struct build_id *id, const struct sample *place)
{
	u16 misc = PERF_RECORD_MISC_KERNEL;

	mapping->pid = -1;
	mapping->prot = PROT_READ | PROT_EXEC;
	if (id->size) {
		misc |= PERF_RECORD_MISC_MMAP_BUILD_ID;
		mapping->build_id_size = id->size;
		memcpy(mapping->build_id, id->bytes, id->size);
	}
	maps_add(out, misc, mapping, path, place);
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
void maps_add_module(struct buf *out, const struct kernel_module *module, u64 length,
		     const struct sample *place)
{
	struct mapping mapping = { .start = module->start, .length = length };
	char *bare_name = xasprintf("[%s]", module->name);

	add_kernel_mapping(out, &mapping, module->path ? module->path : bare_name,
			   &module->build_id, place);
	free(bare_name);
}

void maps_add_image(struct buf *out, const struct kernel_code *code, u64 length,
		    const struct source *source)
{
	struct mapping mapping = { .start = code->start, .length = length, .offset = code->start };
	char *name = xasprintf("[kernel.kallsyms]%s", code->first_symbol ?: "_text");
	const struct sample no_time = { .source = source };

	add_kernel_mapping(out, &mapping, name, &code->build_id, &no_time);
	free(name);
}

void maps_add_all_code(struct buf *out, const struct kernel_code *code, const struct source *source)
{
	const struct sample no_time = { .source = source };

	/* The real end would cost reading kallsyms. */
	maps_add_image(out, code, code->start ? room_after(code->start, ~code->start, code) : 0, source);
	for (size_t i = 0; i < code->nr_modules; i++) {
		const struct kernel_module *module = &code->modules[i];

		maps_add_module(out, module, room_after(module->start, module->size, code), &no_time);
	}
}

void maps_add_kernel(struct buf *out, const struct source *source)
{
	struct machine *machine = source->machine;
	struct kernel_code code = {};

	machine->ops->kernel_code(machine, &code);
	maps_add_all_code(out, &code, source);
	kernel_code_free(&code);
}
