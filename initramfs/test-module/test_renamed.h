/* SPDX-License-Identifier: GPL-2.0 */
#undef TRACE_SYSTEM
#define TRACE_SYSTEM memory_failure

#if !defined(TEST_RENAMED_H) || defined(TRACE_HEADER_MULTI_READ)
#define TEST_RENAMED_H

#include <linux/tracepoint.h>

TRACE_EVENT(memory_failure_event,
	    TP_PROTO(unsigned long pfn),
	    TP_ARGS(pfn),
	    TP_STRUCT__entry(__field(unsigned long, pfn)),
	    TP_fast_assign(__entry->pfn = pfn;),
	    TP_printk("pfn %#lx", __entry->pfn));

#endif

#undef TRACE_INCLUDE_PATH
#define TRACE_INCLUDE_PATH .
#undef TRACE_INCLUDE_FILE
#define TRACE_INCLUDE_FILE test_renamed
#include <trace/define_trace.h>
