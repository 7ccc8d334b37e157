/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_PRINT_TEMPLATE_H
#define PERSIST_IO_PRINT_TEMPLATE_H

#include "decode/tracepoint.h"

/* A quick way to the text of a tracepoint's fields. */
struct template;

/* NULL if its print format has none. @tracepoint must outlive it. */
struct template *template_new(const struct tracepoint *tracepoint);
void template_free(struct template *template);

/* Adds what tracepoint_text() would. */
void template_text(struct buf *out, struct template *template, const struct sample *sample);

#endif
