// SPDX-License-Identifier: GPL-2.0
/* The recorded machine's answers to the filters' parser. */
#include <stdint.h>
#include <stdlib.h>

#include "select/where_host.h"

#include <filter/host.h>

struct where_host where_host;

/* where.c refuses an expression that would come here. */
const char *persistent_host_get_string(unsigned long address, bool user, unsigned int *length)
{
	(void)address, (void)user, (void)length;
	return NULL;
}

void persistent_host_put_string(void)
{
}

int persistent_host_parse_cpus(const char *list, size_t length, unsigned long *cpus)
{
	char *text = xasprintf("%.*s", (int)length, list);
	struct cpulist *parsed = strchr(text, '\n') ? NULL : cpulist_parse(text);

	free(text);
	if (!parsed)
		return -EINVAL;
	for (int cpu = 0; cpu < CPULIST_MAX; cpu++)
		cpus[cpu / BITS_PER_LONG] |= (unsigned long)parsed->has[cpu] << cpu % BITS_PER_LONG;
	free(parsed);
	return 0;
}

static const struct ksyms *need_ksyms(void)
{
	machine_ksym(where_host.machine, UINT64_MAX);
	if (!where_host.machine->ksyms.core.count)
		die("--where: .function needs the addresses of the kernel's symbols, which are hidden; run as root");
	return &where_host.machine->ksyms;
}

static bool find_name(const struct ksym_table *table, const char *name, size_t length, u64 *address)
{
	for (size_t i = 0; i < table->count; i++) {
		const struct ksym *symbol = &table->symbols[i];

		if (!strncmp(symbol->name, name, length) && !symbol->name[length]) {
			*address = symbol->address;
			return true;
		}
	}
	return false;
}

int persistent_host_find_function(const char *name, size_t length, u64 *address)
{
	const struct ksyms *ksyms = need_ksyms();

	if (find_name(&ksyms->core, name, length, address) ||
	    find_name(&ksyms->modules, name, length, address))
		return 0;
	return -ENOENT;
}

/* It ends where show would give another name. */
int persistent_host_function_at(u64 address, u64 *start, u64 *size)
{
	const struct ksyms *ksyms = need_ksyms();
	const struct ksym *symbol = ksyms_find(ksyms, address);

	if (!symbol)
		return -ENOENT;
	*start = symbol->address;
	*size = 1;
	for (u64 step = 1ULL << 24; step; step /= 2)
		if (ksyms_find(ksyms, *start + *size - 1 + step) == symbol)
			*size += step;
	return 0;
}
