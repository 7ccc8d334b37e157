// SPDX-License-Identifier: GPL-2.0
/* mce:mce_record: what the x86 machine-check architecture defines, and nothing model-specific. */
#include "ras/error.h"

#define BIT(number) (1ULL << (number))

#define STATUS_VAL	BIT(63)
#define STATUS_OVER	BIT(62)
#define STATUS_UC	BIT(61)
#define STATUS_EN	BIT(60)
#define STATUS_MISCV	BIT(59)
#define STATUS_ADDRV	BIT(58)
#define STATUS_PCC	BIT(57)
#define INTEL_S		BIT(56)
#define INTEL_AR	BIT(55)
#define AMD_TCC		BIT(55)
#define AMD_SYNDV	BIT(53)
#define AMD_DEFERRED	BIT(44)
#define AMD_POISON	BIT(43)
#define AMD_SCRUB	BIT(40)

#define MCG_RIPV	BIT(0)
#define MCG_EIPV	BIT(1)
#define MCG_MCIP	BIT(2)
#define MCG_CMCI_P	BIT(10)

/* In a compound code this only says that further corrected errors may go unreported. */
#define CODE_FILTERED	BIT(12)

/* The kernel's X86_VENDOR_*. */
#define VENDOR_AMD	2
#define VENDOR_HYGON	9

enum dialect { INTEL = 1, AMD = 2, BOTH = INTEL | AMD };

static const struct {
	u64 bit;
	enum dialect dialect;
	const char *name;
} flags[] = {
	{ STATUS_VAL, BOTH, "valid" },
	{ STATUS_OVER, BOTH, "overflow" },
	{ STATUS_UC, BOTH, "uncorrected" },
	{ STATUS_EN, BOTH, "enabled" },
	{ STATUS_MISCV, BOTH, "misc valid" },
	{ STATUS_ADDRV, BOTH, "address valid" },
	{ STATUS_PCC, BOTH, "processor context corrupt" },
	{ INTEL_S, INTEL, "signaled" },
	{ INTEL_AR, INTEL, "action required" },
	{ AMD_TCC, AMD, "task context corrupt" },
	{ AMD_SYNDV, AMD, "syndrome valid" },
	{ AMD_DEFERRED, AMD, "deferred" },
	{ AMD_POISON, AMD, "poison" },
	{ AMD_SCRUB, AMD, "scrub" },
};

static const char *simple_class(u16 code)
{
	static const char *const first[] = {
		"no error", "unclassified", "microcode ROM parity", "external",
		"functional redundancy check", "internal parity", "SMM code access violation",
	};

	if (code < ARRAY_SIZE(first))
		return first[code];
	if (code == 0x0400)
		return "internal timer";
	if (code == 0x0e0b)
		return "I/O";
	return (code & 0xfc00) == 0x0400 ? "internal unclassified" : NULL;
}

static const char *level_of(u16 code)
{
	static const char *const names[] = { "level 0", "level 1", "level 2", "generic level" };

	return names[code & 3];
}

static const char *transaction_of(u16 code)
{
	static const char *const names[] = { "instruction", "data", "generic", "reserved" };

	return names[code >> 2 & 3];
}

static const char *request_of(u16 code)
{
	static const char *const names[16] = {
		"generic request", "read", "write", "data read", "data write", "instruction fetch",
		"prefetch", "eviction", "snoop",
	};

	return names[code >> 4 & 15] ?: "reserved request";
}

static void describe_memory(struct buf *out, u16 code)
{
	static const char *const names[8] = {
		"generic request", "read", "write", "address or command", "scrubbing",
	};

	buf_str(out, names[code >> 4 & 7] ?: "reserved request");
	if ((code & 15) != 15)
		buf_printf(out, " on channel %d", code & 15);
}

static void describe_bus(struct buf *out, u16 code)
{
	static const char *const roles[] = { "as source", "as responder", "as observer", "any role" };
	static const char *const spaces[] = { "memory", "reserved space", "I/O", "other space" };

	buf_printf(out, "%s, %s, %s, %s%s", request_of(code), spaces[code >> 2 & 3],
		   level_of(code), roles[code >> 9 & 3], code & BIT(8) ? ", timed out" : "");
}

static const char *compound_class(struct buf *out, u16 code)
{
	if ((code & 0xfffc) == 0x000c) {
		buf_str(out, level_of(code));
		return "cache";
	}
	if ((code & 0xfff0) == 0x0010) {
		buf_printf(out, "%s, %s", level_of(code), transaction_of(code));
		return "TLB";
	}
	if ((code & 0xfd80) == 0x0080) {
		describe_memory(out, code);
		return code & BIT(9) ? "extended memory" : "memory controller";
	}
	if ((code & 0xff00) == 0x0100) {
		buf_printf(out, "%s, %s, %s", level_of(code), transaction_of(code),
			   request_of(code));
		return "cache";
	}
	if ((code & 0xf800) == 0x0800) {
		describe_bus(out, code);
		return "bus";
	}
	buf_printf(out, "code 0x%04x", code);
	return "unknown";
}

static enum severity severity_of(u64 status, u64 global, enum dialect dialect)
{
	/* An exception that left no instruction pointer cannot be returned from. */
	bool is_stranded = (global & (MCG_MCIP | MCG_RIPV | MCG_EIPV)) == MCG_MCIP;

	if (status & STATUS_UC)
		return status & STATUS_PCC || is_stranded ? SEVERITY_FATAL : SEVERITY_UNCORRECTED;
	return dialect == AMD && status & AMD_DEFERRED ? SEVERITY_UNCORRECTED : SEVERITY_CORRECTED;
}

static void add_flags(struct ras_error *error, u64 status, enum dialect dialect)
{
	const char *names[ARRAY_SIZE(flags)];
	size_t count = 0;

	for (size_t i = 0; i < ARRAY_SIZE(flags); i++)
		if (status & flags[i].bit && dialect & flags[i].dialect)
			names[count++] = flags[i].name;
	ras_add_list(error, "flags", names, count);
}

bool ras_decode_mce(struct ras_error *error)
{
	u64 vendor = ras_number(error, "cpuvendor"), global = ras_number(error, "mcgstatus");
	enum dialect dialect = vendor == VENDOR_AMD || vendor == VENDOR_HYGON ? AMD : INTEL;
	u64 status, cpu, bank, corrected;

	if (!ras_has_number(error, "status", &status) || !ras_has_number(error, "cpu", &cpu) ||
	    !ras_has_number(error, "bank", &bank))
		return false;
	error->cpu = cpu;
	error->bank = bank;
	error->severity = severity_of(status, global, dialect);
	error->class = simple_class(status) ?:
		       compound_class(&error->description, status & ~CODE_FILTERED);

	if (status & STATUS_ADDRV)
		ras_add_hex(error, "address", ras_number(error, "addr"));
	ras_add_hex(error, "status", status);
	add_flags(error, status, dialect);
	if (status & STATUS_MISCV)
		ras_add_hex(error, "misc", ras_number(error, "misc"));
	if (dialect == AMD && status & AMD_SYNDV)
		ras_add_hex(error, "syndrome", ras_number(error, "synd"));
	if (dialect == AMD && ras_number(error, "ipid"))
		ras_add_hex(error, "ipid", ras_number(error, "ipid"));
	if (global & (MCG_RIPV | MCG_EIPV))
		ras_add_hex(error, "instruction", ras_number(error, "ip"));
	corrected = status >> 38 & 0x7fff;
	if (dialect == INTEL && ras_number(error, "mcgcap") & MCG_CMCI_P && corrected)
		ras_add_number(error, "corrected_count", corrected);
	ras_add_number(error, "socket", ras_number(error, "socketid"));
	return true;
}
