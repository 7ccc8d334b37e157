// SPDX-License-Identifier: GPL-2.0
/*
 * "mem:ADDRESS[/LENGTH][:rwx]": a hardware breakpoint, with perf's defaults.
 */
#include <linux/hw_breakpoint.h>

#include "source/breakpoint.h"
#include "source/lookup.h"

/* Returns 0 for anything but r, w and x, each at most once. */
static u32 parse_access(const char *letters)
{
	u32 access = 0;

	for (; *letters; letters++) {
		u32 bit = *letters == 'r' ? HW_BREAKPOINT_R :
			  *letters == 'w' ? HW_BREAKPOINT_W :
			  *letters == 'x' ? HW_BREAKPOINT_X : 0;

		if (!bit || access & bit)
			return 0;
		access |= bit;
	}
	return access;
}

int persistent_breakpoint_resolve(const struct persistent_lookup *lookup)
{
	struct perf_event_attr *attr = &lookup->source->attr;
	char text[PERSISTENT_SOURCE_NAME_SIZE], *access = text, *length, *address;

	strscpy(text, lookup->name + strlen(PERSISTENT_BREAKPOINT_PREFIX), sizeof(text));
	length = strsep(&access, ":");
	address = strsep(&length, "/");

	attr->type = PERF_TYPE_BREAKPOINT;
	attr->bp_type = access ? parse_access(access) : HW_BREAKPOINT_RW;
	attr->bp_len = attr->bp_type == HW_BREAKPOINT_X ? sizeof(long) : HW_BREAKPOINT_LEN_4;
	if (!attr->bp_type || persistent_lookup_number(address, &attr->bp_addr) ||
	    (length && persistent_lookup_number(length, &attr->bp_len)))
		return persistent_lookup_refuse(lookup, -EINVAL,
						"a breakpoint is mem:ADDRESS[/LENGTH][:rwx], such as mem:0x601040/8:w");
	return 0;
}
