// SPDX-License-Identifier: GPL-2.0
/* The config's folders, files and lines. docs/user/config.md is the manual. */
#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "create/config.h"
#include "create/family.h"
#include "definition/names.h"
#include "definition/words.h"
#include "module/request.h"

/* Where a name was first defined. */
struct claim {
	char *name;
	char *place;
};

struct config {
	struct apply *apply;
	struct claim *claims;
	size_t nr_claims;
	bool locked;

	/* The line at hand. */
	const char *text;
	const char *place;
	struct definition def;
};

static void complain(struct config *config, const char *place, const char *text)
{
	note("%s: %s", place, text);
	config->apply->failed = true;
}

static void parse(void *context)
{
	struct config *config = context;

	definition_parse(&config->def, config->text, AS_CONFIG);
}

static void claim_name(void *context)
{
	struct config *config = context;
	const char *name = config->def.name;

	if (!is_name(name))
		refuse(EINVAL, name, "a name is " NAME_RULE);
	if (is_companion(name))
		refuse(EINVAL, name,
		       "names that end in " COMPANION_MARK " and a number are kept for late sources");
	for (size_t i = 0; i < config->nr_claims; i++)
		if (!strcmp(config->claims[i].name, name))
			refuse(EEXIST, name, "the name is already defined at %s",
			       config->claims[i].place);
	config->claims = xreallocarray(config->claims, config->nr_claims + 1, sizeof(struct claim));
	config->claims[config->nr_claims++] =
		(struct claim){ xstrdup(name), xstrdup(config->place) };
}

static void apply_line(struct config *config)
{
	struct refusal why;
	const bool parsed = attempt(parse, config, &why);
	const char *name = config->def.name;
	char *text;

	if (!name)
		return;
	/* A line with a mistake in it still takes its name. */
	if (!attempt(claim_name, config, &why) || !parsed) {
		text = refusal_text(*why.word ? why.word : name, why.cause, NULL);
		complain(config, config->place, text);
		free(text);
		text = xasprintf("%s: ", config->place);
		refusal_note_place(&why, text);
		free(text);
		return;
	}
	if (!config->locked) {
		module_load();
		control_lock();
		config->locked = true;
	}
	text = xasprintf("%s: ", config->place);
	reconcile(config->apply, &config->def, text);
	free(text);
}

static void complain_unreadable(struct config *config, const char *path)
{
	char *text = xasprintf("cannot read it: %s",
			       is_denied(errno) ? "permission denied" : strerror(errno));

	complain(config, path, errno == ENOENT || errno == ENOTDIR ? "no such file or folder" : text);
	free(text);
}

static void apply_input(struct config *config, FILE *file, const char *label)
{
	struct lines lines = { .file = file, .label = label };

	while ((config->text = lines_next(&lines))) {
		char *place = xasprintf("%s:%u", label, lines.number);

		config->place = place;
		apply_line(config);
		definition_free(&config->def);
		free(place);
	}
	if (ferror(file))
		complain_unreadable(config, label);
	config->apply->failed |= lines.hid_text;
	buf_free(&lines.text);
}

static void apply_file(struct config *config, const char *path)
{
	FILE *file = fopen(path, "re");

	if (!file) {
		complain_unreadable(config, path);
		return;
	}
	apply_input(config, file, path);
	fclose(file);
}

/* A FIFO would hang the boot. A link to /dev/null is the usual way to mask a file. */
static void apply_entry(struct config *config, const char *path)
{
	struct stat status;

	if (stat(path, &status)) {
		if (errno == ENOENT || errno == ELOOP)
			complain(config, path, "the link leads nowhere");
		else
			complain_unreadable(config, path);
	} else if (S_ISREG(status.st_mode)) {
		apply_file(config, path);
	} else if (!S_ISCHR(status.st_mode)) {
		complain(config, path, "not a regular file");
	}
}

static int is_config(const struct dirent *entry)
{
	return !fnmatch("*.conf", entry->d_name, FNM_PERIOD);
}

static void apply_folder(struct config *config, const char *folder)
{
	const char *slash = folder[strlen(folder) - 1] == '/' ? "" : "/";
	struct dirent **entries = NULL;
	const int count = scandir(folder, &entries, is_config, alphasort);

	if (count < 0)
		complain_unreadable(config, folder);
	for (int i = 0; i < count; i++) {
		char *path = xasprintf("%s%s%s", folder, slash, entries[i]->d_name);

		apply_entry(config, path);
		free(path);
		free(entries[i]);
	}
	free(entries);
}

void config_apply(struct apply *apply, char *const *paths, int count)
{
	struct config config = { .apply = apply };
	struct stat status;

	for (int i = 0; i < count; i++) {
		if (!strcmp(paths[i], "-"))
			apply_input(&config, stdin, "(standard input)");
		else if (!stat(paths[i], &status) && S_ISDIR(status.st_mode))
			apply_folder(&config, paths[i]);
		else
			apply_file(&config, paths[i]);
	}
	reconcile_finish(apply);
	for (size_t i = 0; i < config.nr_claims; i++) {
		free(config.claims[i].name);
		free(config.claims[i].place);
	}
	free(config.claims);
}
