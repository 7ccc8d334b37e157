/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_RAS_ERROR_H
#define PERSIST_IO_RAS_ERROR_H

#include "decode/tracepoint.h"

enum severity {
	SEVERITY_CORRECTED,
	SEVERITY_UNCORRECTED,
	SEVERITY_FATAL,
	SEVERITY_INFO,		/* the reporter says that it is no error */
	SEVERITY_UNKNOWN,	/* the record does not say */
	NR_SEVERITIES
};

const char *severity_name(enum severity severity);

#define RAS_NO_ADDRESS (~0ULL)

/* One record, decoded. */
struct ras_error {
	const struct tracepoint *tracepoint;
	const struct sample *sample;
	bool json;

	enum severity severity;
	const char *class;
	struct buf description;
	u64 count;		/* of the errors that the record stands for */
	u64 lost;		/* that the device says it had no room for, or PERSISTENT_UNKNOWN */
	bool is_memory;		/* of a kind that the kernel may report through several sources */
	u64 physical;		/* the address, or RAS_NO_ADDRESS */
	const char *repeats;	/* the source that has reported it already, or NULL */
	u64 repeated;		/* how much of @count that report had */
	int cpu;		/* these two are -1 if the record names none */
	int bank;
	struct buf dimm;	/* these two are not escaped, and may be empty */
	struct buf device;
	struct buf facts;	/* the rest, as text with a comma before each, or as members */
	struct json members;	/* writes to @facts, with @json */
};

void ras_decode(struct ras_error *error, const struct tracepoint *tracepoint,
		const struct sample *sample, bool json);
void ras_error_free(struct ras_error *error);

/* The rest is for the decoders. Kernels differ in their fields, so these go by name. */
bool ras_has_number(const struct ras_error *error, const char *field, u64 *value);
bool ras_has_string(const struct ras_error *error, const char *field, struct buf *out);

/* Zero if there is no such field. Numbers are not sign-extended. */
u64 ras_number(const struct ras_error *error, const char *field);

/* @key is the fact's JSON key and, with blanks for underscores, its name in text. */
void ras_add_number(struct ras_error *error, const char *key, u64 value);
void ras_add_signed(struct ras_error *error, const char *key, s64 value);
void ras_add_hex(struct ras_error *error, const char *key, u64 value);
void ras_add_text(struct ras_error *error, const char *key, const char *text);
void ras_add_list(struct ras_error *error, const char *key, const char *const *words,
		  size_t count);

/* One that is known to be physical. */
void ras_add_address(struct ras_error *error, u64 address);

/* The fields as 'show' prints them. JSON has them in "fields" anyway. */
void ras_add_fields(struct ras_error *error);

/* These add to the description, with commas between. @names may have holes. */
void ras_describe(struct ras_error *error, const char *words);
void ras_describe_bits(struct ras_error *error, u32 bits, const char *const *names, size_t count);
void ras_describe_code(struct ras_error *error, const char *what, u64 code,
		       const char *const *names, size_t count);

/* Each returns false, having done nothing, if the record lacks a field that it needs. */
bool ras_decode_mce(struct ras_error *error);
bool ras_decode_aer(struct ras_error *error);
bool ras_decode_cxl(struct ras_error *error);

#endif
