// SPDX-License-Identifier: GPL-2.0
/*
 * Tells perf of modules and BPF programs, each no sooner than it is known to have been there.
 * Samples come in order of time, so an older one from the same address finds nothing.
 */
#include <search.h>
#include <stdlib.h>

#include "perfdata/mmap_records.h"
#include "perfdata/told_kernel.h"
#include "perfdata/write.h"
#include "recording/chain.h"

/*
 * perf takes the running kernel's present names for all addresses, whatever a file's maps
 * say, if it can use /proc/kcore. It does not if the file has a module that is not loaded.
 */
static void keep_from_kcore(struct buf *out, const struct kernel_code *code,
			    const struct sample *place)
{
	const struct kernel_module absent = { .name = "no_kcore", .start = code->start - 1 };

	maps_add_module(out, &absent, 1, place);
}

/* This waits for the first sample from the kernel, since that alone is worth reading kallsyms. */
static void begin(struct told_kernel *told, struct buf *out, const struct sample *sample)
{
	const struct source *source = sample->source;
	const struct recording_ops *ops = source->event->ops;
	const struct ksym_table *core = &source->machine->ksyms.core;
	const struct sample no_time = { .source = source };
	struct kernel_code *code = &told->code;

	told->has_begun = true;
	source->machine->ops->kernel_code(source->machine, code);
	if (!ops->kernel_place || !code->start || !sample_ksym(sample, code->start)) {
		maps_add_all_code(out, code, source);
		return;
	}

	told->end = core->symbols[core->count - 1].address + 1;
	told->has_map = xcalloc(code->nr_modules + 1, sizeof(*told->has_map));
	maps_add_image(out, code, told->end - code->start, source);
	keep_from_kcore(out, code, &no_time);
	for (size_t i = 0; i < code->nr_modules; i++) {
		const struct kernel_module *module = &code->modules[i];
		struct kernel_place place;

		told->has_map[i] = ops->kernel_place(sample, module->start, &place);
		if (told->has_map[i])
			maps_add_module(out, module, place.end - module->start, &no_time);
	}
}

/* perf has gone through kallsyms by now, and can get a new module's names only from its file. */
static bool map_module(struct told_kernel *told, struct buf *out, const struct ksym *symbol,
		       const struct kernel_place *place, const struct sample *sample)
{
	for (size_t i = 0; i < told->code.nr_modules; i++) {
		const struct kernel_module *module = &told->code.modules[i];

		if (module->start != place->start || strcmp(module->name, symbol->module))
			continue;
		if (!told->has_map[i] && module->path) {
			maps_add_module(out, module, place->end - place->start, sample);
			told->has_map[i] = true;
		}
		return told->has_map[i];
	}
	return false;
}

static void add_symbol(struct buf *out, const struct ksym *symbol, u64 end,
		       const struct sample *sample)
{
	const size_t start = record_begin(out, PERF_RECORD_KSYMBOL, 0);
	const u16 type_and_flags[2] = {
		strcmp(symbol->module, "bpf") ? PERF_RECORD_KSYMBOL_TYPE_OOL : PERF_RECORD_KSYMBOL_TYPE_BPF
	};

	buf_u64(out, symbol->address);
	buf_u32(out, end - symbol->address);
	buf_add(out, type_and_flags, sizeof(type_and_flags));
	record_string(out, symbol->name);
	sample_add_id(out, sample);
	record_end(out, start);
}

static int compare_addresses(const void *left, const void *right)
{
	const struct ksym *a = left, *b = right;

	return (a->address > b->address) - (a->address < b->address);
}

static void introduce(struct told_kernel *told, struct buf *out, const struct chain *at)
{
	const struct sample *sample = at->sample;
	const struct ksym *symbol;
	struct kernel_place place;

	if (!told->has_begun)
		begin(told, out, sample);
	if (!told->end || (at->address >= told->code.start && at->address < told->end))
		return;
	symbol = chain_ksym(at);
	if (!symbol || !symbol->module || tfind(symbol, &told->symbols, compare_addresses) ||
	    !sample->source->event->ops->kernel_place(sample, symbol->address, &place))
		return;
	if (!tsearch(symbol, &told->symbols, compare_addresses))
		die("out of memory");
	if (!map_module(told, out, symbol, &place, sample))
		add_symbol(out, symbol, place.symbol_end, sample);
}

void told_kernel_introduce(struct told_kernel *told, struct buf *out, const struct sample *sample)
{
	const struct chain ip = chain_at_ip(sample);
	struct chain chain = { .sample = sample };

	if (sample->cpumode == PERF_RECORD_MISC_KERNEL)
		introduce(told, out, &ip);
	while (chain_next_entry(&chain) && chain.cpumode == PERF_RECORD_MISC_KERNEL)
		introduce(told, out, &chain);
}

static void keep(void *symbol)
{
	(void)symbol;
}

void told_kernel_finish(struct told_kernel *told, struct buf *out, const struct source *source)
{
	if (!told->has_begun)
		maps_add_kernel(out, source);
	kernel_code_free(&told->code);
	tdestroy(told->symbols, keep);
	free(told->has_map);
}
