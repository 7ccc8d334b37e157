// SPDX-License-Identifier: GPL-2.0
/* Who made an event, and with which command. */
#include <fcntl.h>
#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/escape.h"
#include "status/creator.h"

/* As in the module, which adds "..." once the arguments and their NULs fill this. */
#define COMMAND_SIZE 256
#define CUT "..."

#define NEEDS_NO_QUOTES \
	"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-+=@%:,./"

struct user {
	u64 uid;
	char *name;
};

/* The module's uids are those of the initial namespace, which in another mean other users. */
static bool shares_uids(void)
{
	char *map = read_file(AT_FDCWD, "/proc/self/uid_map", NULL);
	const bool shares = !map || strstr(map, " 4294967295\n");

	free(map);
	return shares;
}

/* A static program cannot ask the name service, so it knows only local names. */
static char *look_up(u64 uid)
{
	FILE *users = shares_uids() ? fopen("/etc/passwd", "re") : NULL;
	const struct passwd *entry;
	char *name = NULL;

	if (!users)
		return NULL;
	/* cppcheck-suppress fgetpwentCalled */
	while (!name && (entry = fgetpwent(users)))
		if (entry->pw_uid == uid)
			name = xstrdup(entry->pw_name);
	fclose(users);
	return name;
}

const char *user_name(const struct instance *instance, u64 uid)
{
	/* A list may have thousands of events, from a few users. */
	static struct user *known;
	static size_t count;

	if (instance->saved)
		return uid == instance->creator_uid ? instance->saved_user : instance->saved_login_user;
	if (uid == NO_LOGINUID)
		return NULL;
	for (size_t i = 0; i < count; i++)
		if (known[i].uid == uid)
			return known[i].name;
	known = xreallocarray(known, count + 1, sizeof(*known));
	known[count] = (struct user){ uid, look_up(uid) };
	return known[count++].name;
}

/* What a terminal must not get goes between $' and ', where a shell undoes our escapes. */
static void add_word(struct buf *out, const char *word)
{
	struct buf escaped = {};
	size_t backslashes = 0;
	bool is_printable;

	if (out->length)
		buf_char(out, ' ');
	if (*word && !word[strspn(word, NEEDS_NO_QUOTES)]) {
		buf_str(out, word);
		return;
	}
	text_string(&escaped, word);
	for (const char *c = word; *c; c++)
		backslashes += *c == '\\';
	is_printable = escaped.length == strlen(word) + backslashes;
	buf_str(out, is_printable ? "'" : "$'");
	for (const char *c = is_printable ? word : buf_string(&escaped); *c; c++) {
		if (*c == '\'')
			buf_str(out, is_printable ? "'\\''" : "\\'");
		else
			buf_char(out, *c);
	}
	buf_char(out, '\'');
	buf_free(&escaped);
}

static char *next_argument(char **rest)
{
	return *rest ? instance_unescape(strsep(rest, " ")) : NULL;
}

/* Undoes what persist-ctl does to the words of the commands that it does not pass on as they are. */
static void add_own_command(struct buf *out, char **rest)
{
	const char *command = next_argument(rest), *word;

	add_word(out, "persist-ctl");
	add_word(out, command);
	if (!strcmp(command, "apply")) {
		/* dry-run, update and replace, each empty if it was not given. */
		for (int i = 0; i < 3 && (word = next_argument(rest)); i++) {
			char *option = xasprintf("--%s", word);

			if (*word)
				add_word(out, option);
			free(option);
		}
	} else if (!strcmp(command, "record") && *rest) {
		add_word(out, next_argument(rest));
		add_word(out, "--");
	}
}

static bool drop_cut(char *text)
{
	char *plain = xstrdup(text);
	size_t length = strlen(instance_unescape(plain));

	free(plain);
	/* The last NUL is not shown. */
	if (length < COMMAND_SIZE - 1 + strlen(CUT))
		return false;
	text[strlen(text) - strlen(CUT)] = '\0';
	return true;
}

char *creator_command(const struct instance *instance)
{
	char *text, *rest, *word;
	struct buf out = {};
	bool is_cut;

	if (!instance->creator_command || !*instance->creator_command)
		return NULL;
	text = xstrdup(instance->creator_command);
	rest = text;
	is_cut = drop_cut(text);
	word = next_argument(&rest);
	if (rest && !strcmp(basename(word), "persist-io"))
		add_own_command(&out, &rest);
	else
		add_word(&out, word);
	while ((word = next_argument(&rest)))
		add_word(&out, word);
	buf_str(&out, is_cut ? CUT : "");
	free(text);
	text = xstrdup(buf_string(&out));
	buf_free(&out);
	return text;
}

static void add_user(struct buf *out, const struct instance *instance, u64 uid)
{
	if (user_name(instance, uid))
		text_string(out, user_name(instance, uid));
	else
		buf_printf(out, "uid %llu", uid);
}

void creator_describe(struct buf *out, const struct instance *instance)
{
	const u64 login = instance->creator_loginuid;

	if (login != NO_LOGINUID && login != instance->creator_uid) {
		add_user(out, instance, login);
		buf_str(out, ", as ");
	}
	add_user(out, instance, instance->creator_uid);
	buf_str(out, ", in ");
	text_string(out, instance->creator_comm);
	buf_printf(out, "[%llu]", instance->creator_pid);
	/* A script and its helper have one name. */
	if (strcmp(instance->creator_parent, instance->creator_comm)) {
		buf_str(out, ", child of ");
		text_string(out, instance->creator_parent);
	}
}
