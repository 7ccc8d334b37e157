// SPDX-License-Identifier: GPL-2.0
/*
 * The names of the kernel's functions. The next boot may have another kernel, and
 * has other addresses even if it does not.
 *
 * Those that are there at the start come from kallsyms, and a module that is loaded
 * later is read as it comes. What does not fit is left out, and has no name.
 */
#include <linux/file.h>
#include <linux/kallsyms.h>
#include <linux/module.h>
#include <linux/mutex.h>
#include <linux/slab.h>

#include "book/book.h"
#include "crash/label.h"
#include "crash/symbols.h"
#include "lib/kfile.h"
#include "lib/modules.h"

/* A part is an entry. They are small, so that few bytes are left over on a sheet. */
#define PART_SIZE	904
#define MAX_NAME	255
/* An address, a count and a terminator. */
#define SYMBOL_EXTRA	12
/* Beyond the limit, for the news that code has gone. */
#define SPARE_SHEETS	4
#define MAX_STRINGS	SZ_128K

/* They have the kernel's build id. */
static char notes[SZ_1K] __ro_after_init;
static size_t notes_size __ro_after_init;

/* Guards all below. It is held while kallsyms is read, which holds up modules for as long. */
static DEFINE_MUTEX(symbols_lock);
static struct persistent_book book;
static unsigned int limit;

/**
 * struct table - the one that is being written
 * @head: of its present part
 * @is_open: it has been begun
 * @is_cut: a part has found no room
 * @length: how many of @bytes are in use
 * @bytes: the rest of that part
 * @address: of its last symbol
 * @name: likewise
 */
static struct table {
	struct persistent_symbols head;
	bool is_open;
	bool is_cut;
	size_t length;
	u8 bytes[PART_SIZE];
	u64 address;
	char name[MAX_NAME + 1];
} table;

static void end_part(void)
{
	if (!table.is_cut)
		table.is_cut = !persistent_book_add(&book,
						    PERSISTENT_CONTENT(PERSISTENT_ENTRY_SYMBOLS,
								       &table.head, table.bytes,
								       table.length));
	table.head.part++;
	table.length = 0;
	table.address = 0;
	table.name[0] = '\0';
}

static void end_table(void)
{
	table.head.flags = PERSISTENT_SYMBOLS_LAST;
	if (table.is_open && table.length)
		end_part();
	table.is_open = false;
}

static void begin_table(const char *module, u64 since, u64 end)
{
	u32 number = table.head.table + 1;

	end_table();
	memset(&table, 0, sizeof(table));
	table.head = (struct persistent_symbols) { .since = since, .end = end, .table = number };
	strscpy(table.head.module, module, sizeof(table.head.module));
	table.is_open = true;
}

static void add_symbol(u64 address, const char *name)
{
	size_t length = strnlen(name, MAX_NAME), shared = 0;
	s64 step;
	u64 rest;

	/* The padding before a function, and the assembler's own marks. */
	if (str_has_prefix(name, "__pfx_") || *name == '$' || str_has_prefix(name, ".L") || !*name)
		return;
	if (table.length + length + SYMBOL_EXTRA > PART_SIZE)
		end_part();

	step = address - table.address;
	for (rest = (u64)step << 1 ^ step >> 63; rest >= 0x80; rest >>= 7)
		table.bytes[table.length++] = rest | 0x80;
	table.bytes[table.length++] = rest;
	while (shared < length && table.name[shared] == name[shared])
		shared++;
	table.bytes[table.length++] = shared;
	memcpy(table.name, name, length);
	table.name[length] = '\0';
	memcpy(table.bytes + table.length, table.name + shared, length - shared + 1);
	table.length += length - shared + 1;
	table.address = address;
}

static void begin_listed_module(const char *name)
{
	struct persistent_module known = {};

	strscpy(known.name, name, sizeof(known.name));
	if (persistent_modules_query(&known, true))
		known.since = ktime_get_boottime_ns();
	begin_table(name, known.since, 0);
}

/* "ADDRESS TYPE NAME", and a tab and "[MODULE]" if it is in one. */
static void add_listed(char *line)
{
	char *hex = strsep(&line, " "), *type = strsep(&line, " "), *name = strsep(&line, "\t");
	char *module = line ? strsep(&line, "]") + 1 : "";
	u64 address;

	if (!name || !strchr("tTwW", *type) || kstrtou64(hex, 16, &address) || !address)
		return;
	/* Nothing tells of the end of these. */
	if (!strcmp(module, "bpf") || str_has_prefix(module, "__builtin__"))
		return;
	if (strcmp(module, table.head.module))
		begin_listed_module(module);
	add_symbol(address, name);
}

static int add_kallsyms(void)
{
	struct file *file = persistent_kfile_open("proc", "kallsyms");
	char *text, *rest, *end;
	size_t kept = 0;
	ssize_t got;

	if (IS_ERR(file))
		return PTR_ERR(file);
	text = kmalloc(PAGE_SIZE, GFP_KERNEL);
	begin_table("", 0, 0);
	do {
		got = text ? persistent_kfile_read(file, text + kept, PAGE_SIZE - 1 - kept) :
			     -ENOMEM;
		if (got <= 0)
			break;
		text[kept + got] = '\0';
		for (rest = text; (end = strchr(rest, '\n')); rest = end + 1) {
			*end = '\0';
			add_listed(rest);
		}
		kept = strlen(rest);
		memmove(text, rest, kept);
		cond_resched();
	} while (!table.is_cut);
	/* The last of a module's that were read would pass for those after it. */
	table.is_cut |= got < 0;
	end_table();
	kfree(text);
	fput(file);
	return min_t(ssize_t, got, 0);
}

static int add_strings(void)
{
	size_t length;
	char *text = persistent_kfile_take(persistent_kfile_open("tracefs", "printk_formats"),
					   MAX_STRINGS, &length);

	if (IS_ERR(text))
		return PTR_ERR(text);
	persistent_book_add_text(&book, PERSISTENT_TEXT_STRINGS, 0, text, length);
	kvfree(text);
	return 0;
}

#ifdef HAVE_MODULE_SYMBOLS

/* Until the module is live, its table has the init functions too. */
static void add_module(const struct module *module, bool init)
{
	const struct mod_kallsyms *symbols = rcu_dereference_protected(module->kallsyms, true);
	unsigned int i;
	u64 start;
	u32 size;

	start = module_text(module, init, &size);
	begin_table(module->name, ktime_get_boottime_ns(), start + size);
	for (i = 0; i < symbols->num_symtab && !table.is_cut; i++) {
		const struct elf64_sym *symbol = &symbols->symtab[i];

		if (symbol->st_value - start < size)
			add_symbol(symbol->st_value, symbols->strtab + symbol->st_name);
	}
	end_table();
}

static void add_gone(const struct module *module, bool init)
{
	struct persistent_gone gone = { .time = ktime_get_boottime_ns() };
	u32 size;

	gone.start = module_text(module, init, &size);
	gone.end = gone.start + size;
	book.limit = limit + SPARE_SHEETS;
	if (size && !persistent_book_add(&book, PERSISTENT_CONTENT(PERSISTENT_ENTRY_GONE, &gone)))
		persistent_label_end_names();
	book.limit = limit;
}

static int on_module(struct notifier_block *block, unsigned long state, void *module)
{
	mutex_lock(&symbols_lock);
	if (state == MODULE_STATE_COMING) {
		add_module(module, false);
		add_module(module, true);
	} else {
		add_gone(module, true);
	}
	if (state == MODULE_STATE_GOING)
		add_gone(module, false);
	mutex_unlock(&symbols_lock);
	return NOTIFY_DONE;
}

#else

static int on_module(struct notifier_block *block, unsigned long state, void *module)
{
	return NOTIFY_DONE;
}

#endif

static struct notifier_block notifier = { .notifier_call = on_module };

/* The caller serializes this and the next. It fails only for want of memory. */
int persistent_symbols_start(bool survives, size_t size)
{
	int strings, symbols;

	persistent_book_init(&book, 0, survives);
	limit = PFN_DOWN(size) - SPARE_SHEETS;
	book.limit = limit;
	/* First, so that no module is missed. One may be listed twice. */
	register_module_notifier(&notifier);

	mutex_lock(&symbols_lock);
	persistent_book_add_text(&book, PERSISTENT_TEXT_NOTES, 0, notes, notes_size);
	strings = add_strings();
	symbols = add_kallsyms();
	mutex_unlock(&symbols_lock);

	if (strings != -ENOMEM && symbols != -ENOMEM)
		return 0;
	persistent_symbols_stop();
	return -ENOMEM;
}

void persistent_symbols_stop(void)
{
	if (!book.serial)
		return;
	unregister_module_notifier(&notifier);
	persistent_book_free(&book);
}

/* The notes are in sysfs, which cannot be read from within a write to it. */
void __init persistent_symbols_init(void)
{
	char *text = persistent_kfile_take(persistent_kfile_open("sysfs", "kernel/notes"),
					   sizeof(notes), &notes_size);

	if (IS_ERR(text))
		return;
	memcpy(notes, text, notes_size);
	kvfree(text);
}
