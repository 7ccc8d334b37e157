// SPDX-License-Identifier: GPL-2.0
/* ras:aer_event: the status registers of PCI Express Advanced Error Reporting. */
#include "ras/error.h"

#define STATUS_BITS 32

static const char *const correctable[STATUS_BITS] = {
	[0] = "receiver error",
	[6] = "bad TLP",
	[7] = "bad DLLP",
	[8] = "replay number rollover",
	[12] = "replay timer timeout",
	[13] = "advisory non-fatal error",
	[14] = "corrected internal error",
	[15] = "header log overflow",
};

static const char *const uncorrectable[STATUS_BITS] = {
	[4] = "data link protocol error",
	[5] = "surprise down",
	[12] = "poisoned TLP",
	[13] = "flow control protocol error",
	[14] = "completion timeout",
	[15] = "completer abort",
	[16] = "unexpected completion",
	[17] = "receiver overflow",
	[18] = "malformed TLP",
	[19] = "ECRC error",
	[20] = "unsupported request",
	[21] = "ACS violation",
	[22] = "uncorrectable internal error",
	[23] = "multicast blocked TLP",
	[24] = "AtomicOp egress blocked",
	[25] = "TLP prefix blocked",
	[26] = "poisoned TLP egress blocked",
};

bool ras_decode_aer(struct ras_error *error)
{
	/* The kernel's AER_NONFATAL, AER_FATAL and AER_CORRECTABLE. */
	static const enum severity severities[] = {
		SEVERITY_UNCORRECTED, SEVERITY_FATAL, SEVERITY_CORRECTED,
	};
	const char *const *names;
	u64 status, severity;

	if (!ras_has_number(error, "status", &status) ||
	    !ras_has_number(error, "severity", &severity))
		return false;
	if (severity < ARRAY_SIZE(severities))
		error->severity = severities[severity];
	error->class = "PCIe";
	ras_has_string(error, "dev_name", &error->device);

	names = error->severity == SEVERITY_CORRECTED ? correctable : uncorrectable;
	ras_describe_bits(error, status, names, STATUS_BITS);
	ras_add_hex(error, "status", status);
	return true;
}
