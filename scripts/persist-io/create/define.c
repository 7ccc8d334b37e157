// SPDX-License-Identifier: GPL-2.0
/* The first producer of events: a definition, written to the module. */
#include <errno.h>
#include <unistd.h>

#include "create/define.h"
#include "module/request.h"

/* Returns the descriptor that holds the event. */
static int submit(const struct definition *def, const char *name, bool stopped)
{
	const int control = control_open();
	struct buf line = {};
	int error;

	/* The settings come last, or a source that is a number would continue cpus=. */
	buf_str(&line, name);
	definition_print_sources(&line, def);
	definition_print_settings(&line, def);
	if (stopped)
		buf_printf(&line, " %s", keywords[KEY_DISABLED].word);
	error = write_line(control, buf_string(&line));
	buf_free(&line);
	if (error)
		control_refuse(control, error);
	return control;
}

void define_event(const struct definition *def, const char *name)
{
	control_detach(submit(def, name, def->given[KEY_DISABLED]));
}

void try_event(const struct definition *def, const char *name)
{
	close(submit(def, name, true));
}

/* A plain word that the module does not know is a mistake, perhaps in a setting. */
bool is_absence(const struct refusal *why, const struct definition *def)
{
	return ((why->error == ENOENT && strchr(why->word, ':')) || why->error == ENODEV ||
		why->error == EOPNOTSUPP) && definition_find_source(def, why->word);
}

static bool is_named(const struct mention *source, const void *name)
{
	return !strcmp(source->name, name);
}

void drop_source(struct definition *def, const char *name)
{
	definition_drop(def, is_named, name);
}
