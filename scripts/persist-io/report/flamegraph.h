/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_REPORT_FLAMEGRAPH_H
#define PERSIST_IO_REPORT_FLAMEGRAPH_H

/* The text of flamegraph.js, which the assembler puts in the program. */
extern const char flamegraph_script[] __attribute__((visibility("hidden")));

#endif
