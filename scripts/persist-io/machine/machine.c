// SPDX-License-Identifier: GPL-2.0
/* What all machines share, wherever their answers come from. */
#include <stdlib.h>

#include "machine/machine.h"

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
