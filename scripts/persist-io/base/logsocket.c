// SPDX-License-Identifier: GPL-2.0
/* Messages to the local syslog socket. */
#include <errno.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <syslog.h>
#include <time.h>
#include <unistd.h>

#include "base/logsocket.h"

#define SOCKET_PATH "/dev/log"

static bool try_connect(struct logsocket *log, int type)
{
	const struct sockaddr_un address = { .sun_family = AF_UNIX, .sun_path = SOCKET_PATH };
	int error;

	log->is_stream = type == SOCK_STREAM;
	log->fd = socket(AF_UNIX, type | SOCK_CLOEXEC, 0);
	if (log->fd < 0)
		return false;
	if (!connect(log->fd, (const struct sockaddr *)&address, sizeof(address)))
		return true;
	error = errno;
	close(log->fd);
	errno = error;
	return false;
}

static void connect_or_die(struct logsocket *log)
{
	if (!try_connect(log, SOCK_DGRAM) && (errno != EPROTOTYPE || !try_connect(log, SOCK_STREAM)))
		die("cannot reach syslog at %s: %m; start a syslog daemon, or leave out --syslog",
		    SOCKET_PATH);
}

void logsocket_open(struct logsocket *log)
{
	*log = (struct logsocket){};
	connect_or_die(log);
}

void logsocket_queue(struct logsocket *log, int level, const char *text)
{
	time_t now = time(NULL);
	struct tm local = {};
	char date[32];

	localtime_r(&now, &local);
	strftime(date, sizeof(date), "%b %e %T", &local);
	buf_printf(&log->queue, "<%d>%s persist-ctl[%d]: ", LOG_DAEMON | level, date, getpid());
	buf_add(&log->queue, text, strlen(text) + 1);
}

static bool send_message(const struct logsocket *log, const char *message)
{
	/* On a stream, the NUL is what ends a message. */
	size_t left = strlen(message) + log->is_stream;

	while (left) {
		ssize_t sent = send(log->fd, message, left, 0);

		if (sent < 0 && errno == EINTR)
			continue;
		if (sent < 0)
			return false;
		message += sent;
		left -= sent;
	}
	return true;
}

void logsocket_flush(struct logsocket *log)
{
	for (size_t at = 0; at < log->queue.length; at += strlen(log->queue.data + at) + 1) {
		if (send_message(log, log->queue.data + at))
			continue;

		/* A daemon that has restarted has a new socket. */
		close(log->fd);
		connect_or_die(log);
		if (!send_message(log, log->queue.data + at))
			die("syslog at %s refuses a message: %m", SOCKET_PATH);
	}
	log->queue.length = 0;
}

void logsocket_close(struct logsocket *log)
{
	close(log->fd);
	buf_free(&log->queue);
}
