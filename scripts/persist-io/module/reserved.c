// SPDX-License-Identifier: GPL-2.0
/* What the module says of the memory that outlasts a reboot. */
#include <fcntl.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "module/reserved.h"

char *reserved_option(void)
{
	char *text = read_file(AT_FDCWD, "/sys/module/perf_persistent/parameters/reserved", NULL);

	if (text)
		text[strcspn(text, "\n")] = '\0';
	if (text && *text)
		return text;
	free(text);
	return NULL;
}

bool reserved_describe(struct persistent_reserved *reserved)
{
	const int fd = open(RESERVED_DEVICE, O_RDONLY | O_CLOEXEC);
	bool is_known;

	*reserved = (struct persistent_reserved){ .size = sizeof(*reserved) };
	if (fd < 0)
		return false;
	is_known = !ioctl(fd, PERSISTENT_IOC_RESERVED, reserved);
	close(fd);
	return is_known;
}
