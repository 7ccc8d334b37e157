/* SPDX-License-Identifier: GPL-2.0 */
#undef TRACE_SYSTEM
#define TRACE_SYSTEM test_formats

#ifndef TEST_FORMATS_ENUM
#define TEST_FORMATS_ENUM
/* The format has its name, not its value. */
enum { TEST_UNLISTED = 3 };
#endif

#if !defined(TEST_FORMATS_H) || defined(TRACE_HEADER_MULTI_READ)
#define TEST_FORMATS_H

#include <linux/tracepoint.h>

DECLARE_EVENT_CLASS(numbers,
		    TP_PROTO(s64 value),
		    TP_ARGS(value),
		    TP_STRUCT__entry(__field(s8, tiny)
				     __field(short, half)
				     __field(int, word)
				     __field(u32, bits)
				     __field(s64, wide)
				     __array(u8, address, 4)
				     __dynamic_array(u16, list, 4)),
		    TP_fast_assign(__entry->tiny = value;
				   __entry->half = value;
				   __entry->word = value;
				   __entry->bits = value;
				   __entry->wide = value;
				   memcpy(__entry->address, &value, 4);
				   memcpy(__get_dynamic_array(list), &value, 8);),
		    TP_printk("%d", __entry->word));

DEFINE_EVENT(numbers, plain, TP_PROTO(s64 value), TP_ARGS(value));

#undef TEST_FORMAT
#define TEST_FORMAT(name, ...) \
	DEFINE_EVENT_PRINT(numbers, name, TP_PROTO(s64 value), TP_ARGS(value), \
			   PARAMS(__VA_ARGS__))

TEST_FORMAT(order,
	    TP_printk("%u %lld %u %u %d", __entry->bits & (1 | 4 | 64), __entry->wide - 7 - 2,
		      3 * (__entry->bits + 1), __entry->bits ^ 5,
		      __entry->word == 1 ? 10 : __entry->word == 2 ? 20 : 30));

TEST_FORMAT(signs,
	    TP_printk("%d %d %lld %s %d %d %lld %llu %d %zu", __entry->tiny, __entry->half,
		      (s64)__entry->word, __entry->word < 0 ? "below" : "above",
		      __entry->word / 10, __entry->word % 10, __entry->wide >> 4,
		      (u64)(~__entry->bits + 2), (s8)__entry->bits, sizeof(__entry->half)));

TEST_FORMAT(tables,
	    TP_printk("[%s] %s", __print_flags(__entry->bits & (1 | 2 | 8), "|", { 1, "A" },
					       { 1 << 1, "B" }, { 16 - 4 - 4, "D" }),
		      __print_symbolic(__entry->word, { -21, "MINUS" }, { 1, "ONE" },
				       { TEST_UNLISTED, "THREE" })));

TEST_FORMAT(arrays,
	    TP_printk("%pI4 %u %s %s %*phC", __entry->address, __entry->address[1],
		      __print_hex(__entry->address, __entry->bits & 3),
		      __print_array(__get_dynamic_array(list),
				    __get_dynamic_array_len(list) / sizeof(u16), sizeof(u16)),
		      8, __get_dynamic_array(list)));

TEST_FORMAT(raw_name, TP_printk("%s", __entry->word == TEST_UNLISTED ? "yes" : "no"));
TEST_FORMAT(raw_call, TP_printk("%u", jiffies_to_msecs(__entry->bits)));
TEST_FORMAT(raw_divisor, TP_printk("%u", __entry->bits ? 100 / __entry->bits : 0));
TEST_FORMAT(raw_pointer, TP_printk("%*ph", 4, __entry->address));
TEST_FORMAT(raw_char, TP_printk("%c", __entry->word ? 'y' : 'n'));

#endif

#undef TRACE_INCLUDE_PATH
#define TRACE_INCLUDE_PATH .
#include <trace/define_trace.h>
