// SPDX-License-Identifier: GPL-2.0
/*
 * jitted NAME MILLISECONDS
 *
 * Load a BPF socket filter of that name, whose machine code is several pages long, and
 * run it for so much CPU time. Then print "ran", and keep it loaded until killed.
 */
#include <err.h>
#include <linux/bpf.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define MULTIPLICATIONS 4000

static int load(const char *name)
{
	static struct bpf_insn code[MULTIPLICATIONS + 2];
	static union bpf_attr attr;
	struct bpf_insn *next = code;

	*next++ = (struct bpf_insn){ .code = BPF_ALU64 | BPF_MOV | BPF_K, .imm = 1 };
	while (next <= code + MULTIPLICATIONS)
		*next++ = (struct bpf_insn){ .code = BPF_ALU64 | BPF_MUL | BPF_K, .imm = 1000003 };
	*next++ = (struct bpf_insn){ .code = BPF_JMP | BPF_EXIT };

	attr.prog_type = BPF_PROG_TYPE_SOCKET_FILTER;
	attr.insns = (unsigned long)code;
	attr.insn_cnt = next - code;
	attr.license = (unsigned long)"GPL";
	snprintf(attr.prog_name, sizeof(attr.prog_name), "%s", name);
	return syscall(SYS_bpf, BPF_PROG_LOAD, &attr, sizeof(attr));
}

int main(int argc, char **argv)
{
	static union bpf_attr attr;
	static char packet[64];
	clock_t end;
	int fd;

	if (argc != 3)
		errx(2, "usage: jitted NAME MILLISECONDS");
	fd = load(argv[1]);
	if (fd < 0)
		err(1, "BPF_PROG_LOAD");

	for (end = clock() + atol(argv[2]) * (CLOCKS_PER_SEC / 1000); clock() < end;) {
		memset(&attr, 0, sizeof(attr));
		attr.test.prog_fd = fd;
		attr.test.data_in = (unsigned long)packet;
		attr.test.data_size_in = sizeof(packet);
		attr.test.repeat = 2000;
		if (syscall(SYS_bpf, BPF_PROG_TEST_RUN, &attr, sizeof(attr)))
			err(1, "BPF_PROG_TEST_RUN");
	}
	puts("ran");
	fflush(stdout);
	pause();
	return 0;
}
