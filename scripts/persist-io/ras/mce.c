// SPDX-License-Identifier: GPL-2.0
/* mce:mce_record: what the x86 machine-check architecture defines, and AMD's additions to it. */
#include <stdint.h>

#include "ras/error.h"
#include "ras/smca.h"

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
#define AMD_PADDRV	BIT(54)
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

/* The kernel makes up a machine check in this bank for a memory error that firmware reports. */
#define FIRMWARE_BANK	255

/* Bank 4 of AMD's CPUs before Zen, whose status has a syndrome where other banks have flags. */
#define NORTHBRIDGE_BANK 4
#define FAMILY_K8	0x0f
#define FAMILY_ZEN	0x17

/* Above these bits, Zen has the address's precision. The kernel leaves it in firmware's records. */
#define SMCA_ADDRESS	(BIT(56) - 1)

enum dialect { INTEL = 1, AMD = 2, NORTHBRIDGE = 4, ALL = INTEL | AMD | NORTHBRIDGE };

static const struct {
	u64 bit;
	enum dialect dialect;
	const char *name;
} flags[] = {
	{ STATUS_VAL, ALL, "valid" },
	{ STATUS_OVER, ALL, "overflow" },
	{ STATUS_UC, ALL, "uncorrected" },
	{ STATUS_EN, ALL, "enabled" },
	{ STATUS_MISCV, ALL, "misc valid" },
	{ STATUS_ADDRV, ALL, "address valid" },
	{ STATUS_PCC, ALL, "processor context corrupt" },
	{ INTEL_S, INTEL, "signaled" },
	{ INTEL_AR, INTEL, "action required" },
	{ AMD_TCC, AMD, "task context corrupt" },
	{ AMD_PADDRV, AMD, "physical address valid" },
	{ AMD_SYNDV, AMD, "syndrome valid" },
	{ AMD_DEFERRED, AMD | NORTHBRIDGE, "deferred" },
	{ AMD_POISON, AMD, "poison" },
	{ AMD_SCRUB, AMD | NORTHBRIDGE, "scrub" },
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

static bool is_memory_code(u16 code)
{
	return (code & 0xfd80) == 0x0080;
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
	if (is_memory_code(code)) {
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
	if (dialect != INTEL && status & AMD_DEFERRED)
		return status & STATUS_PCC ? SEVERITY_FATAL : SEVERITY_UNCORRECTED;
	return SEVERITY_CORRECTED;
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

static enum dialect dialect_of(const struct ras_error *error)
{
	const u64 vendor = ras_number(error, "cpuvendor");
	const u32 family = cpuid_family(ras_number(error, "cpuid"));

	if (vendor != VENDOR_AMD && vendor != VENDOR_HYGON)
		return INTEL;
	if (error->bank == NORTHBRIDGE_BANK && family >= FAMILY_K8 && family < FAMILY_ZEN &&
	    !ras_number(error, "ipid"))
		return NORTHBRIDGE;
	return AMD;
}

/* Its code is that of a bus error in memory space. The extended code is 0 on K8, and 8 later. */
static bool is_northbridge_ecc(u64 status)
{
	const int extended = status >> 16 & 0x1f;

	return (status & 0xf80c) == 0x0800 && (extended == 0 || extended == 8);
}

static void classify_by_code(struct ras_error *error, u64 status, enum dialect dialect)
{
	const u16 code = status & ~CODE_FILTERED;

	if (dialect == NORTHBRIDGE && is_northbridge_ecc(status)) {
		error->class = "memory controller";
		error->is_memory = true;
		ras_describe(error, "DRAM ECC error");
		return;
	}
	error->class = simple_class(status) ?: compound_class(&error->description, code);
	error->is_memory = is_memory_code(code);
}

/*
 * A unit of scalable MCA gives an address in its own terms, such as a cache's set and way. The
 * exceptions are those that the kernel makes before it takes a page away.
 */
static void add_address(struct ras_error *error, u64 status, enum smca_kind kind)
{
	const u64 address = ras_number(error, "addr");

	if (kind == SMCA_NONE)
		ras_add_address(error, address);
	else if (status & AMD_PADDRV || (status & AMD_POISON && kind != SMCA_MEMORY))
		ras_add_address(error, address & SMCA_ADDRESS);
	else
		ras_add_hex(error, kind == SMCA_MEMORY ? "normalized_address" : "unit_address",
			    address & SMCA_ADDRESS);
}

/* Only the severity and the address are firmware's. The CPU is the one that took the report. */
static void decode_firmware(struct ras_error *error, u64 status)
{
	error->severity = severity_of(status, 0, INTEL);
	error->class = "memory";
	error->is_memory = true;
	ras_describe(error, "reported by firmware");
	if (status & STATUS_ADDRV)
		ras_add_address(error, ras_number(error, "addr"));
}

bool ras_decode_mce(struct ras_error *error)
{
	const u64 global = ras_number(error, "mcgstatus"), socket = ras_number(error, "socketid");
	u64 status, cpu, bank, corrected;
	enum smca_kind kind = SMCA_NONE;
	enum dialect dialect;

	if (!ras_has_number(error, "status", &status) || !ras_has_number(error, "cpu", &cpu) ||
	    !ras_has_number(error, "bank", &bank))
		return false;
	if (bank == FIRMWARE_BANK) {
		decode_firmware(error, status);
		return true;
	}
	/* The CPU and the socket are -1 if firmware has named an APIC that this boot lacks. */
	if (cpu <= INT32_MAX)
		error->cpu = cpu;
	error->bank = bank;
	dialect = dialect_of(error);
	error->severity = severity_of(status, global, dialect);
	if (dialect == AMD)
		kind = smca_decode(error, status, status & AMD_SYNDV);
	if (kind == SMCA_NONE || kind == SMCA_CACHE)
		classify_by_code(error, status, dialect);

	if (status & STATUS_ADDRV)
		add_address(error, status, kind);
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
	if (socket <= INT32_MAX)
		ras_add_number(error, "socket", socket);
	return true;
}
