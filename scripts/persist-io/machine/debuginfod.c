// SPDX-License-Identifier: GPL-2.0
/* Files from debuginfod servers. Their client library cannot be linked statically. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "machine/debuginfod.h"

#define CLIENT "debuginfod-find"

static bool is_allowed;

void debuginfod_allow(void)
{
	const char *urls = getenv("DEBUGINFOD_URLS");

	if (!urls || !urls[strspn(urls, " ")])
		die("--debuginfod needs the servers' addresses in DEBUGINFOD_URLS");
	is_allowed = true;
}

/* Its messages would be one for each file that no server has, so they are dropped. */
static pid_t start_client(const char *kind, const char *hex, int output)
{
	const char *const words[] = { CLIENT, kind, hex, NULL };
	posix_spawn_file_actions_t actions;
	pid_t child;

	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
	posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
	errno = posix_spawnp(&child, CLIENT, &actions, NULL, (char *const *)words, environ);
	if (errno)
		die("--debuginfod needs " CLIENT ", from the package debuginfod: %m");
	posix_spawn_file_actions_destroy(&actions);
	return child;
}

char *debuginfod_find(const char *kind, const struct build_id *id)
{
	char path[PATH_MAX];
	struct buf hex = {};
	size_t length = 0;
	int ends[2];
	ssize_t got;
	pid_t child;

	if (!is_allowed || !id->size)
		return NULL;
	if (pipe2(ends, O_CLOEXEC))
		die("cannot make a pipe: %m");
	buf_hex_bytes(&hex, id->bytes, id->size);
	child = start_client(kind, buf_string(&hex), ends[1]);
	buf_free(&hex);
	close(ends[1]);
	while ((got = read(ends[0], path + length, sizeof(path) - length)) > 0)
		length += got;
	close(ends[0]);
	waitpid(child, NULL, 0);

	/* It prints the place in its cache, and only on success. */
	if (!length || path[length - 1] != '\n')
		return NULL;
	path[length - 1] = '\0';
	return xstrdup(path);
}
