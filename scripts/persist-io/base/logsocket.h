/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_BASE_LOGSOCKET_H
#define PERSIST_IO_BASE_LOGSOCKET_H

#include "base/buf.h"

/* A connection to the syslog daemon. Unlike syslog(3), it exits if a message is not taken. */
struct logsocket {
	int fd;
	bool is_stream;
	struct buf queue;	/* messages, each ended by a NUL */
};

void logsocket_open(struct logsocket *log);

/* @level is a LOG_* of <syslog.h>. */
void logsocket_queue(struct logsocket *log, int level, const char *text);
void logsocket_flush(struct logsocket *log);
void logsocket_close(struct logsocket *log);

#endif
