// SPDX-License-Identifier: GPL-2.0
/*
 * Print what today's header makes of each name that the released one had, for
 * comparison with the inventory. A name that has gone stops the build.
 * Reserved members are left out, as they are there to be given a use.
 */
#include <linux/perf_persistent.h>
#include <stddef.h>
#include <stdio.h>

#define CONSTANT(name) printf("constant %s %#llx\n", #name, (unsigned long long)(name))

/* A structure that tells its size, or has room after it, may grow at its end. */
#define GROWING(name) printf("growing %s %zu\n", #name, sizeof(struct name))
#define FIXED(name) printf("fixed %s %zu\n", #name, sizeof(struct name))

#define MEMBER_OF(name, member) (((struct name *)0)->member)
#define MEMBER(name, member)							\
	printf("member %s.%s offset %zu size %zu%s\n", #name, #member,		\
	       offsetof(struct name, member), sizeof(MEMBER_OF(name, member)),	\
	       __builtin_types_compatible_p(typeof(MEMBER_OF(name, member)), __s32) ? " signed" : "")

static void print_constants(void)
{
	CONSTANT(PERSISTENT_NAME_SIZE);
	CONSTANT(PERSISTENT_SOURCE_NAME_SIZE);
	CONSTANT(PERSISTENT_ORIGIN_KERNEL);
	CONSTANT(PERSISTENT_ORIGIN_BOOT);
	CONSTANT(PERSISTENT_ORIGIN_PROCESS);
	CONSTANT(PERSISTENT_MODE_OVERWRITE);
	CONSTANT(PERSISTENT_MODE_KEEP);
	CONSTANT(PERSISTENT_MODE_COUNT);
	CONSTANT(PERSISTENT_SOURCE_COUNT);
	CONSTANT(PERSISTENT_FORMAT_COMPACT);
	CONSTANT(PERSISTENT_FORMAT_PERF);
	CONSTANT(PERSISTENT_FORMAT_SIDEBAND);
	CONSTANT(PERSISTENT_RING_STATS);
	CONSTANT(PERSISTENT_UNKNOWN);
	CONSTANT(PERSISTENT_FRAME_CLEARED);
	CONSTANT(PERSISTENT_FRAME_CPU_LOST);
	CONSTANT(PERSISTENT_READ_MIN);
	CONSTANT(PERSISTENT_READ_BEGIN);
	CONSTANT(PERSISTENT_ADOPT_KEEP);
	CONSTANT(PERSISTENT_ADOPT_MAX);
	CONSTANT(PERSISTENT_IOC_MAGIC);
	CONSTANT(PERSISTENT_IOC_DETACH);
	CONSTANT(PERSISTENT_IOC_ATTACH);
	CONSTANT(PERSISTENT_IOC_INFO);
	CONSTANT(PERSISTENT_IOC_SOURCE);
	CONSTANT(PERSISTENT_IOC_RING);
	CONSTANT(PERSISTENT_IOC_READ);
	CONSTANT(PERSISTENT_IOC_SEEK);
	CONSTANT(PERSISTENT_IOC_FORMAT);
	CONSTANT(PERSISTENT_IOC_MAPS);
	CONSTANT(PERSISTENT_IOC_REFUSAL);
	CONSTANT(PERSISTENT_IOC_ADOPT);
	CONSTANT(PERSISTENT_STATE_OFFSET);
	CONSTANT(PERSISTENT_RECORD_TASK);
	CONSTANT(PERSISTENT_RECORD_PERIOD);
	CONSTANT(PERSISTENT_RECORD_CALLCHAIN);
	CONSTANT(PERSISTENT_RECORD_RAW);
}

static void print_structures(void)
{
	GROWING(persistent_info);
	MEMBER(persistent_info, size);
	MEMBER(persistent_info, flags);
	MEMBER(persistent_info, id);
	MEMBER(persistent_info, origin);
	MEMBER(persistent_info, mode);
	MEMBER(persistent_info, nr_sources);
	MEMBER(persistent_info, nr_rings);
	MEMBER(persistent_info, clockid);
	MEMBER(persistent_info, created);
	MEMBER(persistent_info, now);
	MEMBER(persistent_info, now_real);
	MEMBER(persistent_info, now_boot);
	MEMBER(persistent_info, suspended);
	MEMBER(persistent_info, name);

	GROWING(persistent_source_info);
	MEMBER(persistent_source_info, size);
	MEMBER(persistent_source_info, flags);
	MEMBER(persistent_source_info, index);
	MEMBER(persistent_source_info, count_cpu);
	MEMBER(persistent_source_info, attr);
	MEMBER(persistent_source_info, attr_size);
	MEMBER(persistent_source_info, cpu);
	MEMBER(persistent_source_info, ring);
	MEMBER(persistent_source_info, id);
	MEMBER(persistent_source_info, count);
	MEMBER(persistent_source_info, time_enabled);
	MEMBER(persistent_source_info, time_running);
	MEMBER(persistent_source_info, name);

	GROWING(persistent_ring_info);
	MEMBER(persistent_ring_info, size);
	MEMBER(persistent_ring_info, flags);
	MEMBER(persistent_ring_info, index);
	MEMBER(persistent_ring_info, cpu);
	MEMBER(persistent_ring_info, format);
	MEMBER(persistent_ring_info, data_size);
	MEMBER(persistent_ring_info, mmap_offset);
	MEMBER(persistent_ring_info, mmap_size);
	MEMBER(persistent_ring_info, records);
	MEMBER(persistent_ring_info, lost);
	MEMBER(persistent_ring_info, throttled);
	MEMBER(persistent_ring_info, first_time);
	MEMBER(persistent_ring_info, last_time);

	FIXED(persistent_position);
	MEMBER(persistent_position, next);
	MEMBER(persistent_position, dropped);
	MEMBER(persistent_position, clears);

	GROWING(persistent_frame);
	MEMBER(persistent_frame, size);
	MEMBER(persistent_frame, flags);
	MEMBER(persistent_frame, header_size);
	MEMBER(persistent_frame, ring);
	MEMBER(persistent_frame, cpu);
	MEMBER(persistent_frame, lost);
	MEMBER(persistent_frame, position);

	GROWING(persistent_read);
	MEMBER(persistent_read, size);
	MEMBER(persistent_read, flags);
	MEMBER(persistent_read, ring);
	MEMBER(persistent_read, buf_size);
	MEMBER(persistent_read, buf);
	MEMBER(persistent_read, length);
	MEMBER(persistent_read, more);

	GROWING(persistent_seek);
	MEMBER(persistent_seek, size);
	MEMBER(persistent_seek, flags);
	MEMBER(persistent_seek, ring);
	MEMBER(persistent_seek, position);

	GROWING(persistent_trace_format);
	MEMBER(persistent_trace_format, size);
	MEMBER(persistent_trace_format, flags);
	MEMBER(persistent_trace_format, index);
	MEMBER(persistent_trace_format, buf_size);
	MEMBER(persistent_trace_format, buf);
	MEMBER(persistent_trace_format, length);
	MEMBER(persistent_trace_format, name);

	GROWING(persistent_map);
	MEMBER(persistent_map, size);
	MEMBER(persistent_map, path_offset);
	MEMBER(persistent_map, start);
	MEMBER(persistent_map, end);
	MEMBER(persistent_map, offset);
	MEMBER(persistent_map, major);
	MEMBER(persistent_map, minor);
	MEMBER(persistent_map, inode);
	MEMBER(persistent_map, file_size);
	MEMBER(persistent_map, mtime);

	GROWING(persistent_maps);
	MEMBER(persistent_maps, size);
	MEMBER(persistent_maps, flags);
	MEMBER(persistent_maps, pid);
	MEMBER(persistent_maps, buf_size);
	MEMBER(persistent_maps, time);
	MEMBER(persistent_maps, buf);
	MEMBER(persistent_maps, since);
	MEMBER(persistent_maps, until);
	MEMBER(persistent_maps, length);

	GROWING(persistent_refusal);
	MEMBER(persistent_refusal, size);
	MEMBER(persistent_refusal, flags);
	MEMBER(persistent_refusal, error);
	MEMBER(persistent_refusal, cause);
	MEMBER(persistent_refusal, word);

	GROWING(persistent_adopt);
	MEMBER(persistent_adopt, size);
	MEMBER(persistent_adopt, flags);
	MEMBER(persistent_adopt, nr_fds);
	MEMBER(persistent_adopt, fds);
	MEMBER(persistent_adopt, labels);
	MEMBER(persistent_adopt, name);

	GROWING(persistent_ring_state);
	MEMBER(persistent_ring_state, reserved_head);
	MEMBER(persistent_ring_state, dropped);
	MEMBER(persistent_ring_state, lock);
	MEMBER(persistent_ring_state, stored);
	MEMBER(persistent_ring_state, tail_stored);
	MEMBER(persistent_ring_state, tail_dropped);
	MEMBER(persistent_ring_state, clears);

	FIXED(persistent_record);
	MEMBER(persistent_record, source);
	MEMBER(persistent_record, trace_flags);
	MEMBER(persistent_record, preempt_count);
	MEMBER(persistent_record, misc);
	MEMBER(persistent_record, size);
	MEMBER(persistent_record, time);
	MEMBER(persistent_record, ip);

	FIXED(persistent_task);
	MEMBER(persistent_task, pid);
	MEMBER(persistent_task, tid);
	MEMBER(persistent_task, comm);
}

/* The next release promises these too. */
static void print_additions(void)
{
	CONSTANT(PERSISTENT_READ_CGROUPS);
	CONSTANT(PERSISTENT_CGROUP_ROOT);
	CONSTANT(PERSISTENT_IOC_CGROUP);
	CONSTANT(PERSISTENT_IOC_MODULE);

	FIXED(persistent_comm);
	MEMBER(persistent_comm, comm);
	MEMBER(persistent_comm, cgroup);

	MEMBER(persistent_cgroup, id);
	MEMBER(persistent_cgroup, buf);
	MEMBER(persistent_cgroup, buf_size);
	MEMBER(persistent_cgroup, length);

	MEMBER(persistent_module, name);
	MEMBER(persistent_module, since);
	MEMBER(persistent_module, text);
	MEMBER(persistent_module, init);
	MEMBER(persistent_module, text_size);
	MEMBER(persistent_module, init_size);
}

int main(void)
{
	print_constants();
	print_structures();
	print_additions();
	return 0;
}
