// SPDX-License-Identifier: GPL-2.0
/* A small machine for filters to ask, with 128 CPUs and a function at every 256 bytes. */
#include <stdlib.h>

#include "fuzz-filter/host.h"
#include "filter/host.h"

struct machine machine;

const char *persistent_host_get_string(unsigned long address, bool user, unsigned int *length)
{
	(void)user;
	if (address % 2 == 0)
		return NULL;
	machine.strings_held++;
	*length = strlen(machine.string);
	return machine.string;
}

void persistent_host_put_string(void)
{
	machine.strings_held--;
}

/* Only numbers and commas. The real one is the kernel's own. */
int persistent_host_parse_cpus(const char *list, size_t length, unsigned long *cpus)
{
	for (const char *at = list; at < list + length; at += *at == ',') {
		unsigned long cpu;
		char *end;

		if (!isdigit((unsigned char)*at))
			return -EINVAL;
		cpu = strtoul(at, &end, 10);
		if (cpu >= persistent_host_cpu_longs() * BITS_PER_LONG)
			return -ERANGE;
		cpus[cpu / BITS_PER_LONG] |= 1UL << cpu % BITS_PER_LONG;
		at = end;
	}
	return 0;
}

int persistent_host_find_function(const char *name, size_t length, u64 *address)
{
	*address = length * 256;
	return *name == 'f' ? 0 : *name == 'k' ? -EOPNOTSUPP : -ENOENT;
}

int persistent_host_function_at(u64 address, u64 *start, u64 *size)
{
	*size = 256;
	*start = address / 256 * 256;
	return *start ? 0 : -ENOENT;
}
