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

static bool is_probe(const struct source *source)
{
	static const char *const kinds[] = { "kprobe:", "kretprobe:", "uprobe:", "uretprobe:" };

	return key_among(source->name, kinds, ARRAY_SIZE(kinds)) && !recording_is_adopted(source->event);
}

/* Does the module make its records from scratch, with no tracepoint of the kernel's? */
bool source_has_own_format(const struct source *source)
{
	return is_probe(source) || value_of(source->name, "persistent:");
}

/* The module makes up the name in a probe's format. Any other source may be a mere number. */
char *trace_format_source_name(const struct trace_format *format, const struct source *source)
{
	if (is_probe(source) || source->state & PERSISTENT_STATE_MARK)
		return xstrdup(source->name);
	return xasprintf("%s:%s", format->system, format->name);
}
