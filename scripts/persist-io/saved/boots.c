// SPDX-License-Identifier: GPL-2.0
/* The machine that a dump was made on, from what the dump says of it. */
#include <search.h>
#include <stdlib.h>

#include "saved/bare_machine.h"
#include "saved/boots.h"

/* Code comes and goes at one address, but seldom. Beyond this, the latest has no name. */
#define MAX_VERSIONS 1024

struct version {
	u64 since;
	u64 until;
	struct ksym symbol;	/* with no name if there was none */
};

struct address {
	u64 address;
	struct buf versions;
};

static struct boot *boot_of(struct machine *machine)
{
	return (struct boot *)machine;
}

static const struct machine_facts *facts(struct machine *machine)
{
	return &boot_of(machine)->facts;
}

static const char *boot_id(struct machine *machine)
{
	return boot_of(machine)->id;
}

static u64 time_slept(struct machine *machine)
{
	return boot_of(machine)->slept;
}

static char *printk_formats(struct machine *machine, size_t *length)
{
	const char *strings = boot_of(machine)->strings;

	if (length)
		*length = strings ? strlen(strings) : 0;
	return strings ? xstrdup(strings) : NULL;
}

static void list_address(const void *node, VISIT visit, void *text)
{
	const struct address *entry = *(struct address *const *)node;
	const struct version *first = (const void *)entry->versions.data;

	if ((visit == postorder || visit == leaf) && first->symbol.name &&
	    !strpbrk(first->symbol.name, "\t\n"))
		buf_printf(text, "%016llx t %s\n", first->symbol.address, first->symbol.name);
}

/* For --where's .function, which finds only those that the records' fields have. */
static void load_ksyms(struct machine *machine, struct ksyms *ksyms)
{
	struct boot *boot = boot_of(machine);
	struct buf text = {};

	twalk_r(boot->ksyms, list_address, &text);
	buf_str(&text, "ffffffffffffff00 t end of the recorded symbols\n");
	boot->ksym_text = (char *)buf_string(&text);
	ksyms_parse(ksyms, boot->ksym_text);
}

static const char *copy(struct counts *texts, const char *text)
{
	return text ? counts_get(texts, 0, 0, text)->name : NULL;
}

struct boot *boot_new(const struct file_boot *told, struct counts *texts)
{
	struct boot *boot = xcalloc(1, sizeof(*boot));
	static struct machine_ops ops;

	ops = bare_machine_ops;
	ops.facts = facts;
	ops.boot_id = boot_id;
	ops.time_slept = time_slept;
	ops.printk_formats = printk_formats;
	ops.load_ksyms = load_ksyms;
	boot->machine.ops = &ops;
	boot->facts = told->facts;
	boot->facts.hostname = copy(texts, told->facts.hostname);
	boot->facts.release = copy(texts, told->facts.release);
	boot->facts.arch = copy(texts, told->facts.arch);
	boot->facts.cpu_description = copy(texts, told->facts.cpu_description);
	boot->facts.cpu_id = copy(texts, told->facts.cpu_id);
	boot->id = copy(texts, told->id);
	return boot;
}

void boot_update(struct boot *boot, const struct file_boot *told)
{
	boot->slept = told->slept;
	if (!told->strings)
		return;
	free(boot->strings);
	boot->strings = xstrdup(told->strings);
}

static int compare_addresses(const void *left, const void *right)
{
	const struct address *a = left, *b = right;

	return (a->address > b->address) - (a->address < b->address);
}

/* The names are those of one table of texts, so that equal ones are the same. */
void boot_add_ksym(struct boot *boot, u64 address, const struct ksym *symbol, u64 since, u64 until)
{
	const struct address key = { .address = address };
	struct address **found = tfind(&key, &boot->ksyms, compare_addresses);
	struct version *last;
	struct buf *versions;

	if (!found)
		found = tsearch(xcopy(&key, sizeof(key)), &boot->ksyms, compare_addresses);
	if (!found)
		die("out of memory");
	versions = &(*found)->versions;
	last = versions->length ? (struct version *)(versions->data + versions->length) - 1 : NULL;
	if (last && last->symbol.name == symbol->name && last->symbol.address == symbol->address)
		last->until = until > last->until ? until : last->until;
	else if (versions->length < MAX_VERSIONS * sizeof(*last))
		buf_add(versions, &(struct version){ since, until, *symbol }, sizeof(*last));
	else if (last->until >= since)
		last->until = since - 1;
}

const struct ksym *boot_ksym(struct boot *boot, u64 address, u64 time)
{
	const struct address key = { .address = address };
	struct address *const *found;
	const struct version *first, *version;

	if (boot->file)
		return boot->file->ops->ksym(boot->file, address);
	found = tfind(&key, &boot->ksyms, compare_addresses);
	if (!found)
		return NULL;
	first = (const void *)(*found)->versions.data;
	version = first + (*found)->versions.length / sizeof(*first) - 1;
	while (version > first && version->since > time)
		version--;
	return version->symbol.name && time >= version->since && time <= version->until ?
	       &version->symbol : NULL;
}

static void free_address(void *node)
{
	buf_free(&((struct address *)node)->versions);
	free(node);
}

void boot_free(struct boot *boot)
{
	tdestroy(boot->ksyms, free_address);
	free(boot->strings);
	free(boot->ksym_text);
	free(boot);
}
