/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_DECODE_PRINT_FORMAT_H
#define PERSIST_IO_DECODE_PRINT_FORMAT_H

#include "base/buf.h"

struct tep_event;

/*
 * Adds a print format with which libtraceevent prints what the kernel would with @print.
 * Fails unless every part of @print is known to come out right. @format has the fields.
 */
bool print_format_restate(struct buf *out, const char *print, const struct tep_event *format);

#endif
