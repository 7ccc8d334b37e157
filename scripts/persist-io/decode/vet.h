/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_DECODE_VET_H
#define PERSIST_IO_DECODE_VET_H

#include "base/util.h"

/* No conversion is padded to more than this. */
#define MAX_WIDTH 999

/* Whether all of a format before its print format is as the kernel would write it. */
bool vet_fields(const char *text);

/* Whether what lies between a conversion's % and its letter is such as printf() takes. */
bool vet_conversion(const char *from, const char *letter);

/*
 * A copy of a record, valid until the next call. It has zeros after it for as far as any
 * vetted field, or any offset and length in one, can lead.
 */
void *vet_record(const void *raw, size_t size);

#endif
