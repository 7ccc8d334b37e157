// SPDX-License-Identifier: GPL-2.0
/*
 * persist-vmcore FILE
 *
 * Gives 'persist-ctl recover --vmcore' the physical memory in a vmcore. It needs no debug
 * symbols, and no page tables. crash/vmcore_protocol.h of persist-io has the exchange.
 */
#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <libkdumpfile/kdumpfile.h>
#include <perf_persistent_crash.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "crash/vmcore_protocol.h"

#define FLATTENED "makedumpfile"

static const char *path;
static bool is_partial;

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

/* The library gives zeros for what lies past the end of an ELF file. */
static void check_length(int fd, const Elf64_Ehdr *header)
{
	unsigned long long promised = 0;
	struct stat status;
	Elf64_Phdr part;

	for (unsigned int i = 0; i < header->e_phnum; i++) {
		if (pread(fd, &part, sizeof(part), header->e_phoff + i * sizeof(part)) != sizeof(part))
			fail("it is cut short within its headers");
		if (part.p_offset + part.p_filesz > promised)
			promised = part.p_offset + part.p_filesz;
	}
	is_partial = !fstat(fd, &status) && promised > (unsigned long long)status.st_size;
	if (is_partial)
		fprintf(stderr, "persist-ctl: the vmcore is cut short: it has %lld of %llu bytes\n",
			(long long)status.st_size, promised);
}

static kdump_ctx_t *open_vmcore(void)
{
	const int fd = open(path, O_RDONLY | O_CLOEXEC);
	kdump_ctx_t *vmcore = kdump_new();
	Elf64_Ehdr header = {};
	const char *start = (const char *)&header;

	if (fd < 0 || !vmcore || pread(fd, &header, sizeof(header), 0) < 0)
		fail(strerror(errno));
	if (!memcmp(start, ELFMAG, SELFMAG) && header.e_type != ET_CORE)
		fail("it is a program or a library, and no dump of memory");
	if (!memcmp(start, ELFMAG, SELFMAG) && header.e_ident[EI_CLASS] == ELFCLASS64)
		check_length(fd, &header);
	/* A mapping of a file that is cut short would end in SIGBUS. */
	kdump_set_number_attr(vmcore, KDUMP_ATTR_FILE_MMAP_POLICY, KDUMP_MMAP_NEVER);
	if (kdump_open_fd(vmcore, fd) == KDUMP_OK)
		return vmcore;
	if (!strncmp(start, FLATTENED, strlen(FLATTENED)))
		fail("it is in the flattened format; run 'makedumpfile -R NEW <FILE' first");
	if (!strncmp(start, "\037\213", 2) || !strncmp(start, "\3757zXZ", 5) || !strncmp(start, "(\265/\375", 4))
		fail("it is compressed as a whole; unpack it first");
	if (strstr(kdump_get_err(vmcore), "Unknown file format"))
		fail("it is no vmcore of any known format");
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
	kdump_attr_t pages, page_size;
	unsigned long long unreadable = 0;
	__u64 end;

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
	if (unreadable && !is_partial)
		fprintf(stderr, "persist-ctl: the vmcore is damaged or cut short: %llu pages cannot be read\n",
			unreadable);
	end = unreadable || is_partial ? END_OF_SOME_SHEETS : END_OF_SHEETS;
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
