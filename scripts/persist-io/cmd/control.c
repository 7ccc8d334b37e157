// SPDX-License-Identifier: GPL-2.0
/* Requests that are a line of text: a definition, or a write to sysfs. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/buf.h"
#include "cmd/commands.h"
#include "module/request.h"

/* sysfs takes a page at a time; the module runs the line once it is whole. Returns an errno. */
static int write_line(int fd, char *const *words, int count)
{
	struct buf line = {};
	int error = 0;

	for (int i = 0; i < count; i++) {
		buf_str(&line, words[i]);
		buf_char(&line, i + 1 < count ? ' ' : '\n');
	}
	for (size_t done = 0; done < line.length && !error;) {
		ssize_t wrote = write(fd, line.data + done, line.length - done);

		if (wrote > 0)
			done += wrote;
		else
			error = wrote ? errno : EIO;
	}
	buf_free(&line);
	return error;
}

int command_create(const struct arguments *arguments)
{
	int control = control_open();
	int error = write_line(control, arguments->words, arguments->count);

	if (error)
		control_refuse(control, error);
	control_detach(control);
	return EXIT_SUCCESS;
}

/* Makes the event, stopped, and lets it go again. */
int command_try(const struct arguments *arguments)
{
	char **words = xcalloc(arguments->count + 1, sizeof(*words));
	int control = control_open();
	int error;

	memcpy(words, arguments->words, arguments->count * sizeof(*words));
	words[arguments->count] = xstrdup("disabled");
	error = write_line(control, words, arguments->count + 1);
	if (error)
		control_refuse(control, error);
	close(control);
	free(words[arguments->count]);
	free(words);
	return EXIT_SUCCESS;
}

/* The lock stays with the caller, who has the same file open. */
int command_lock(const struct arguments *arguments)
{
	(void)arguments;
	if (flock(STDIN_FILENO, LOCK_EX))
		die("cannot take the lock: %m");
	return EXIT_SUCCESS;
}

int command_write(const struct arguments *arguments)
{
	int fd = open(arguments->words[0], O_WRONLY | O_CLOEXEC);
	int error;

	if (fd < 0)
		refuse(errno, "", "%m");
	error = write_line(fd, arguments->words + 1, arguments->count - 1);
	close(fd);
	if (error)
		refuse(error, "", "%s", strerror(error));
	return EXIT_SUCCESS;
}
