// SPDX-License-Identifier: GPL-2.0
/* Has perf record set events up, takes them over, and kills it. */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "create/perf_rings.h"
#include "create/run_perf.h"
#include "create/takeover.h"
#include "module/request.h"

static pid_t perf_pid;

/* With any gentler signal, perf would disable its events. */
static void end_perf(void)
{
	if (perf_pid > 0) {
		kill(perf_pid, SIGKILL);
		waitpid(perf_pid, NULL, 0);
	}
	perf_pid = 0;
}

/*
 * Only perf can tell its options from a workload, and it parses nothing after
 * one. So --dry-run, which we take back at the very end, keeps a workload from
 * being run. Coming last, our other options also win over the user's.
 */
static void __noreturn exec_perf(char *const *words, int count, int commands, int acks)
{
	/* Not /dev/null, which --switch-output would rename. */
	int output = memfd_create("perf.data", 0);
	const char *const first[] = {
		"perf", "record", "--dry-run", "--no-buildid", "--no-buildid-cache",
		/* These need a thread of perf's, and would cost a ring on each CPU. */
		"--no-bpf-event",
	};
	const char *const last[] = {
		"--overwrite", "--no-dry-run",
		xasprintf("--output=/proc/self/fd/%d", output),
		xasprintf("--control=fd:%d,%d", dup(commands), dup(acks)),
		NULL,
	};
	char **argv = xcalloc(ARRAY_SIZE(first) + count + ARRAY_SIZE(last), sizeof(*argv));

	memcpy(argv, first, sizeof(first));
	memcpy(argv + ARRAY_SIZE(first), words, count * sizeof(*words));
	memcpy(argv + ARRAY_SIZE(first) + count, last, sizeof(last));

	/* All that perf prints here is a diagnostic. */
	if (output >= 0 && dup2(STDERR_FILENO, STDOUT_FILENO) >= 0)
		execvp(argv[0], argv);
	die("cannot run perf: %m");
}

/* Returns a descriptor that is readable once perf is ready, or has gone. */
static int start_perf(char *const *words, int count, const sigset_t *blocked)
{
	static const char ping[] = "ping\n";
	const pid_t parent = getpid();
	int commands[2], acks[2];

	/* perf answers from its main loop, by when the events are mapped and enabled. */
	if (pipe2(commands, O_CLOEXEC) || pipe2(acks, O_CLOEXEC) ||
	    write(commands[1], ping, strlen(ping)) < 0)
		die("cannot make a pipe to perf: %m");
	perf_pid = fork();
	if (perf_pid < 0)
		die("cannot start perf: %m");
	if (!perf_pid) {
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		if (getppid() != parent)
			_exit(EXIT_FAILURE);
		sigprocmask(SIG_UNBLOCK, blocked, NULL);
		exec_perf(words, count, commands[0], acks[1]);
	}
	atexit(end_perf);
	close(commands[0]);
	close(acks[1]);
	return acks[0];
}

/* Returns a signalfd for the signals that would have ended us. */
static int block_signals(sigset_t *blocked)
{
	static const int signals[] = { SIGHUP, SIGINT, SIGQUIT, SIGTERM };
	int fd;

	sigemptyset(blocked);
	for (size_t i = 0; i < ARRAY_SIZE(signals); i++) {
		struct sigaction action;

		if (!sigaction(signals[i], NULL, &action) && action.sa_handler != SIG_IGN)
			sigaddset(blocked, signals[i]);
	}
	sigprocmask(SIG_BLOCK, blocked, NULL);
	fd = signalfd(-1, blocked, SFD_CLOEXEC | SFD_NONBLOCK);
	if (fd < 0)
		die("cannot watch for signals: %m");
	return fd;
}

static void check_signals(int signals)
{
	struct signalfd_siginfo info;

	if (read(signals, &info, sizeof(info)) > 0)
		die("interrupted; no event was made");
}

static void wait_for_perf(int acks, int signals)
{
	struct pollfd watched[] = {
		{ .fd = acks, .events = POLLIN },
		{ .fd = signals, .events = POLLIN },
	};
	int status;
	char ack;

	while (poll(watched, ARRAY_SIZE(watched), -1) < 0)
		if (errno != EINTR)
			die("cannot wait for perf: %m");
	check_signals(signals);
	if (read(acks, &ack, 1) > 0)
		return;

	/* It may close the pipe before it has said why. */
	waitpid(perf_pid, &status, 0);
	perf_pid = 0;
	if (WIFSIGNALED(status))
		refuse(EXPLAINED, "", "perf record died of signal %d", WTERMSIG(status));
	if (WEXITSTATUS(status))
		refuse(EXPLAINED, "", "perf record failed with status %d", WEXITSTATUS(status));
	refuse(EXPLAINED, "",
	       "perf record had nothing to wait for; give no command to run, but a live target: -a, -C, -G or -p PID");
}

void record_with_perf(const char *name, char *const *words, int count)
{
	int control = control_open();
	sigset_t blocked;
	int signals = block_signals(&blocked);

	/* A signal to persist-ctl alone must reach us too. */
	prctl(PR_SET_PDEATHSIG, SIGTERM);
	signal(SIGCHLD, SIG_DFL);
	check_perf_rings(words, count);
	wait_for_perf(start_perf(words, count, &blocked), signals);
	take_over(control, name, perf_pid);
	end_perf();
	/* Ctrl-C has reached perf as well, which may have disabled the events. */
	check_signals(signals);
	control_detach(control);
}
