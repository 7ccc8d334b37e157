// SPDX-License-Identifier: GPL-2.0
/*
 * persistent:mark, a user's note among the records. All events share its format.
 */
#include "source/format.h"
#include "source/mark.h"
#include "source/source.h"

struct persistent_mark_record {
	struct trace_entry entry;
	u32 text_loc;
	char text[];
};

static const struct persistent_field text_field = {
	.name = "text",
	.type = "__data_loc char[]",
	.offset = offsetof(struct persistent_mark_record, text_loc),
	.size = sizeof(u32),
};

static struct persistent_own_format format;

void persistent_mark_describe(struct persistent_source *source)
{
	persistent_format_describe(&format, source);
}

unsigned int persistent_source_fill_mark(const struct persistent_source *source, void *record,
					 const char *text, size_t length)
{
	struct persistent_mark_record *mark = record;

	mark->text_loc = persistent_data_loc(sizeof(*mark), length + 1);
	memcpy(mark->text, text, length);
	mark->text[length] = '\0';
	return persistent_format_seal(source->attr.config, mark, sizeof(*mark) + length + 1);
}

int __init persistent_mark_init(void)
{
	int err = persistent_format_init(&format, "persistent", "mark", &text_field, 1,
					 "\"%s\", __get_str(text)");

	if (err)
		persistent_format_destroy(&format);
	return err;
}

void persistent_mark_exit(void)
{
	persistent_format_destroy(&format);
}
