// SPDX-License-Identifier: GPL-2.0
/* The running host's processor, in the words that perf has for it. */
#include <fcntl.h>
#include <stdio.h>

#include "machine/host_cpu.h"

#if defined(__x86_64__) || defined(__i386__)
#include <cpuid.h>

#define BRAND_LEAF 0x80000002

void host_describe_cpu(struct machine_facts *facts)
{
	static char id[48];
	static u32 brand[3 * 4 + 1];
	u32 vendor[3], signature, unused, family, model;

	for (u32 i = 0, *part = brand; i < 3; i++, part += 4)
		__get_cpuid(BRAND_LEAF + i, &part[0], &part[1], &part[2], &part[3]);
	if (*brand)
		facts->cpu_description = (char *)brand + strspn((char *)brand, " ");

	if (!__get_cpuid(0, &unused, &vendor[0], &vendor[2], &vendor[1]) ||
	    !__get_cpuid(1, &signature, &unused, &unused, &unused))
		return;
	family = signature >> 8 & 0xf;
	model = signature >> 4 & 0xf;
	if (family == 0xf)
		family += signature >> 20 & 0xff;
	if (family >= 6)
		model |= signature >> 12 & 0xf0;
	snprintf(id, sizeof(id), "%.12s,%u,%u,%u", (char *)vendor, family, model, signature & 0xf);
	facts->cpu_id = id;
}
#else
/* Only arm64 has this file. */
void host_describe_cpu(struct machine_facts *facts)
{
	static char *text;
	char *rest;

	text = read_file(AT_FDCWD, "/sys/devices/system/cpu/cpu0/regs/identification/midr_el1", NULL);
	rest = text;
	if (rest)
		facts->cpu_id = next_line(&rest);
}
#endif
