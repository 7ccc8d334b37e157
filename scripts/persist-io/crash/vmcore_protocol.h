/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_CRASH_VMCORE_PROTOCOL_H
#define PERSIST_IO_CRASH_VMCORE_PROTOCOL_H

/*
 * Between persist-io and persist-vmcore, which come in one package. The server has a socket of
 * packets as its standard input. It sends the address of each sheet, and then one of the
 * two ends. After that, it answers each address with the VMCORE_BLOCK bytes there, or with a single byte
 * if the file lacks them.
 */
#define VMCORE_SERVER "persist-vmcore"
#define VMCORE_BLOCK 4096
#define END_OF_SHEETS (~0ULL)
/* It has said that the file is cut short or damaged. */
#define END_OF_SOME_SHEETS (~1ULL)

#endif
