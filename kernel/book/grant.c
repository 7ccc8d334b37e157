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

/* A node with a driver, or that a device points to, is somebody else's whatever its name. */
static bool find_node(struct persistent_grant *grant, const char *name)
{
	struct device_node *parent = of_find_node_by_path("/reserved-memory"), *node;
	bool found = false;

	if (!parent)
		return false;
	for_each_available_child_of_node(parent, node) {
		const struct reserved_mem *memory = of_reserved_mem_lookup(node);
		struct persistent_grant own;

		if (found || !memory || !of_node_name_prefix(node, NODE_PREFIX) || node->phandle ||
		    of_property_read_bool(node, "reusable") ||
		    of_find_property(node, "compatible", NULL))
			continue;
		own = (struct persistent_grant) { memory->base, memory->size };
		found = name ? of_node_name_eq(node, name) : same_range(&own, grant);
		if (found)
			*grant = own;
	}
	of_node_put(parent);
	return found;
}

/* Is @text, up to a ':' or a ',', the range's name or an address in it? */
static bool points_at(const char *text, const struct persistent_grant *grant, const char *name)
{
	if (isdigit(*text))
		return memparse(text, NULL) - grant->address < grant->size;
	return name && str_has_prefix(text, name) && strchr(":,^", text[strlen(name)]);
}

/* These two take memory from the command line, and leave no trace of that in /proc/iomem. */
static bool is_rival(const char *key, const char *value, const struct persistent_grant *grant,
		     const char *name)
{
	if (sysfs_streq(key, "ramoops.mem_address") || sysfs_streq(key, "ramoops.mem_name"))
		return points_at(value, grant, name);
	if (strcmp(key, "trace_instance"))
		return false;
	while ((value = strchr(value, '@')))
		if (points_at(++value, grant, name))
			return true;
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
	char *rest, *key, *value;
	int err = 0;

	if (IS_ERR(line))
		return persistent_refuse(why, PTR_ERR(line), NULL,
					 "cannot read /proc/cmdline to check the range (%pe)", line);
	for (rest = skip_spaces(line); *rest && !err;) {
		rest = next_arg(rest, &key, &value);
		if (!value && !strcmp(key, "--"))
			break;
		strreplace(key, '-', '_');
		if (value && is_rival(key, value, grant, name))
			err = persistent_refuse(why, -EBUSY, NULL,
						"the range is given to %s= too", key);
		else if (value && !strcmp(key, "memmap"))
			*is_memmap |= has_memmap(value, grant);
	}
	kvfree(line);
	return err;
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

/* @option is SIZE@ADDRESS or a name. */
int __init persistent_grant_find(struct persistent_grant *grant, const char *option,
				 struct persistent_refusal *why)
{
	const char *name = strchr(option, '@') || isdigit(*option) ? NULL : option;
	bool is_memmap = false;
	int err;

	if (!name && !parse_range(option, '@', grant))
		return persistent_refuse(why, -EINVAL, NULL,
					 "it must be SIZE@ADDRESS, such as 16M@0x20000000, or a name");
	if (name && !find_boot_reservation(name, &grant->address, &grant->size) &&
	    !find_node(grant, name))
		return persistent_refuse(why, -ENOENT, NULL,
					 "no reserve_mem= has that name, and no free device-tree node that starts with '%s'",
					 NODE_PREFIX);

	err = read_cmdline(grant, name, &is_memmap, why);
	if (err || name || find_node(grant, NULL))
		return err;
	if (!HAVE_MEMMAP_OPTION)
		return persistent_refuse(why, -ENOENT, NULL,
					 "no free device-tree node that starts with '%s' has that very range",
					 NODE_PREFIX);
	if (!is_memmap)
		return persistent_refuse(why, -EBUSY, NULL,
					 "the kernel may be using the range: its command line lacks memmap=%lluK$%#llx (GRUB eats an unescaped $)",
					 (u64)grant->size / SZ_1K, (u64)grant->address);
	err = check_firmware(grant, why);
	if (!err && region_intersects(grant->address, grant->size, IORESOURCE_SYSTEM_RAM,
				      IORES_DESC_NONE) != REGION_DISJOINT)
		return persistent_refuse(why, -EBUSY, NULL, "the kernel is using the range");
	return err;
}
