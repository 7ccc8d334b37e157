// SPDX-License-Identifier: GPL-2.0
/*
 * flicker NAME
 *
 * Start and stop an event until killed, and print a line once it has done both.
 * It is fatal if "enable" does not read back what was written.
 */
#define _GNU_SOURCE
#include <err.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdio.h>
#include <unistd.h>

#include "lib/pmu.h"

int main(int argc, char **argv)
{
	bool told = false;
	int fd;

	if (argc != 2)
		errx(2, "usage: flicker NAME");
	fd = open(attr_path(argv[1], "enable"), O_RDWR);
	for (char wanted = '0', value; ; wanted ^= 1) {
		if (fd < 0 || pwrite(fd, &wanted, 1, 0) != 1 || pread(fd, &value, 1, 0) != 1)
			err(1, "%s", attr_path(argv[1], "enable"));
		if (value != wanted)
			errx(1, "wrote %c to enable, and read %c", wanted, value);
		if (wanted == '1' && !told)
			told = dprintf(STDOUT_FILENO, "flickering\n") > 0;
	}
}
