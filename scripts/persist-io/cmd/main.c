// SPDX-License-Identifier: GPL-2.0
/*
 * persist-io does for persist-ctl what a shell cannot: ioctls and binary
 * records. Its command line is private to the two, and may change.
 */
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "cmd/commands.h"
#include "saved/container.h"

/* For a command whose words are the user's own, which it checks itself. */
#define AS_GIVEN "ARGUMENT...", 0, INT_MAX

static const struct command {
	const char *name;
	const char *synopsis;
	int min_words;
	int max_words;
	int (*run)(const struct arguments *arguments);
} commands[] = {
	{ "create", AS_GIVEN, command_create },
	{ "change", AS_GIVEN, command_change },
	{ "apply", "dry-run|'' update|'' replace|'' PATH...", 3, INT_MAX, command_apply },
	{ "save", "", 0, 0, command_save },
	{ "parse", "DEFINITION...", 1, INT_MAX, command_parse },
	{ "adopt", "NAME PID", 2, 2, command_adopt },
	{ "record", "NAME PERF-ARGUMENT...", 1, INT_MAX, command_record },
	{ "write", "ACTION FILE TEXT", 3, 3, command_write },
	{ "mark", "NAME TEXT", 2, 2, command_mark },
	{ "freeze", "NAME", 1, 1, command_freeze },
	{ "snapshot", "NAME", 1, 1, command_snapshot },
	{ "list", AS_GIVEN, command_list },
	{ "status", AS_GIVEN, command_status },
	{ "show", AS_GIVEN, command_show },
	{ "follow", AS_GIVEN, command_follow },
	{ "ras", AS_GIVEN, command_ras },
	{ "dump", AS_GIVEN, command_dump },
	{ "archive", AS_GIVEN, command_archive },
	{ "reserve", AS_GIVEN, command_reserve },
	{ "recover", AS_GIVEN, command_recover },
	{ "report", AS_GIVEN, command_report },
	{ "metrics", AS_GIVEN, command_metrics },
	{ "wait", AS_GIVEN, command_wait },
	{ "suggest", "WORD <CANDIDATES", 1, 1, command_suggest },
};

static int usage(void)
{
	fputs("persist-io is the helper of persist-ctl; run that instead.\n", stderr);
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		fprintf(stderr, "  persist-io %s %s\n", commands[i].name, commands[i].synopsis);
	return EXIT_USAGE;
}

static int run(const struct command *command, int argc, char *const *argv)
{
	const struct arguments arguments = { argc - 1, argv + 1 };

	if (arguments.count < command->min_words || arguments.count > command->max_words)
		return usage();
	return command->run(&arguments) ?: saved_has_complained();
}

/*
 * If stderr were closed, a dump's file could get its number, and our messages.
 * Writing to one of the stand-ins still fails.
 */
static void reserve_standard_descriptors(void)
{
	int fd;

	do {
		fd = open("/", O_PATH);
	} while (fd >= 0 && fd <= STDERR_FILENO);
	if (fd >= 0)
		close(fd);
}

int main(int argc, char **argv)
{
	reserve_standard_descriptors();

	/* As an event's creator or holder, show up as the command that the user ran. */
	prctl(PR_SET_NAME, "persist-ctl");

	/* Output that is cut short gets status 1, and leaves no temporary file. */
	signal(SIGPIPE, SIG_IGN);
	signal(SIGXFSZ, SIG_IGN);

	for (size_t i = 0; argc > 1 && i < ARRAY_SIZE(commands); i++)
		if (!strcmp(argv[1], commands[i].name))
			return run(&commands[i], argc - 1, argv + 1);
	return usage();
}
