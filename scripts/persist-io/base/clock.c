// SPDX-License-Identifier: GPL-2.0
/* The present time, and times as text. */
#include "base/clock.h"

u64 clock_now(clockid_t clock)
{
	struct timespec time;

	clock_gettime(clock, &time);
	return time.tv_sec * NSEC_PER_SEC + time.tv_nsec;
}

static void add_microseconds(struct buf *out, u64 time)
{
	buf_char(out, '.');
	buf_padded(out, time % NSEC_PER_SEC / 1000, 6, '0');
}

void add_wall_time(struct buf *out, u64 real_time, bool microseconds)
{
	/* Thousands of records share a second, and localtime_r() is slow. */
	static char date[32], zone[8];
	static time_t cached = -1;
	time_t second = real_time / NSEC_PER_SEC;

	if (second != cached) {
		struct tm local = {};

		localtime_r(&second, &local);
		strftime(date, sizeof(date), "%Y-%m-%dT%H:%M:%S", &local);
		strftime(zone, sizeof(zone), "%z", &local);
		cached = second;
	}
	buf_str(out, date);
	if (microseconds)
		add_microseconds(out, real_time);
	buf_add(out, zone, strlen("+hh"));
	buf_char(out, ':');
	buf_str(out, zone + strlen("+hh"));
}

void add_seconds(struct buf *out, u64 time, size_t width)
{
	buf_padded(out, time / NSEC_PER_SEC, width, ' ');
	add_microseconds(out, time);
}
