// SPDX-License-Identifier: GPL-2.0
/* What all machines share, wherever their answers come from. */
#include <stdlib.h>

#include "machine/machine.h"

const char *machine_boot_id(struct machine *machine)
{
	const char *id = machine->ops->boot_id(machine);

	if (!*id)
		die("cannot read a boot id from %s; is /proc mounted?", BOOT_ID_FILE);
	return id;
}

const struct ksym *machine_ksym(struct machine *machine, u64 address)
{
	if (!machine->has_ksyms) {
		machine->ops->load_ksyms(machine, &machine->ksyms);
		machine->has_ksyms = true;
	}
	return ksyms_find(&machine->ksyms, address);
}

const struct kstrings *machine_kstrings(struct machine *machine)
{
	if (!machine->kstrings.each)
		kstrings_parse(&machine->kstrings, machine->ops->printk_formats(machine, NULL));
	return &machine->kstrings;
}

const struct live_root *machine_roots(struct machine *machine, size_t *count)
{
	if (!machine->has_roots && machine->ops->load_roots)
		machine->ops->load_roots(machine, &machine->roots);
	machine->has_roots = true;
	*count = machine->roots.length / sizeof(struct live_root);
	return (const void *)machine->roots.data;
}

bool map_is_memory(const char *path)
{
	static const char *const starts[] = {
		"//anon", "[anon", "[heap]", "[stack", "/memfd:", "/dev/zero", "/anon_hugepage",
		"/SYSV",
	};

	return key_among(path, starts, ARRAY_SIZE(starts));
}

void kernel_code_free(struct kernel_code *code)
{
	for (size_t i = 0; i < code->nr_modules; i++)
		free(code->modules[i].path);
	free(code->modules);
}

void live_maps_free(struct live_maps *maps)
{
	free(maps->map);
	free(maps->text);
}
