// SPDX-License-Identifier: GPL-2.0
/* Tells code with frame pointers from code without, by the rules that a debugger unwinds it by. */
#include <dwarf.h>
#include <elfutils/libdw.h>
#include <stdlib.h>

#include "symbols/sections.h"
#include "symbols/unwinding.h"

/* How many places of a file are looked at, to judge the whole. */
#define PROBES 251
#define MAX_RULES (256 << 20)

/* DWARF's numbers for registers. */
#define X86_BP 6
#define X86_SP 7
#define ARM_FP 29
#define ARM_SP 31

enum rule {
	RULE_UNKNOWN,		/* or the outermost function, which has no caller */
	RULE_BARE,		/* nothing is on the stack yet, as in a leaf that is built either way */
	RULE_POINTER,
	RULE_NO_POINTER,
};

struct unwinding {
	Dwarf_CFI *cfi;
	bool is_arm;
	GElf_Shdr text;
	bool is_judged;
	bool is_without;
};

struct unwinding *unwinding_open(Elf *elf)
{
	struct unwinding unwinding = {};
	GElf_Shdr rules;
	GElf_Ehdr file;

	if (!gelf_getehdr(elf, &file) || (file.e_machine != EM_X86_64 && file.e_machine != EM_AARCH64) ||
	    !section_find(elf, ".text", &unwinding.text) ||
	    !section_find(elf, ".eh_frame", &rules) || rules.sh_size > MAX_RULES)
		return NULL;
	unwinding.is_arm = file.e_machine == EM_AARCH64;
	unwinding.cfi = dwarf_getcfi_elf(elf);
	return unwinding.cfi ? memcpy(xcalloc(1, sizeof(unwinding)), &unwinding, sizeof(unwinding)) :
			       NULL;
}

/* Where a register is saved, counted from the frame's address; or 0. */
static s64 saved_at(Dwarf_Frame *frame, int reg)
{
	Dwarf_Op room[3], *ops;
	size_t count;

	if (dwarf_frame_register(frame, reg, room, &ops, &count) || count != 2 ||
	    ops[0].atom != DW_OP_call_frame_cfa || ops[1].atom != DW_OP_plus_uconst)
		return 0;
	return ops[1].number;
}

static enum rule classify(const struct unwinding *unwinding, Dwarf_Frame *frame)
{
	const int link = dwarf_frame_info(frame, NULL, NULL, NULL);
	Dwarf_Op room[3], *ops;
	size_t count;

	if (link < 0 || dwarf_frame_register(frame, link, room, &ops, &count))
		return RULE_UNKNOWN;
	/* libdw's way to say "undefined". */
	if (!count && ops && !unwinding->is_arm)
		return RULE_UNKNOWN;
	if (dwarf_frame_cfa(frame, &ops, &count) || count != 1 || ops->atom != DW_OP_bregx)
		return RULE_UNKNOWN;
	if (ops->number == (unwinding->is_arm ? ARM_FP : X86_BP))
		return RULE_POINTER;
	if (ops->number != (unwinding->is_arm ? ARM_SP : X86_SP))
		return RULE_UNKNOWN;
	if (!unwinding->is_arm)
		return ops->number2 == sizeof(u64) ? RULE_BARE : RULE_NO_POINTER;

	/* On arm64 the rule stays with the stack pointer, so look for the pair that is chained. */
	if (!saved_at(frame, link))
		return RULE_BARE;
	return saved_at(frame, ARM_FP) + (s64)sizeof(u64) == saved_at(frame, link) ?
	       RULE_POINTER : RULE_NO_POINTER;
}

static enum rule rule_at(const struct unwinding *unwinding, u64 address)
{
	Dwarf_Frame *frame;
	enum rule rule;

	if (dwarf_cfi_addrframe(unwinding->cfi, address, &frame))
		return RULE_UNKNOWN;
	rule = classify(unwinding, frame);
	free(frame);
	return rule;
}

/* One place cannot tell: a leaf or a prologue looks the same however the file was built. */
static bool is_without(struct unwinding *unwinding)
{
	const GElf_Shdr *text = &unwinding->text;
	int balance = 0;

	if (unwinding->is_judged)
		return unwinding->is_without;
	for (u64 i = 0; i < PROBES; i++) {
		const enum rule rule = rule_at(unwinding, text->sh_addr + text->sh_size * i / PROBES);

		balance += (rule == RULE_NO_POINTER) - (rule == RULE_POINTER);
	}
	unwinding->is_judged = true;
	unwinding->is_without = balance > 0;
	return unwinding->is_without;
}

bool unwinding_lacks_pointer(struct unwinding *unwinding, u64 address)
{
	const enum rule rule = unwinding && is_without(unwinding) ? rule_at(unwinding, address) :
								    RULE_UNKNOWN;

	return rule == RULE_BARE || rule == RULE_NO_POINTER;
}

bool unwinding_has_pointer(struct unwinding *unwinding, u64 address)
{
	return unwinding && rule_at(unwinding, address) == RULE_POINTER;
}

void unwinding_close(struct unwinding *unwinding)
{
	if (unwinding)
		dwarf_cfi_end(unwinding->cfi);
	free(unwinding);
}
