/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_SAVED_BOOTS_H
#define PERSIST_IO_SAVED_BOOTS_H

#include "saved/file.h"

/* One boot of a machine, as far as its dumps tell. */
struct boot {
	struct machine machine;
	struct machine_facts facts;
	const char *id;
	u64 slept;
	char *strings;
	void *ksyms;		/* a tree, by address */
	char *ksym_text;
	struct saved_file *file;	/* answers for the symbols in its place, or NULL */
};

/* The texts of @told are copied to @texts. */
struct boot *boot_new(const struct file_boot *told, struct counts *texts);

/* Takes what a later file of the same boot tells. */
void boot_update(struct boot *boot, const struct file_boot *told);

/* Notes that an address had this name, which may be NULL, from @since until @until at most. */
void boot_add_ksym(struct boot *boot, u64 address, const struct ksym *symbol, u64 since, u64 until);
const struct ksym *boot_ksym(struct boot *boot, u64 address, u64 time);
void boot_free(struct boot *boot);

#endif
