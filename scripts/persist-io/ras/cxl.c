// SPDX-License-Identifier: GPL-2.0
/* cxl:*: errors of the CXL protocol, and what a memory device has in its logs and its poison list. */
#include <stdint.h>

#include "ras/error.h"

#define BIT(number) (1U << (number))

/* A device has a log for each of these. */
enum { LOG_INFORMATION, LOG_WARNING, LOG_FAILURE, LOG_FATAL, NR_LOGS };

#define MEDIA_UNCORRECTABLE	BIT(0)
#define MEDIA_THRESHOLD		BIT(1)
#define MEDIA_LIST_OVERFLOW	BIT(2)
#define ADDRESS_NOT_REPAIRABLE	BIT(1)

enum { POISON_LISTED, POISON_INJECTED, POISON_CLEARED };

#define POISON_LIST_OVERFLOW	BIT(1)

/* A field that means something only if its bit of validity_flags is set. */
struct optional {
	u32 valid;
	const char *field;
	const char *key;
	void (*add)(struct ras_error *error, const char *key, u64 value);
};

static void add_string(struct ras_error *error, const char *field, const char *key)
{
	struct buf text = {};

	if (ras_has_string(error, field, &text))
		ras_add_text(error, key, buf_string(&text));
	buf_free(&text);
}

static void add_optionals(struct ras_error *error, const struct optional *each, size_t count)
{
	const u64 valid = ras_number(error, "validity_flags");
	u64 value;

	for (size_t i = 0; i < count; i++)
		if (valid & each[i].valid && ras_has_number(error, each[i].field, &value))
			each[i].add(error, each[i].key, value);
}

/* The vendor's name for the part to replace. */
static void add_component(struct ras_error *error, u32 valid)
{
	struct buf text = {};
	size_t length;
	const u8 *id = fields_array(&error->tracepoint->fields, "comp_id", error->sample->raw,
				    error->sample->raw_size, &length);

	if (!id || !(ras_number(error, "validity_flags") & valid))
		return;
	for (size_t i = 0; i < length; i++)
		buf_printf(&text, "%02x", id[i]);
	ras_add_text(error, "component", buf_string(&text));
	buf_free(&text);
}

/* The host has an address only for memory that is part of a region. */
static void add_addresses(struct ras_error *error, const char *region)
{
	u64 address;

	if (ras_has_number(error, "hpa", &address) && address != UINT64_MAX)
		ras_add_address(error, address);
	ras_add_hex(error, "device_address", ras_number(error, "dpa"));
	add_string(error, region, "region");
}

/* The name memN can differ in the next boot, so the device goes by its PCI address. */
static void add_device(struct ras_error *error)
{
	u64 serial;

	if (ras_has_string(error, "device", &error->device))
		return;
	ras_has_string(error, "host", &error->device);
	add_string(error, "memdev", "memdev");
	if (ras_has_number(error, "serial", &serial) && serial)
		ras_add_hex(error, "serial", serial);
}

/* Takes the severity from the log that the device has put the record in. */
static void add_log(struct ras_error *error)
{
	static const char *const names[NR_LOGS] = { "informational", "warning", "failure", "fatal" };
	static const enum severity severities[NR_LOGS] = {
		SEVERITY_INFO, SEVERITY_CORRECTED, SEVERITY_UNCORRECTED, SEVERITY_FATAL,
	};
	u64 log;

	if (!ras_has_number(error, "log", &log) || log >= NR_LOGS)
		return;
	error->severity = severities[log];
	ras_add_text(error, "log", names[log]);
}

/* What every record in a log has. */
static void add_header(struct ras_error *error)
{
	static const char *const names[] = {
		[2] = "permanent", "needs maintenance", "performance degraded", "needs replacement",
	};
	const u64 flags = ras_number(error, "hdr_flags");
	const char *set[ARRAY_SIZE(names)];
	size_t count = 0;

	add_log(error);
	for (size_t bit = 0; bit < ARRAY_SIZE(names); bit++)
		if (flags >> bit & 1 && names[bit])
			set[count++] = names[bit];
	if (count)
		ras_add_list(error, "flags", set, count);
}

static void decode_correctable(struct ras_error *error)
{
	static const char *const names[] = {
		"cache data ECC error", "memory data ECC error", "CRC threshold hit",
		"retry threshold hit", "cache poison received", "memory poison received",
		"physical layer error",
	};

	error->severity = SEVERITY_CORRECTED;
	ras_describe_bits(error, ras_number(error, "status"), names, ARRAY_SIZE(names));
	ras_add_hex(error, "status", ras_number(error, "status"));
}

/* The record does not say whether the link has survived. */
static void decode_uncorrectable(struct ras_error *error)
{
	static const char *const names[] = {
		"cache data parity error", "cache address parity error",
		"cache byte enable parity error", "cache data ECC error",
		"memory data parity error", "memory address parity error",
		"memory byte enable parity error", "memory data ECC error",
		"reinitialization threshold hit", "unknown encoding received", "poison received",
		"receiver overflow",
		[14] = "internal error", "IDE transmit error", "IDE receive error",
	};

	error->severity = SEVERITY_UNCORRECTED;
	ras_describe_bits(error, ras_number(error, "status"), names, ARRAY_SIZE(names));
	ras_add_hex(error, "status", ras_number(error, "status"));
	ras_add_hex(error, "first_error", ras_number(error, "first_error"));
}

/* What the records for DRAM and for other media share. Their types are numbered differently. */
static void decode_media(struct ras_error *error, const char *const *types, size_t nr_types,
			 const char *count_field)
{
	static const char *const transactions[] = {
		[1] = "host read", "host write", "host media scan", "host poison injection",
		"internal scrub", "internal media management", "internal error check scrub",
		"media initialization",
	};
	const u64 descriptor = ras_number(error, "descriptor");
	const u64 transaction = ras_number(error, "transaction_type");

	add_header(error);
	/* A device may be set to put corrected errors in its log of failures, or others elsewhere. */
	if (error->severity != SEVERITY_FATAL)
		error->severity = descriptor & MEDIA_UNCORRECTABLE ? SEVERITY_UNCORRECTED :
								     SEVERITY_CORRECTED;
	ras_describe_code(error, "type", ras_number(error, "type"), types, nr_types);
	if (transaction)
		ras_describe_code(error, "transaction", transaction, transactions,
				  ARRAY_SIZE(transactions));
	if (descriptor & MEDIA_THRESHOLD)
		ras_describe(error, "threshold reached");
	if (descriptor & MEDIA_LIST_OVERFLOW)
		ras_describe(error, "poison list overflowed");
	if (ras_number(error, "dpa_flags") & ADDRESS_NOT_REPAIRABLE)
		ras_describe(error, "not repairable");
	add_addresses(error, "region_name");
	if (ras_number(error, count_field))
		ras_add_number(error, "corrected_count", ras_number(error, count_field));
}

static void decode_general_media(struct ras_error *error)
{
	static const char *const types[] = {
		"ECC error", "invalid address", "data path error", "TE state violation",
		"ECC error in a scrub", "error counter expired", "CKID violation",
	};
	static const struct optional place[] = {
		{ BIT(0), "channel", "channel", ras_add_number },
		{ BIT(1), "rank", "rank", ras_add_number },
		{ BIT(2), "device", "device_mask", ras_add_hex },
	};

	decode_media(error, types, ARRAY_SIZE(types), "cme_count");
	add_optionals(error, place, ARRAY_SIZE(place));
	add_component(error, BIT(3));
}

/* Records of errors and of sparing mark all but the subchannel alike. */
static void add_dram_place(struct ras_error *error, u32 subchannel)
{
	const struct optional place[] = {
		{ BIT(0), "channel", "channel", ras_add_number },
		{ subchannel, "sub_channel", "subchannel", ras_add_number },
		{ BIT(1), "rank", "rank", ras_add_number },
		{ BIT(2), "nibble_mask", "nibble_mask", ras_add_hex },
		{ BIT(3), "bank_group", "bank_group", ras_add_number },
		{ BIT(4), "bank", "dram_bank", ras_add_number },
		{ BIT(5), "row", "row", ras_add_number },
		{ BIT(6), "column", "column", ras_add_number },
	};

	add_optionals(error, place, ARRAY_SIZE(place));
}

static void decode_dram(struct ras_error *error)
{
	static const char *const types[] = {
		"ECC error", "ECC error in a scrub", "invalid address", "data path error",
		"TE state violation", "error counter expired", "CKID violation",
	};

	decode_media(error, types, ARRAY_SIZE(types), "cvme_count");
	add_dram_place(error, BIT(10));
	add_component(error, BIT(8));
}

static void decode_sparing(struct ras_error *error)
{
	add_header(error);
	ras_describe(error, ras_number(error, "flags") & BIT(0) ? "query of spare memory" :
								  "memory sparing");
	ras_add_number(error, "result", ras_number(error, "result"));
	ras_add_number(error, "spares", ras_number(error, "res_avail"));
	add_dram_place(error, BIT(9));
	add_component(error, BIT(7));
}

static void describe_alarms(struct ras_error *error, u8 alarms)
{
	static const char *const life[] = { [1] = "wear warning", "wear critical" };
	static const char *const heat[] = { [1] = "temperature warning", "temperature critical" };
	static const char *const counts[] = {
		[4] = "many corrected volatile errors", "many corrected persistent errors",
	};

	if (alarms & 3)
		ras_describe_code(error, "wear state", alarms & 3, life, ARRAY_SIZE(life));
	if (alarms >> 2 & 3)
		ras_describe_code(error, "temperature state", alarms >> 2 & 3, heat, ARRAY_SIZE(heat));
	ras_describe_bits(error, alarms & (BIT(4) | BIT(5)), counts, ARRAY_SIZE(counts));
}

static void decode_module(struct ras_error *error)
{
	static const char *const types[] = {
		"health changed", "media status changed", "wear changed", "temperature changed",
		"data path error", "label storage error", "sideband bus error", "media FRU error",
		"power management fault",
	};
	static const char *const health[] = {
		"needs maintenance", "performance degraded", "needs replacement", "capacity degraded",
	};
	static const char *const media[] = {
		[1] = "media not ready", "persistence lost", "all data lost",
		"will lose persistence without power", "will lose persistence at shutdown",
		"about to lose persistence", "will lose all data without power",
		"will lose all data at shutdown", "about to lose all data",
	};
	const u64 life = ras_number(error, "life_used"), heat = ras_number(error, "device_temp");

	add_header(error);
	ras_describe_code(error, "type", ras_number(error, "event_type"), types,
			  ARRAY_SIZE(types));
	ras_describe_bits(error, ras_number(error, "health_status"), health, ARRAY_SIZE(health));
	if (ras_number(error, "media_status"))
		ras_describe_code(error, "media status", ras_number(error, "media_status"),
				  media, ARRAY_SIZE(media));
	describe_alarms(error, ras_number(error, "add_status"));
	/* A device without the gauge gives 0xff, and 0x7fff or 0xffff. */
	if (life <= 100)
		ras_add_number(error, "percent_worn", life);
	if (heat != INT16_MAX && heat != UINT16_MAX)
		ras_add_signed(error, "celsius", (int16_t)heat);
	ras_add_number(error, "dirty_shutdowns", ras_number(error, "dirty_shutdown_cnt"));
	ras_add_number(error, "corrected_volatile", ras_number(error, "cor_vol_err_cnt"));
	ras_add_number(error, "corrected_persistent", ras_number(error, "cor_per_err_cnt"));
	add_component(error, BIT(0));
}

static void decode_poison(struct ras_error *error)
{
	static const char *const actions[] = { "listed", "injected", "cleared" };
	static const char *const origins[] = {
		"of unknown origin", "from outside", "from the device", "from an injection",
		[7] = "of the vendor's own kind",
	};
	const u64 action = ras_number(error, "trace_type");

	error->severity = action == POISON_CLEARED ? SEVERITY_INFO : SEVERITY_UNCORRECTED;
	ras_describe_code(error, "action", action, actions, ARRAY_SIZE(actions));
	/* For the other two, the kernel makes up the record. */
	if (action == POISON_LISTED)
		ras_describe_code(error, "origin", ras_number(error, "source"), origins,
				  ARRAY_SIZE(origins));
	if (ras_number(error, "flags") & POISON_LIST_OVERFLOW)
		ras_describe(error, "poison list overflowed");
	add_addresses(error, "region");
	ras_add_number(error, "length", ras_number(error, "dpa_length"));
}

/* It is no error itself, and anything may have been among the lost. */
static void decode_overflow(struct ras_error *error)
{
	const u64 count = ras_number(error, "count");

	add_log(error);
	if (error->severity != SEVERITY_INFO)
		error->severity = SEVERITY_UNKNOWN;
	error->count = 0;
	error->lost = count ?: PERSISTENT_UNKNOWN;
	ras_describe(error, "log overflowed");
	if (count)
		ras_add_number(error, "dropped", count);
}

static void decode_generic(struct ras_error *error)
{
	add_header(error);
	ras_describe(error, "a record that the kernel does not know");
	ras_add_fields(error);
}

bool ras_decode_cxl(struct ras_error *error)
{
	static const struct {
		const char *source;
		const char *needs;	/* a field */
		const char *class;
		void (*decode)(struct ras_error *error);
	} decoders[] = {
		{ "cxl:cxl_aer_correctable_error", "status", "CXL", decode_correctable },
		{ "cxl:cxl_port_aer_correctable_error", "status", "CXL", decode_correctable },
		{ "cxl:cxl_aer_uncorrectable_error", "first_error", "CXL", decode_uncorrectable },
		{ "cxl:cxl_port_aer_uncorrectable_error", "first_error", "CXL", decode_uncorrectable },
		{ "cxl:cxl_general_media", "descriptor", "CXL memory", decode_general_media },
		{ "cxl:cxl_dram", "descriptor", "CXL memory", decode_dram },
		{ "cxl:cxl_poison", "trace_type", "CXL poison", decode_poison },
		{ "cxl:cxl_memory_module", "add_status", "CXL device", decode_module },
		{ "cxl:cxl_memory_sparing", "res_avail", "CXL device", decode_sparing },
		{ "cxl:cxl_overflow", "count", "CXL device", decode_overflow },
		{ "cxl:cxl_generic_event", "log", "CXL device", decode_generic },
	};
	u64 value;

	for (size_t i = 0; i < ARRAY_SIZE(decoders); i++) {
		if (strcmp(error->tracepoint->name, decoders[i].source) ||
		    !ras_has_number(error, decoders[i].needs, &value))
			continue;
		error->class = decoders[i].class;
		add_device(error);
		decoders[i].decode(error);
		return true;
	}
	return false;
}
