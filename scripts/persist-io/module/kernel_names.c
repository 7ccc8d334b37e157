// SPDX-License-Identifier: GPL-2.0
/*
 * Names for the kernel's addresses in a live event's samples.
 *
 * Outside the kernel's image, an address has had many tenants, and kallsyms tells only of the
 * present one. So that gives its name only if it is known to have come before the sample, and has
 * been seen there after it. Nothing tells when a trampoline or a page of kprobes came.
 */
#include <fcntl.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "module/device.h"
#include "module/kernel_names.h"
#include "module/kernel_text.h"
#include "recording/timebase.h"

/* NTP steers CLOCK_BOOTTIME against other clocks by less than one part in this many. */
#define DRIFT_DIVISOR 1000

struct tenant {
	struct text text;
	u64 first_seen;		/* on CLOCK_BOOTTIME */
	u32 first_listing;	/* the first reading of kallsyms that came after that */
	bool has_symbols;
	struct ksym_table symbols;	/* never freed, as frames point into them */
};

/* In order of address, as of the last look. */
static struct tenant *tenants;
static size_t nr_tenants;
static bool is_stale = true;

/* The latest reading of kallsyms, and how many there have been. */
static const struct ksym_table *listing;
static u32 nr_listings;

void kernel_names_expire(void)
{
	is_stale = true;
}

static int compare_address(const void *key, const void *element)
{
	const struct text *text = &((const struct tenant *)element)->text;
	const u64 address = *(const u64 *)key;

	return (address >= text->end) - (address < text->start);
}

static struct tenant *tenant_at(u64 address)
{
	if (!nr_tenants)
		return NULL;
	return bsearch(&address, tenants, nr_tenants, sizeof(*tenants), compare_address);
}

static bool is_same(const struct text *a, const struct text *b)
{
	return a->start == b->start && a->serial == b->serial && !strcmp(a->module, b->module);
}

static void look(const struct recording *event)
{
	struct persistent_info info;
	struct buf texts = {};
	struct tenant *found;
	size_t count;

	kernel_text_list(&texts, event);
	recording_read_info(event, &info);
	count = texts.length / sizeof(struct text);
	found = xcalloc(count + 1, sizeof(*found));
	for (size_t i = 0; i < count; i++) {
		const struct text *text = (const struct text *)texts.data + i;
		const struct tenant *old = tenant_at(text->start);

		if (old && is_same(&old->text, text)) {
			found[i] = *old;
			if (text->end < old->text.end)
				found[i].text.end = text->end;
		} else {
			found[i].text = *text;
			found[i].first_seen = info.now_boot;
			found[i].first_listing = nr_listings + 1;
		}
	}
	buf_free(&texts);
	free(tenants);
	tenants = found;
	nr_tenants = count;
	is_stale = false;
}

/* It holds for the tenants that a look finds both before it and after. */
static void take_listing(const struct ksyms *ksyms)
{
	listing = &ksyms->modules;
	nr_listings++;
	is_stale = true;
}

static void list_again(void)
{
	static struct ksyms ksyms;
	static char *text;

	free(text);
	free(ksyms.modules.symbols);
	ksyms = (struct ksyms){};
	text = read_file(AT_FDCWD, "/proc/kallsyms", NULL);
	ksyms_parse(&ksyms, text);
	free(ksyms.core.symbols);
	take_listing(&ksyms);
}

static u64 page_end(u64 address)
{
	return (address | (getpagesize() - 1)) + 1;
}

static void copy_symbols(struct tenant *tenant)
{
	const struct ksym *symbol = listing->symbols, *end = symbol + listing->count;
	struct text *text = &tenant->text;
	char *module = xstrdup(text->module);
	u64 sure_end = text->start;

	for (symbol += ksym_table_rank(listing, text->start - 1); symbol < end; symbol++) {
		const bool is_own = ksym_is_code(symbol) && !strcmp(symbol->module, module);

		if (symbol->address >= text->end ||
		    (text->is_roomy && !is_own && tenant->symbols.count && symbol->address >= sure_end))
			break;
		if (!is_own)
			continue;
		ksym_table_add(&tenant->symbols,
			       &(struct ksym){ symbol->address, xstrdup(symbol->name), module });
		sure_end = page_end(symbol->address);
	}
	if (text->is_roomy && sure_end < text->end)
		text->end = sure_end;
	tenant->has_symbols = true;
}

/* The earliest that the sample can have been taken, on CLOCK_BOOTTIME. */
static u64 earliest_time(const struct sample *sample)
{
	const struct recording *event = sample->source->event;
	const struct persistent_info *info = &event->info;
	const u64 time = sample->time - event->time_shift;
	struct timebase base;
	u64 age;

	if (!sample->time)
		return info->created;
	if (info->clockid == CLOCK_BOOTTIME)
		return time;
	if (time > info->now)
		return info->now_boot + (time - info->now) / DRIFT_DIVISOR * (DRIFT_DIVISOR - 1);

	timebase_init(&base, event);
	age = info->now - time;
	age += age / DRIFT_DIVISOR + (time < base.sure_from ? timebase_slept(&base) : 0);
	return age < info->now_boot ? info->now_boot - age : 0;
}

/* sysfs numbers its folders in the order of their making. */
static bool is_older_than(const struct text *module, const struct recording *event)
{
	static struct stat folder;
	static u64 created;

	if (created != event->info.created) {
		char *path = xasprintf(INSTANCES "/%s", event->info.name);

		if (stat(path, &folder))
			folder.st_ino = 0;
		created = event->info.created;
		free(path);
	}
	return module->serial < folder.st_ino;
}

static bool came_before(const struct tenant *tenant, const struct sample *sample)
{
	const u64 time = earliest_time(sample);
	static bool told;

	if (tenant->text.since != PERSISTENT_UNKNOWN)
		return tenant->text.since <= time;
	if (tenant->first_seen <= time || is_older_than(&tenant->text, sample->source->event))
		return true;
	if (!told)
		note("modules that came after the event have no names, as the loaded perf_persistent is too old to tell when they came");
	told = true;
	return false;
}

/* Loads the machine's table. Returns false if that has no addresses for this user. */
static bool has_addresses(const struct source *source)
{
	struct machine *machine = source->machine;

	if (!machine->has_ksyms) {
		look(source->event);
		machine_ksym(machine, 0);
		take_listing(&machine->ksyms);
	}
	return machine->ksyms.core.count;
}

static struct tenant *tenant_for(const struct sample *sample, u64 address)
{
	struct tenant *tenant;

	for (;; list_again()) {
		if (is_stale)
			look(sample->source->event);
		tenant = tenant_at(address);
		if (!tenant || !came_before(tenant, sample))
			return NULL;
		if (tenant->first_listing <= nr_listings)
			break;
	}
	if (!tenant->has_symbols)
		copy_symbols(tenant);
	return address < tenant->text.end ? tenant : NULL;
}

const struct ksym *kernel_names_find(const struct sample *sample, u64 address)
{
	const struct ksym *symbol;
	const struct tenant *tenant;
	size_t rank;

	if (!has_addresses(sample->source))
		return NULL;
	symbol = ksyms_find_core(&sample->source->machine->ksyms, address);
	if (symbol)
		return symbol;
	tenant = tenant_for(sample, address);
	rank = tenant ? ksym_table_rank(&tenant->symbols, address) : 0;
	return rank ? &tenant->symbols.symbols[rank - 1] : NULL;
}

bool kernel_names_place(const struct sample *sample, u64 address, struct kernel_place *place)
{
	const struct tenant *tenant = has_addresses(sample->source) ? tenant_for(sample, address) : NULL;
	size_t rank;

	if (!tenant)
		return false;
	rank = ksym_table_rank(&tenant->symbols, address);
	*place = (struct kernel_place){ tenant->text.start, tenant->text.end, tenant->text.end };
	if (rank < tenant->symbols.count)
		place->symbol_end = tenant->symbols.symbols[rank].address;
	return true;
}
