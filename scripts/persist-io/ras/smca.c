// SPDX-License-Identifier: GPL-2.0
/*
 * Scalable MCA, which AMD has had since Zen, and Hygon too. A bank's number tells nothing there,
 * and every unit borrows its error code from the caches or the bus. The IPID names the unit.
 */
#include <stdio.h>

#include "ras/smca.h"

#define UMC		0x096
#define DRAM_ECC	0

#define CORE		"processor"
#define MEMORY		"memory controller"
#define FABRIC		"fabric"
#define IO		"I/O"
#define COPROCESSOR	"coprocessor"

/* All that Linux 7.3 knows. Where AMD has published only an abbreviation, that is the name. */
static const struct unit {
	u16 hardware_id;
	u16 type;
	const char *class;	/* NULL to go by the error code */
	const char *name;
} units[] = {
	{ 0x0b0, 0x00, NULL, "load-store" },
	{ 0x0b0, 0x10, NULL, "load-store" },
	{ 0x0b0, 0x01, NULL, "instruction fetch" },
	{ 0x0b0, 0x02, NULL, "L2 cache" },
	{ 0x0b0, 0x07, NULL, "L3 cache" },
	{ 0x02e, 0x04, NULL, "memory-attached cache" },
	{ 0x0b0, 0x03, CORE, "decode" },
	{ 0x0b0, 0x05, CORE, "execution" },
	{ 0x0b0, 0x06, CORE, "floating point" },

	{ UMC, 0x00, MEMORY, "UMC" },
	{ UMC, 0x01, MEMORY, "UMC v2" },
	{ 0x1e0, 0x00, MEMORY, "eDDR5 CMN" },

	{ 0x02e, 0x00, FABRIC, "coherent station" },
	{ 0x02e, 0x02, FABRIC, "coherent station" },
	{ 0x02e, 0x01, FABRIC, "power and interrupts" },
	{ 0x050, 0x00, FABRIC, "xGMI PCS" },
	{ 0x259, 0x00, FABRIC, "xGMI PHY" },
	{ 0x241, 0x00, FABRIC, "GMI PCS" },
	{ 0x269, 0x00, FABRIC, "GMI PHY" },
	{ 0x267, 0x00, FABRIC, "WAFL PHY" },
	{ 0x170, 0x00, FABRIC, "USR data plane" },
	{ 0x180, 0x00, FABRIC, "USR control plane" },
	{ 0x05c, 0x00, FABRIC, "die-to-die interconnect" },

	{ 0x046, 0x00, "PCIe", "PCIe" },
	{ 0x046, 0x01, "PCIe", "PCIe" },
	{ 0x1e1, 0x00, "PCIe", "PCIe link" },
	{ 0x018, 0x00, IO, "NBIO" },
	{ 0x06c, 0x00, IO, "NBIF" },
	{ 0x080, 0x00, IO, "system hub" },
	{ 0x0a8, 0x00, IO, "SATA" },
	{ 0x0aa, 0x00, IO, "USB" },

	{ 0x005, 0x00, COPROCESSOR, "parameter block" },
	{ 0x0ff, 0x00, COPROCESSOR, "PSP" },
	{ 0x0ff, 0x01, COPROCESSOR, "PSP" },
	{ 0x0ff, 0x02, COPROCESSOR, "MPART" },
	{ 0x001, 0x00, COPROCESSOR, "SMU" },
	{ 0x001, 0x01, COPROCESSOR, "SMU" },
	{ 0x001, 0x02, COPROCESSOR, "MP5" },
	{ 0x001, 0x03, COPROCESSOR, "MPDMA" },
	{ 0x0fd, 0x00, COPROCESSOR, "MPASP" },
	{ 0x0fd, 0x01, COPROCESSOR, "MPASP" },
	{ 0x0be, 0x00, COPROCESSOR, "MPDACC" },
	{ 0x0f9, 0x00, COPROCESSOR, "MPM" },
	{ 0x012, 0x00, COPROCESSOR, "MPRAS" },
	{ 0x157, 0x00, COPROCESSOR, "DACC front end" },
	{ 0x164, 0x00, COPROCESSOR, "DACC back end" },
};

static const struct unit *find_unit(u16 hardware_id, u16 type)
{
	for (size_t i = 0; i < ARRAY_SIZE(units); i++)
		if (units[i].hardware_id == hardware_id && units[i].type == type)
			return &units[i];
	return NULL;
}

/* Models 0x90 to 0x9f of family 0x19. Their controllers of HBM have the type of those of DDR. */
static bool is_mi300(u32 signature)
{
	return cpuid_family(signature) == 0x19 && (signature >> 16 & 0xf) == 9;
}

static void decode_umc(struct ras_error *error, u64 ipid, u32 code, bool has_syndrome)
{
	/* Those of HBM share only these codes, and number their channels in other ways. */
	static const char *const shared[] = {
		"DRAM ECC error", "poisoned data", "data port parity error",
		[4] = "address or command parity error",
	};
	static const char *const ddr[] = {
		[3] = "peripheral bus error",
		[5] = "write CRC error", "ECC error in the command queue", "ECC error in the AES unit",
	};
	const bool is_ddr = !(ipid >> 48) && !is_mi300(ras_number(error, "cpuid"));

	if (code < ARRAY_SIZE(shared) && shared[code])
		ras_describe(error, shared[code]);
	else if (is_ddr && code < ARRAY_SIZE(ddr))
		ras_describe(error, ddr[code]);
	error->is_memory = code == DRAM_ECC;
	if (is_ddr)
		ras_add_number(error, "channel", (u32)ipid >> 20);
	if (is_ddr && code == DRAM_ECC && has_syndrome)
		ras_add_number(error, "chip_select", ras_number(error, "synd") & 3);
}

enum smca_kind smca_decode(struct ras_error *error, u64 status, bool has_syndrome)
{
	const u64 ipid = ras_number(error, "ipid");
	const u16 hardware_id = ipid >> 32 & 0xfff, type = ipid >> 48;
	const struct unit *unit = find_unit(hardware_id, type);
	const u32 code = status >> 16 & 0x3f;
	char numbers[32];

	if (!hardware_id)
		return SMCA_NONE;
	snprintf(numbers, sizeof(numbers), "0x%x type %u", hardware_id, type);
	ras_add_text(error, "unit", unit ? unit->name : numbers);
	ras_add_number(error, "extended_code", code);
	if (!unit)
		return SMCA_OTHER;
	if (!unit->class)
		return SMCA_CACHE;
	error->class = unit->class;
	if (hardware_id != UMC)
		return SMCA_OTHER;
	decode_umc(error, ipid, code, has_syndrome);
	return SMCA_MEMORY;
}
