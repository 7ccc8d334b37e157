// SPDX-License-Identifier: GPL-2.0
/* The text that describes a tracepoint's records. */
#include <stdlib.h>

#include "recording/format.h"

bool trace_format_load(struct trace_format *format, const struct source *source)
{
	*format = (struct trace_format){};
	return source->event->ops->format(source->event, source, format);
}

void trace_format_free(struct trace_format *format)
{
	free(format->system);
	free(format->name);
	free(format->text);
	*format = (struct trace_format){};
}
