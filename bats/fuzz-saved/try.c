// SPDX-License-Identifier: GPL-2.0
/* Runs one command of persist-io in a forked child, within limits, and judges what it says. */
#include <errno.h>
#include <fcntl.h>
#include <locale.h>
#include <sanitizer/asan_interface.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "fuzz-saved.h"

/* A seed is read in a hundredth of these. */
#define MAX_CPU_SECONDS 20
#define MAX_MEMORY (1UL << 30)
#define MAX_OUTPUT (512UL << 20)

/* For a reader that waits for something. */
#define MAX_SECONDS 600

#define MAX_WORDS 16

/* persist-io leaves its memory to the kernel when it ends. */
const char *__asan_default_options(void)
{
	return "detect_leaks=0:exitcode=99:max_allocation_size_mb=1024:quarantine_size_mb=4:handle_abort=1";
}

const char *__ubsan_default_options(void)
{
	return "print_stacktrace=1:exitcode=99";
}

static size_t memory_limit;

static void allocated(const void *where, size_t size)
{
	static size_t since;

	(void)where;
	since += size;
	if (since < MAX_MEMORY / 16)
		return;
	since = 0;
	if (__sanitizer_get_current_allocated_bytes() > memory_limit) {
		dprintf(STDERR_FILENO, "runaway memory\n");
		abort();
	}
}

static void freed(const void *where)
{
	(void)where;
}

static void __noreturn run_reader(char *command)
{
	const struct rlimit cpu = { MAX_CPU_SECONDS, MAX_CPU_SECONDS + 1 };
	const struct rlimit output = { MAX_OUTPUT, MAX_OUTPUT };
	char *words[MAX_WORDS] = { program_invocation_name };
	int count = 1;

	while ((words[count] = take_word(&command, " ")))
		count++;
	if (!freopen("/dev/null", "r", stdin) || !freopen("out", "w", stdout) ||
	    dup2(open("err", O_WRONLY | O_CREAT | O_TRUNC, 0600), STDERR_FILENO) < 0)
		abort();
	setlocale(LC_CTYPE, "C");
	setrlimit(RLIMIT_CPU, &cpu);
	setrlimit(RLIMIT_FSIZE, &output);
	alarm(MAX_SECONDS);
	memory_limit = __sanitizer_get_current_allocated_bytes() + MAX_MEMORY;
	__sanitizer_install_malloc_and_free_hooks(allocated, freed);
	count = __real_main(count, words);
	fflush(stdout);
	_exit(count);
}

int try_command(const char *command, enum output form)
{
	const char *fault = NULL;
	size_t err_length;
	int status;
	pid_t pid;

	fflush(stdout);
	pid = fork();
	if (!pid)
		run_reader(xstrdup(command));
	check(pid > 0 && waitpid(pid, &status, 0) == pid, "cannot fork: %m");

	free(said.out);
	free(said.err);
	said.out = slurp("out", &said.out_length);
	said.err = slurp("err", &err_length);
	if (!WIFEXITED(status))
		fault = strsignal(WTERMSIG(status));
	else if (WEXITSTATUS(status) > EXIT_USAGE)
		fault = "a sanitizer's report";
	else if (WEXITSTATUS(status) && !err_length)
		fault = "a failure with no message";
	else if (said.out_length >= MAX_OUTPUT)
		fault = "runaway output";
	fault = fault ?: judge_messages(said.err, err_length);
	fault = fault ?: judge_output(said.out, said.out_length, form);
	check(!fault, "%s, from 'persist-io %s'\n%.6000s", fault, command, said.err);
	return WEXITSTATUS(status);
}
