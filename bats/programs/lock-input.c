// SPDX-License-Identifier: GPL-2.0
/* lock-input <FILE: take the file's lock. It stays with the caller, who has the same file open. */
#include <err.h>
#include <sys/file.h>
#include <unistd.h>

int main(void)
{
	if (flock(STDIN_FILENO, LOCK_EX))
		err(1, "flock");
	return 0;
}
