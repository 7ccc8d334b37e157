// SPDX-License-Identifier: GPL-2.0
/* Ending at a moment of our own choice when a signal asks for it. */
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "base/signals.h"

#define PATIENCE_SECONDS 2

static volatile sig_atomic_t asked, impatient;
static sigset_t caught;

/* A second signal means no more than the first: timeout(1) sends each one twice. */
static void on_stop(int number)
{
	if (!asked)
		alarm(PATIENCE_SECONDS);
	asked = number;
}

static void on_alarm(int number)
{
	static const char message[] = "persist-ctl: stopped while the output was not being read\n";
	struct pollfd errors = { .fd = STDERR_FILENO, .events = POLLOUT };
	int error = errno;

	(void)number;
	if (asked && impatient) {
		/* It may be the same stalled pipe. */
		if (poll(&errors, 1, 0) > 0)
			(void)!write(STDERR_FILENO, message, sizeof(message) - 1);
		_exit(EXIT_FAILURE);
	}
	if (asked)
		alarm(PATIENCE_SECONDS);
	errno = error;
}

static void catch(int number, void (*handler)(int))
{
	const struct sigaction action = { .sa_handler = handler, .sa_flags = SA_RESTART };

	sigaction(number, &action, NULL);
	sigaddset(&caught, number);
}

void stop_catch_signals(void)
{
	struct sigaction hangup;

	sigemptyset(&caught);
	catch(SIGALRM, on_alarm);
	catch(SIGTERM, on_stop);
	catch(SIGINT, on_stop);
	/* What nohup made us ignore stays ignored. */
	if (sigaction(SIGHUP, NULL, &hangup) || hangup.sa_handler != SIG_IGN)
		catch(SIGHUP, on_stop);
	sigprocmask(SIG_UNBLOCK, &caught, NULL);
}

bool stop_is_asked(void)
{
	return asked;
}

void stop_poll(struct pollfd *fds, size_t count, u64 timeout)
{
	const struct timespec limit = { timeout / NSEC_PER_SEC, timeout % NSEC_PER_SEC };
	sigset_t usual;

	/* Or a signal just after the check would go unnoticed. */
	sigprocmask(SIG_BLOCK, &caught, &usual);
	if (!asked && ppoll(fds, count, timeout == FOREVER ? NULL : &limit, &usual) < 0 &&
	    errno != EINTR)
		die("cannot wait for records: %m");
	sigprocmask(SIG_SETMASK, &usual, NULL);
}

void stop_set_impatient(bool on)
{
	impatient = on;
}
