// SPDX-License-Identifier: GPL-2.0
/* Chooses a record's decoder, and has those for memory errors and firmware's reports. */
#include <fnmatch.h>
#include <stdint.h>

#include "ras/error.h"

/* The kernel's HW_EVENT_ERR_*; the third is "deferred". */
static const enum severity edac_severities[] = {
	SEVERITY_CORRECTED, SEVERITY_UNCORRECTED, SEVERITY_UNCORRECTED, SEVERITY_FATAL,
	SEVERITY_INFO,
};

/* Two numberings go by the name "sev": CPER_SEV_* and GHES_SEV_*. */
static const enum severity cper_severities[] = {
	SEVERITY_UNCORRECTED, SEVERITY_FATAL, SEVERITY_CORRECTED, SEVERITY_INFO,
};

static const enum severity ghes_severities[] = {
	SEVERITY_INFO, SEVERITY_CORRECTED, SEVERITY_UNCORRECTED, SEVERITY_FATAL,
};

static void look_up_severity(struct ras_error *error, const char *field,
			     const enum severity *severities, size_t count)
{
	u64 value;

	if (ras_has_number(error, field, &value) && value < count)
		error->severity = severities[value];
}

/* A layer is -1 if the driver cannot tell, or the controller lacks it. */
static void add_location(struct ras_error *error, struct buf *out)
{
	static const char *const layers[] = { "top_layer", "middle_layer", "lower_layer" };

	buf_printf(out, "mc%llu", ras_number(error, "mc_index"));
	for (size_t i = 0; i < ARRAY_SIZE(layers); i++) {
		u64 layer;

		if (ras_has_number(error, layers[i], &layer) && layer <= INT8_MAX)
			buf_printf(out, ":%llu", layer);
		else
			buf_str(out, ":?");
	}
}

static bool decode_mc(struct ras_error *error)
{
	struct buf location = {}, detail = {};

	if (!ras_has_number(error, "error_count", &error->count))
		return false;
	look_up_severity(error, "error_type", edac_severities, ARRAY_SIZE(edac_severities));
	error->class = "memory";
	error->is_memory = true;
	ras_has_string(error, "msg", &error->description);
	add_location(error, &location);
	if (!ras_has_string(error, "label", &error->dimm))
		buf_str(&error->dimm, buf_string(&location));

	ras_add_number(error, "count", error->count);
	ras_add_text(error, "location", buf_string(&location));
	/* Drivers give zero for what they do not know. */
	if (ras_number(error, "address"))
		ras_add_address(error, ras_number(error, "address"));
	if (ras_number(error, "syndrome"))
		ras_add_hex(error, "syndrome", ras_number(error, "syndrome"));
	if (ras_has_string(error, "driver_detail", &detail))
		ras_add_text(error, "detail", buf_string(&detail));
	buf_free(&location);
	buf_free(&detail);
	return true;
}

static bool decode_extlog(struct ras_error *error)
{
	u64 address;

	look_up_severity(error, "sev", cper_severities, ARRAY_SIZE(cper_severities));
	error->class = "memory";
	error->is_memory = true;
	ras_has_string(error, "fru_text", &error->dimm);
	if (ras_has_number(error, "pa", &address) && address != UINT64_MAX)
		ras_add_address(error, address);
	ras_add_fields(error);
	return true;
}

static bool decode_memory_failure(struct ras_error *error)
{
	error->severity = SEVERITY_UNCORRECTED;
	error->class = "memory failure";
	ras_add_fields(error);
	return true;
}

static bool decode_non_standard(struct ras_error *error)
{
	look_up_severity(error, "sev", ghes_severities, ARRAY_SIZE(ghes_severities));
	error->class = "vendor-specific";
	ras_has_string(error, "fru_text", &error->device);
	ras_add_fields(error);
	return true;
}

/* Older kernels give neither the severity nor the CPU. */
static bool decode_arm(struct ras_error *error)
{
	u64 cpu;

	look_up_severity(error, "sev", ghes_severities, ARRAY_SIZE(ghes_severities));
	error->class = "processor";
	if (ras_has_number(error, "cpu", &cpu) && cpu <= INT32_MAX)
		error->cpu = cpu;
	ras_add_fields(error);
	return true;
}

void ras_decode(struct ras_error *error, const struct tracepoint *tracepoint,
		const struct sample *sample, bool json)
{
	static const struct {
		const char *source;
		bool (*decode)(struct ras_error *error);
	} decoders[] = {
		{ "mce:mce_record", ras_decode_mce },
		{ "ras:aer_event", ras_decode_aer },
		{ "ras:mc_event", decode_mc },
		{ "ras:extlog_mem_event", decode_extlog },
		{ "ras:memory_failure_event", decode_memory_failure },
		{ "memory_failure:memory_failure_event", decode_memory_failure },
		{ "ras:non_standard_event", decode_non_standard },
		{ "ras:arm_event", decode_arm },
		{ "cxl:*", ras_decode_cxl },
	};

	*error = (struct ras_error){
		.tracepoint = tracepoint,
		.sample = sample,
		.json = json,
		.members.out = &error->facts,
		.severity = SEVERITY_UNKNOWN,
		.class = "unknown",
		.count = 1,
		.physical = RAS_NO_ADDRESS,
		.cpu = -1,
		.bank = -1,
	};
	if (!sample->raw) {
		buf_str(&error->description, "recorded without its fields");
		return;
	}
	for (size_t i = 0; i < ARRAY_SIZE(decoders); i++)
		if (!fnmatch(decoders[i].source, tracepoint->name, 0) && decoders[i].decode(error))
			return;
	ras_add_fields(error);
}
