// SPDX-License-Identifier: GPL-2.0
/* A vmcore's memory. A program of its own reads it, as libkdumpfile cannot be linked statically. */
#include <errno.h>
#include <libgen.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "crash/memory.h"
#include "crash/vmcore_protocol.h"

/* The largest ring that can be adopted. */
#define MAX_RING (2ULL << 30)

static bool read_block(const struct memory *memory, u64 address, u8 block[VMCORE_BLOCK])
{
	ssize_t got = -1;

	if (send(memory->server, &address, sizeof(address), 0) == sizeof(address))
		got = recv(memory->server, block, VMCORE_BLOCK, 0);
	if (got <= 0)
		die(VMCORE_SERVER " has stopped in the middle of %s", memory->label);
	if (got < VMCORE_BLOCK)
		memset(block, 0, VMCORE_BLOCK);
	return got == VMCORE_BLOCK;
}

static bool read_vmcore(const struct memory *memory, u64 address, void *to, size_t size)
{
	bool is_whole = true;

	while (size) {
		const size_t skip = address % VMCORE_BLOCK;
		const size_t part = size < VMCORE_BLOCK - skip ? size : VMCORE_BLOCK - skip;
		u8 block[VMCORE_BLOCK];

		is_whole &= read_block(memory, address - skip, block);
		to = mempcpy(to, block + skip, part);
		address += part;
		size -= part;
	}
	return is_whole;
}

/* The one beside this program is of the same version. */
static pid_t start_server(const char *vmcore, int socket)
{
	char *self = realpath("/proc/self/exe", NULL);
	char *path = xasprintf("%s/" VMCORE_SERVER, self ? dirname(self) : "/usr/bin");
	const char *const words[] = { path, vmcore, NULL };
	posix_spawn_file_actions_t actions;
	pid_t child;

	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, socket, STDIN_FILENO);
	errno = posix_spawn(&child, path, &actions, NULL, (char *const *)words, environ);
	if (errno)
		die("--vmcore needs %s, and the library libkdumpfile: %m", path);
	posix_spawn_file_actions_destroy(&actions);
	free(path);
	free(self);
	return child;
}

void memory_open_vmcore(struct memory *memory, const char *path)
{
	int ends[2], status;
	u64 address;
	pid_t child;

	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends))
		die("cannot make a socket: %m");
	child = start_server(path, ends[1]);
	close(ends[1]);
	*memory = (struct memory){ .label = path, .size = MAX_RING, .read = read_vmcore, .server = ends[0] };

	while (recv(memory->server, &address, sizeof(address), 0) == sizeof(address)) {
		memory->is_partial = address == END_OF_SOME_SHEETS;
		if (address == END_OF_SHEETS || memory->is_partial)
			return;
		buf_u64(&memory->sheets, address);
	}
	/* Unless it was killed, it has said why. */
	if (waitpid(child, &status, 0) == child && WIFSIGNALED(status))
		die(VMCORE_SERVER " was killed by signal %d in %s", WTERMSIG(status), path);
	exit(EXIT_FAILURE);
}
