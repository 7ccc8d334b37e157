/* SPDX-License-Identifier: GPL-2.0 */
#undef TRACE_SYSTEM
#define TRACE_SYSTEM test_fields

#if !defined(TEST_FIELDS_H) || defined(TRACE_HEADER_MULTI_READ)
#define TEST_FIELDS_H

#include <linux/cpumask.h>
#include <linux/tracepoint.h>

/* 6.1 has no __cpumask(). A type that names cpumask_t does as well, but must be a scalar. */
TRACE_EVENT(test_fields,
	    TP_PROTO(unsigned int id, u64 number, const char *text, const char *kernel,
		     unsigned long user, unsigned long code),
	    TP_ARGS(id, number, text, kernel, user, code),
	    TP_STRUCT__entry(__array(char, mark, 8)
			     __field(s8, s8)
			     __field(u8, u8)
			     __field(s16, s16)
			     __field(u16, u16)
			     __field(s32, s32)
			     __field(u32, u32)
			     __field(s64, s64)
			     __field(u64, u64)
			     __array(u8, odd, 3)
			     __array(char, fixed, 4)
			     __field(const char *, kernel)
			     __field(const char *, user)
			     __field_ext(const void *, declared, FILTER_PTR_STRING)
			     __field(unsigned long, code)
			     __dynamic_array(cpumask_t *, mask, sizeof(cpumask_t) / sizeof(long))
			     __dynamic_array(char, dynamic, strlen(text) + 1)
			     __dynamic_array(char, padded, number % 8)
			     __rel_dynamic_array(char, relative, strlen(text) + 1)),
	    TP_fast_assign(snprintf(__entry->mark, sizeof(__entry->mark), "hit#%02u", id % 100);
			   __entry->s8 = number;
			   __entry->u8 = number;
			   __entry->s16 = number;
			   __entry->u16 = number;
			   __entry->s32 = number;
			   __entry->u32 = number;
			   __entry->s64 = number;
			   __entry->u64 = number;
			   memcpy(__entry->odd, &number, sizeof(__entry->odd));
			   fill(__entry->fixed, sizeof(__entry->fixed), text);
			   __entry->kernel = kernel;
			   __entry->user = (const char *)user;
			   __entry->declared = kernel;
			   __entry->code = code;
			   memset(__get_dynamic_array(mask), 0, sizeof(cpumask_t));
			   *(u8 *)__get_dynamic_array(mask) = number % 8;
			   fill(__get_dynamic_array(dynamic), strlen(text) + 1, text);
			   fill(__get_dynamic_array(padded), number % 8, text);
			   fill(__get_rel_dynamic_array(relative), strlen(text) + 1, text);),
	    TP_printk("%s", __entry->mark));

#endif

#undef TRACE_INCLUDE_PATH
#define TRACE_INCLUDE_PATH .
#include <trace/define_trace.h>
