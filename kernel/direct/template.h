/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Makes probes from PERSISTENT_HEADER, one of the kernel's trace headers, and the
 * function PERSISTENT_FINDER. Kbuild includes this once for each header.
 *
 * The header is read several times, under the kernel's own "stages". So it is the
 * kernel's TP_fast_assign() that fills a record, and the format in tracefs holds.
 * A class is left out if PERSISTENT_WITHOUT_class is defined; see direct/compile.sh.
 */
#include "direct/class.h"
#include "direct/hit.h"

persistent_class_finder PERSISTENT_FINDER;

#ifdef PERSISTENT_WITHOUT_ANY

const struct persistent_class *PERSISTENT_FINDER(const char *system, const char *name)
{
	return NULL;
}

#else

/* trace/events/compaction.h leaves this to a private header, and so would not parse. */
struct compact_control;

#define CREATE_TRACE_POINTS
#include PERSISTENT_HEADER
#undef CREATE_TRACE_POINTS

#define TRACE_HEADER_MULTI_READ

#define KEPT_0(...)		__VA_ARGS__
#define KEPT_1(...)
#define IF_KEPT(class)		__PASTE(KEPT_, __is_defined(PERSISTENT_WITHOUT_##class))

/* Only classes and their members matter here, so each other form is reduced to those. */
#undef TRACE_EVENT
#undef TRACE_EVENT_CONDITION
#undef TRACE_EVENT_FN
#undef TRACE_EVENT_FN_COND
#undef TRACE_EVENT_SYSCALL
#undef TRACE_EVENT_NOP
#undef DEFINE_EVENT
#undef DEFINE_EVENT_CONDITION
#undef DEFINE_EVENT_FN
#undef DEFINE_EVENT_PRINT
#undef DEFINE_EVENT_NOP
#undef DECLARE_EVENT_CLASS
#undef DECLARE_TRACE
#undef DECLARE_TRACE_CONDITION
#undef DECLARE_TRACE_EVENT
#undef DECLARE_TRACE_EVENT_CONDITION

#define DECLARE_EVENT_CLASS(class, proto, args, tstruct, assign, print)			\
	IF_KEPT(class)(CLASS_STAGE(class, PARAMS(proto), PARAMS(args), PARAMS(tstruct),	\
				   PARAMS(assign)))
#define DEFINE_EVENT(class, name, ...)		IF_KEPT(class)(MEMBER_STAGE(class, name))
#define DEFINE_EVENT_CONDITION			DEFINE_EVENT
#define DEFINE_EVENT_FN				DEFINE_EVENT
#define DEFINE_EVENT_PRINT			DEFINE_EVENT
#define TRACE_EVENT(name, proto, args, tstruct, assign, ...)				\
	DECLARE_EVENT_CLASS(name, PARAMS(proto), PARAMS(args), PARAMS(tstruct),		\
			    PARAMS(assign), 0);						\
	DEFINE_EVENT(name, name)
#define TRACE_EVENT_FN				TRACE_EVENT
#define TRACE_EVENT_SYSCALL			TRACE_EVENT
#define TRACE_EVENT_CONDITION(name, proto, args, cond, tstruct, assign, ...)		\
	TRACE_EVENT(name, PARAMS(proto), PARAMS(args), PARAMS(tstruct), PARAMS(assign))
#define TRACE_EVENT_FN_COND			TRACE_EVENT_CONDITION
#define TRACE_EVENT_NOP(...)
#define DEFINE_EVENT_NOP(...)
#define DECLARE_TRACE(...)
#define DECLARE_TRACE_CONDITION(...)
#define DECLARE_TRACE_EVENT(...)
#define DECLARE_TRACE_EVENT_CONDITION(...)

#define MEMBER_STAGE(class, name)

/* The kernel's stages know these two structures, and "entry", by name. */
#include <trace/stages/stage1_struct_define.h>
#define CLASS_STAGE(class, proto, args, tstruct, assign)				\
	struct trace_event_raw_##class {						\
		struct trace_entry ent;							\
		tstruct									\
		char __data[];								\
	};
#include PERSISTENT_HEADER
#undef CLASS_STAGE

#include <trace/stages/stage2_data_offsets.h>
#define CLASS_STAGE(class, proto, args, tstruct, assign)				\
	struct trace_event_data_offsets_##class { tstruct };
#include PERSISTENT_HEADER
#undef CLASS_STAGE

#include <trace/stages/stage4_event_fields.h>
#define CLASS_STAGE(class, proto, args, tstruct, assign)				\
	static const struct trace_event_fields fields_of_##class[] = { tstruct {} };
#include PERSISTENT_HEADER
#undef CLASS_STAGE

#include <trace/stages/stage5_get_offsets.h>
#define CLASS_STAGE(class, proto, args, tstruct, assign)				\
	static __always_inline int							\
	persistent_size_##class(struct trace_event_data_offsets_##class *__data_offsets, proto) \
	{										\
		struct trace_event_raw_##class __maybe_unused *entry;			\
		int __maybe_unused __item_length;					\
		int __data_size = 0;							\
											\
		tstruct									\
		return sizeof(*entry) + __data_size;					\
	}
#include PERSISTENT_HEADER
#undef CLASS_STAGE

#include <trace/stages/stage3_trace_output.h>
#include <trace/stages/stage6_event_callback.h>
#undef __perf_count
#define __perf_count(count)	(__weight = (count))

/* A string can grow between its measuring and its copying, which no stack would survive. */
#define NEEDS_SCRATCH(class)								\
	(sizeof(struct trace_event_data_offsets_##class) ||				\
	 sizeof(struct trace_event_raw_##class) > PERSISTENT_MAX_STACKED)

/* It is flattened, so that direct/compile.sh can tell which class needs which symbol. */
#define CLASS_STAGE(class, proto, args, tstruct, assign)				\
	static notrace __flatten void persistent_probe_##class(void *__junction, proto)	\
	{										\
		struct trace_event_data_offsets_##class __data_offsets;			\
		struct trace_event_raw_##class *entry;					\
		u64 __stacked[NEEDS_SCRATCH(class) ? 0 :				\
			      PERSISTENT_RECORD_WORDS(sizeof(*entry))] __uninitialized;	\
		struct pt_regs __regs __uninitialized;					\
		unsigned int __outer, __size;						\
		u64 __weight = 1;							\
											\
		if (!persistent_hit_begin(__junction, &__outer))			\
			return;								\
		__size = persistent_size_##class(&__data_offsets, args);		\
		entry = NEEDS_SCRATCH(class) ? persistent_hit_scratch(__size) : __stacked; \
		if (likely(entry)) {							\
			persistent_hit_wipe(entry, sizeof(*entry), __size);		\
			perf_fetch_caller_regs(&__regs);				\
			tstruct								\
			{ assign; }							\
			persistent_hit_deliver(__junction, &__regs, &entry->ent,	\
					       __size, __weight);			\
		}									\
		persistent_hit_end(__outer);						\
	}										\
	static const struct persistent_class class_##class __maybe_unused = {		\
		.probe = persistent_probe_##class,					\
		.fields = fields_of_##class,						\
		.needs_scratch = NEEDS_SCRATCH(class),					\
	};
#include PERSISTENT_HEADER
#undef CLASS_STAGE

#define CLASS_STAGE(...)
#undef MEMBER_STAGE
#define MEMBER_STAGE(class, member)	found = strcmp(name, #member) ? found : &class_##class

/* Code and not a table, since the header has semicolons between its entries. */
const struct persistent_class *PERSISTENT_FINDER(const char *system, const char *name)
{
	const struct persistent_class *found = NULL;

	if (strcmp(system, __stringify(TRACE_SYSTEM)))
		return NULL;
#include PERSISTENT_HEADER
	return found;
}

#endif /* PERSISTENT_WITHOUT_ANY */
