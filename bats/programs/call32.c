// SPDX-License-Identifier: GPL-2.0
/*
 * call32
 *
 * Make the system call 20 twice, on x86-64: as a 32-bit program would, for
 * which it is getpid, and then as a 64-bit one, for which it is writev.
 */
#include <unistd.h>

int main(void)
{
#ifdef __x86_64__
	long result = 20;

	asm volatile("int $0x80" : "+a"(result) : : "r8", "r9", "r10", "r11", "memory");
	return result != getpid() || syscall(20, -1, NULL, 0) != -1;
#else
	return 1;
#endif
}
