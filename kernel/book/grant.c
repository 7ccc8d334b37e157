// SPDX-License-Identifier: GPL-2.0
/*
 * Whether the boot has set a range of memory aside for us.
 *
 * That the kernel leaves a range alone is not enough: so it does with the firmware's
 * own. So the range must be one that the command line or the device tree names. Root
 * cannot alter those, which is why the option is safe under lockdown.
 */
#include <linux/ctype.h>
#include <linux/kernel.h>
#include <linux/mm.h>
#include <linux/of.h>
#include <linux/of_reserved_mem.h>
#include <linux/slab.h>

#include "book/grant.h"
#include "lib/error.h"
#include "lib/kfile.h"

#define NODE_PREFIX	"persist"
#define FREE_NODE	"named " NODE_PREFIX "*, no-map and no driver's"
#define MAX_CMDLINE	SZ_64K

/* SIZE, @mark and ADDRESS, and nothing after them. */
static bool parse_range(const char *text, char mark, struct persistent_grant *range)
{
	char *end;

	range->size = memparse(text, &end);
	if (end == text || *end != mark || !isdigit(end[1]))
		return false;
	range->address = memparse(end + 1, &end);
	return !*end && range->address + range->size > range->address;
}

static bool same_range(const struct persistent_grant *a, const struct persistent_grant *b)
{
	return a->address == b->address && a->size == b->size;
}

static bool overlap(const struct persistent_grant *a, const struct persistent_grant *b)
{
	return a->address - b->address < b->size || b->address - a->address < a->size;
}

/*
 * A node with a driver, or that a device points to, is somebody else's whatever its name.
 * And only with no-map does the kernel refuse one that lies over what it has taken already.
 */
static bool is_free_node(const struct device_node *node)
{
	return of_node_name_prefix(node, NODE_PREFIX) && !node->phandle &&
	       of_find_property(node, "no-map", NULL) &&
	       !of_find_property(node, "compatible", NULL);
}

/* By @name, or else by the range in @grant. Returns how many nodes have a part of it, or 0. */
static unsigned int find_node(struct persistent_grant *grant, const char *name)
{
	struct device_node *parent = of_find_node_by_path("/reserved-memory"), *node;
	unsigned int pass, nr = 0;
	bool found = false;

	for (pass = 0; parent && pass < (found ? 2 : 1); pass++) {
		for_each_available_child_of_node(parent, node) {
			const struct reserved_mem *memory = of_reserved_mem_lookup(node);
			struct persistent_grant own;

			if (!memory)
				continue;
			own = (struct persistent_grant) { memory->base, memory->size };
			if (pass) {
				nr += overlap(&own, grant);
			} else if (!found && is_free_node(node) &&
				   (name ? of_node_name_eq(node, name) : same_range(&own, grant))) {
				*grant = own;
				found = true;
			}
		}
	}
	of_node_put(parent);
	return nr;
}

static bool is_named(const char *text, const char *name)
{
	return name && str_has_prefix(text, name) && strchr(":,^", text[strlen(name)]);
}

/* "INSTANCE@NAME" or "INSTANCE@ADDRESS:SIZE", with more after it. */
static bool is_traced_into(const char *value, const struct persistent_grant *grant,
			   const char *name)
{
	while ((value = strchr(value, '@'))) {
		struct persistent_grant range;
		char *end;

		range.address = memparse(++value, &end);
		range.size = *end == ':' ? memparse(end + 1, NULL) : 0;
		if (isdigit(*value) ? overlap(&range, grant) : is_named(value, name))
			return true;
	}
	return false;
}

static bool has_memmap(char *list, const struct persistent_grant *grant)
{
	struct persistent_grant range;
	const char *item;

	while ((item = strsep(&list, ",")))
		if (parse_range(item, '$', &range) && same_range(&range, grant))
			return true;
	return false;
}

static int read_cmdline(const struct persistent_grant *grant, const char *name, bool *is_memmap,
			struct persistent_refusal *why)
{
	char *line = persistent_kfile_take(persistent_kfile_open("proc", "cmdline"), MAX_CMDLINE,
					   NULL);
	struct persistent_grant ramoops = {};
	const char *rival = NULL;
	char *rest, *key, *value;

	if (IS_ERR(line))
		return persistent_refuse(why, PTR_ERR(line), NULL,
					 "cannot read /proc/cmdline to check the range (%pe)",
					 line);
	for (rest = skip_spaces(line); *rest;) {
		rest = next_arg(rest, &key, &value);
		if (!value && !strcmp(key, "--"))
			break;
		strreplace(key, '-', '_');
		if (!value)
			continue;
		if (!strcmp(key, "memmap"))
			*is_memmap |= has_memmap(value, grant);
		/* These two take memory from here, and leave no trace of that in /proc/iomem. */
		if (!strcmp(key, "trace_instance") && is_traced_into(value, grant, name))
			rival = "trace_instance";
		if (!strcmp(key, "ramoops.mem_name") && is_named(value, name))
			rival = "ramoops.mem_name";
		if (!strcmp(key, "ramoops.mem_address"))
			ramoops.address = memparse(value, NULL);
		if (!strcmp(key, "ramoops.mem_size"))
			ramoops.size = memparse(value, NULL);
	}
	kvfree(line);
	if (ramoops.address && overlap(&ramoops, grant))
		rival = "ramoops.mem_address";
	if (rival)
		return persistent_refuse(why, -EBUSY, NULL, "the range is given to %s= too", rival);
	return 0;
}

static char *firmware_says(unsigned int index, const char *what)
{
	return persistent_kfile_take(persistent_kfile_open("sysfs", "firmware/memmap/%u/%s", index,
							   what), PAGE_SIZE, NULL);
}

/* How much of the range is RAM by one entry of the firmware's map, or an errno. */
static s64 firmware_ram(unsigned int index, const struct persistent_grant *grant)
{
	char *start = firmware_says(index, "start"), *end = firmware_says(index, "end");
	char *type = firmware_says(index, "type");
	s64 ret = PTR_ERR_OR_ZERO(start) ?: PTR_ERR_OR_ZERO(end) ?: PTR_ERR_OR_ZERO(type);
	u64 first, last;

	if (!ret && sysfs_streq(type, "System RAM") && !kstrtou64(start, 0, &first) &&
	    !kstrtou64(end, 0, &last)) {
		first = max_t(u64, first, grant->address);
		last = min_t(u64, last, grant->address + grant->size - 1);
		ret = first <= last ? last - first + 1 : 0;
	}
	kvfree(IS_ERR(start) ? NULL : start);
	kvfree(IS_ERR(end) ? NULL : end);
	kvfree(IS_ERR(type) ? NULL : type);
	return ret;
}

/* memmap= reserves whatever it is told to, be that a device or the firmware's tables. */
static int check_firmware(const struct persistent_grant *grant, struct persistent_refusal *why)
{
	unsigned int index = 0;
	s64 ram = 0, part;

	while ((part = firmware_ram(index, grant)) >= 0) {
		ram += part;
		index++;
	}
	if (part != -ENOENT || !index)
		return persistent_refuse(why, part, NULL,
					 "cannot read /sys/firmware/memmap to check the range (%pe)",
					 ERR_PTR(part));
	if (ram != grant->size)
		return persistent_refuse(why, -EBUSY, NULL,
					 "the firmware does not list all of the range as RAM, so it or a device may be using it");
	return 0;
}

static int check_memmap(const struct persistent_grant *grant, bool is_memmap,
			struct persistent_refusal *why)
{
	if (!HAVE_MEMMAP_OPTION)
		return persistent_refuse(why, -ENOENT, NULL,
					 "no device-tree node has that very range, and is %s",
					 FREE_NODE);
	if (!is_memmap)
		return persistent_refuse(why, -EBUSY, NULL,
					 "the kernel may be using the range: its command line lacks memmap=%lluK$%#llx (GRUB eats an unescaped $)",
					 (u64)grant->size / SZ_1K, (u64)grant->address);
	return check_firmware(grant, why);
}

/* @option is SIZE@ADDRESS or a name. */
int __init persistent_grant_find(struct persistent_grant *grant, const char *option,
				 struct persistent_refusal *why)
{
	const char *name = strchr(option, '@') || isdigit(*option) ? NULL : option;
	bool is_memmap = false, is_allocated;
	unsigned int nr_nodes;
	int err;

	if (!name && !parse_range(option, '@', grant))
		return persistent_refuse(why, -EINVAL, NULL,
					 "it must be SIZE@ADDRESS, such as 16M@0x20000000, or a name");
	is_allocated = name && find_boot_reservation(name, &grant->address, &grant->size);
	nr_nodes = is_allocated ? 0 : find_node(grant, name);
	if (name && !is_allocated && !nr_nodes)
		return persistent_refuse(why, -ENOENT, NULL,
					 "no reserve_mem= has that name, and no device-tree node that is %s",
					 FREE_NODE);
	if (nr_nodes > 1)
		return persistent_refuse(why, -EBUSY, NULL,
					 "another device-tree node has a part of the range");

	err = read_cmdline(grant, name, &is_memmap, why);
	/* The kernel has found the room for reserve_mem= itself, and it stays System RAM. */
	if (err || is_allocated)
		return err;
	err = nr_nodes ? 0 : check_memmap(grant, is_memmap, why);
	if (!err && region_intersects(grant->address, grant->size, IORESOURCE_SYSTEM_RAM,
				      IORES_DESC_NONE) != REGION_DISJOINT)
		return persistent_refuse(why, -EBUSY, NULL, "the kernel is using the range");
	return err;
}
