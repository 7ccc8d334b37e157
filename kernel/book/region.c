// SPDX-License-Identifier: GPL-2.0
/*
 * perf_persistent.reserved=, the memory that outlasts a reboot. A range that is refused
 * does not keep the module from loading, as a boot's other events should still record.
 */
#include <linux/crash_dump.h>
#include <linux/ioport.h>
#include <linux/mm.h>
#include <linux/moduleparam.h>
#include <linux/slab.h>
#include <linux/vmalloc.h>

#include "book/grant.h"
#include "book/region.h"
#include "lib/error.h"

#define MIN_SIZE	SZ_4M
/* kexec-tools goes by the start of the name. */
#define RESOURCE_NAME	"System RAM (" KBUILD_MODNAME ")"

static char reserved[PERSISTENT_NAME_SIZE];
module_param_string(reserved, reserved, sizeof(reserved), 0444);
MODULE_PARM_DESC(reserved, "Memory for events that survive a reboot: SIZE@ADDRESS, or a region's name");

struct persistent_region persistent_region = {
	.why = { .error = ENXIO, .cause = "no memory is reserved" },
};

static struct resource *resource;

static int __init check_pages(const struct persistent_grant *grant, struct persistent_refusal *why)
{
	unsigned long pfn;

	if (grant->size < MIN_SIZE || !IS_ALIGNED(grant->size, 2 * PAGE_SIZE) ||
	    !PAGE_ALIGNED(grant->address))
		return persistent_refuse(why, -EINVAL, NULL,
					 "the range must be 4M or more, start on a page, and have an even number of them");
	for (pfn = PHYS_PFN(grant->address); pfn < PHYS_PFN(grant->address + grant->size); pfn++) {
		/* A ring is mapped twice in a row, and vmap() takes only pages. */
		if (!pfn_valid(pfn))
			return persistent_refuse(why, -EINVAL, NULL,
						 "the kernel has no pages for %#llx, as the range leaves it no RAM in that section",
						 (u64)PFN_PHYS(pfn));
		if (!PageReserved(pfn_to_page(pfn)))
			return persistent_refuse(why, -EBUSY, NULL, "the kernel is using %#llx",
						 (u64)PFN_PHYS(pfn));
		cond_resched();
	}
	return 0;
}

/* One that lies within System RAM is that resource's, and is in a vmcore as it is. */
static int __init request(const struct persistent_grant *grant, struct persistent_refusal *why)
{
	if (region_intersects(grant->address, grant->size, IORESOURCE_SYSTEM_RAM,
			      IORES_DESC_NONE) != REGION_DISJOINT)
		return 0;
	resource = request_mem_region_exclusive(grant->address, grant->size, RESOURCE_NAME);
	if (!resource)
		return persistent_refuse(why, -EBUSY, NULL,
					 "a driver is using the range; see /proc/iomem");
	/* As for a driver's RAM: kdump saves it, and kexec puts nothing there. */
	resource->flags |= IORESOURCE_SYSRAM | IORESOURCE_SYSRAM_DRIVER_MANAGED;
	return 0;
}

static int __init map(const struct persistent_grant *grant, struct persistent_refusal *why)
{
	unsigned long nr = PHYS_PFN(grant->size), i;
	struct page **pages = kvmalloc_array(nr, sizeof(*pages), GFP_KERNEL);
	void *base = NULL;

	if (pages) {
		for (i = 0; i < nr; i++)
			pages[i] = pfn_to_page(PHYS_PFN(grant->address) + i);
		base = vmap(pages, nr, VM_MAP, PAGE_KERNEL);
	}
	kvfree(pages);
	if (!base)
		return persistent_refuse_nomem(why, NULL);
	persistent_region = (struct persistent_region) { base, grant->address, grant->size };
	return 0;
}

void __init persistent_region_init(void)
{
	struct persistent_refusal why = {};
	struct persistent_grant grant;

	if (!*reserved)
		return;
	/* The events of the kernel that crashed are in it, and this one's would displace them. */
	if (is_kdump_kernel())
		persistent_refuse(&why, -EBUSY, NULL, "a kdump kernel leaves it alone");
	else if (!(persistent_grant_find(&grant, reserved, &why) ?: check_pages(&grant, &why) ?:
		   request(&grant, &why) ?: map(&grant, &why)))
		return;

	persistent_region_exit();
	persistent_refuse(&persistent_region.why, -ENXIO, NULL, "reserved=%s: %s", reserved,
			  why.cause);
	pr_err("%s\n", persistent_region.why.cause);
	persistent_error_log(&persistent_region.why, NULL);
}

void persistent_region_exit(void)
{
	vunmap(persistent_region.base);
	persistent_region.base = NULL;
	persistent_region.size = 0;
	if (resource)
		release_mem_region(resource->start, resource_size(resource));
	resource = NULL;
}
