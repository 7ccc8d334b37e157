// SPDX-License-Identifier: GPL-2.0
/*
 * persist-vmcore FILE
 *
 * Gives 'persist-ctl recover --vmcore' the physical memory in a vmcore. It needs no debug
 * symbols, and no page tables. crash/vmcore_protocol.h of persist-io has the exchange.
 */
#include <errno.h>
#include <fcntl.h>
#include <libkdumpfile/kdumpfile.h>
#include <perf_persistent_crash.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "crash/vmcore_protocol.h"

#define FLATTENED "makedumpfile"

static const char *path;

/* The path is the user's, and the library may quote the file. */
static void __attribute__((__noreturn__)) fail(const char *cause)
{
	char line[1024];

	snprintf(line, sizeof(line), "cannot read the vmcore %s: %s", path, cause);
	for (char *c = line; *c; c++)
		if ((unsigned char)*c < ' ' || *c == '\177')
			*c = '?';
	fprintf(stderr, "persist-ctl: %s\n", line);
	exit(EXIT_FAILURE);
}

static kdump_ctx_t *open_vmcore(void)
{
	const int fd = open(path, O_RDONLY | O_CLOEXEC);
	kdump_ctx_t *vmcore = kdump_new();
	char start[sizeof(FLATTENED)] = "";

	if (fd < 0 || !vmcore || pread(fd, start, sizeof(start) - 1, 0) < 0)
		fail(strerror(errno));
	if (kdump_open_fd(vmcore, fd) == KDUMP_OK)
		return vmcore;
	if (!strcmp(start, FLATTENED))
		fail("it is in the flattened format; run 'makedumpfile -R NEW <FILE' first");
	if (!strncmp(start, "\037\213", 2) || !strncmp(start, "\3757zXZ", 5) || !strncmp(start, "(\265/\375", 4))
		fail("it is compressed as a whole; unpack it first");
	fail(kdump_get_err(vmcore));
}

static kdump_status read_memory(kdump_ctx_t *vmcore, __u64 address, void *to, size_t size)
{
	return kdump_read(vmcore, KDUMP_MACHPHYSADDR, address, to, &size);
}

static void send_packet(const void *bytes, size_t size)
{
	if (send(STDIN_FILENO, bytes, size, MSG_NOSIGNAL) < 0)
		exit(EXIT_FAILURE);
}

static void send_sheets(kdump_ctx_t *vmcore)
{
	const __u64 end = END_OF_SHEETS;
	kdump_attr_t pages, page_size;
	unsigned long long unreadable = 0;

	/* QEMU's dump of an arm64 guest names no page size. Any page starts on a block. */
	if (kdump_get_attr(vmcore, KDUMP_ATTR_PAGE_SIZE, &page_size) == KDUMP_ERR_NODATA)
		kdump_set_number_attr(vmcore, KDUMP_ATTR_PAGE_SIZE, VMCORE_BLOCK);
	if (kdump_get_attr(vmcore, KDUMP_ATTR_FILE_PAGEMAP, &pages) != KDUMP_OK ||
	    kdump_get_attr(vmcore, KDUMP_ATTR_PAGE_SIZE, &page_size) != KDUMP_OK)
		fail(kdump_get_err(vmcore));

	for (kdump_addr_t page = 0; kdump_bmp_find_set(pages.val.bitmap, &page) == KDUMP_OK; page++) {
		const __u64 address = page * page_size.val.number;
		kdump_status status;
		__u64 magic;

		status = read_memory(vmcore, address, &magic, sizeof(magic));
		if (status == KDUMP_ERR_NOTIMPL)
			fail(kdump_get_err(vmcore));
		if (status != KDUMP_OK)
			unreadable += status != KDUMP_ERR_NODATA;
		else if (magic == PERSISTENT_SHEET_MAGIC)
			send_packet(&address, sizeof(address));
	}
	if (unreadable)
		fprintf(stderr, "persist-ctl: the vmcore is damaged or cut short: %llu pages cannot be read\n",
			unreadable);
	send_packet(&end, sizeof(end));
}

int main(int argc, char **argv)
{
	char block[VMCORE_BLOCK] = {};
	kdump_ctx_t *vmcore;
	__u64 address;

	if (argc != 2 || isatty(STDIN_FILENO)) {
		fputs("persist-vmcore is the helper of 'persist-ctl recover --vmcore'; run that instead.\n", stderr);
		return 2;
	}
	path = argv[1];
	vmcore = open_vmcore();
	send_sheets(vmcore);
	while (recv(STDIN_FILENO, &address, sizeof(address), 0) == sizeof(address))
		send_packet(block, read_memory(vmcore, address, block, sizeof(block)) == KDUMP_OK ? sizeof(block) : 1);
	kdump_free(vmcore);
	return EXIT_SUCCESS;
}
