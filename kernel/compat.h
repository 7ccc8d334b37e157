/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Every test of the kernel's version or configuration. Kbuild puts this file
 * ahead of each source, which is written for the newest supported kernel.
 */
#ifndef _PERSISTENT_COMPAT_H
#define _PERSISTENT_COMPAT_H

#include <linux/version.h>

#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 1, 0)
#error "perf_persistent needs Linux 6.1 or later"
#endif

/* Writers and readers share 64-bit positions without a lock; see also perf_fake_regs(). */
#if !defined(CONFIG_X86_64) && !defined(CONFIG_ARM64)
#error "perf_persistent needs a kernel for x86-64 or arm64"
#endif

#ifndef CONFIG_PERF_EVENTS
#error "perf_persistent needs a kernel with CONFIG_PERF_EVENTS"
#endif
#ifndef CONFIG_EVENT_TRACING
#error "perf_persistent needs a kernel with CONFIG_EVENT_TRACING; see CONFIG_FTRACE"
#endif
#ifndef CONFIG_SYSFS
#error "perf_persistent needs a kernel with CONFIG_SYSFS"
#endif

/* It leans on perf's internals, which any release may change. Kbuild asks for this once. */
#define IS_LINUX(major, minor) \
	(LINUX_VERSION_MAJOR == (major) && LINUX_VERSION_PATCHLEVEL == (minor))
#if defined(PERSISTENT_TELL_UNTESTED) && !IS_LINUX(6, 1) && !IS_LINUX(6, 12) && !IS_LINUX(7, 3)
#pragma message "perf_persistent is tested on Linux 6.1, 6.12 and 7.3 only, not on this one"
#endif

#include <linux/delay.h>
#include <linux/device.h>
#include <linux/fs.h>
#include <linux/ftrace.h>
#include <linux/hrtimer.h>
#include <linux/kmsg_dump.h>
#include <linux/mm.h>
#include <linux/perf_event.h>
#include <linux/sched/user.h>
#include <linux/timer.h>
#include <linux/uprobes.h>
#include <linux/workqueue.h>

#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 12, 0)
#include <asm/unaligned.h>
#else
#include <linux/unaligned.h>
#endif

/* Exported by every supported kernel, but declared in a header that is not installed. */
void rcu_expedite_gp(void);
void rcu_unexpedite_gp(void);

/*
 * The start of struct ftrace_event_field, whose header is not installed either.
 * is_signed was once a whole int, of 0 or 1, which starts with the same bit.
 * bats/module/filter.bats holds this against tracefs on each kernel.
 */
struct tracing_field {
	struct list_head link;
	const char *name;
	const char *type;
	int filter_type;
	int offset;
	int size;
	unsigned int is_signed:1;
};

/*
 * There a spinlock_t sleeps, and no grace period is expedited. Grace periods,
 * timers and soft irq_works need threads, which a real-time task can starve.
 */
#define ON_PREEMPT_RT	IS_ENABLED(CONFIG_PREEMPT_RT)

/* Can a PMU be unregistered while it has events? */
#define PERF_REVOKES	(LINUX_VERSION_CODE >= KERNEL_VERSION(6, 16, 0))

static inline bool perf_event_is_revoked(const struct perf_event *perf)
{
#if PERF_REVOKES
	return READ_ONCE(perf->state) == PERF_EVENT_STATE_REVOKED;
#else
	return false;
#endif
}

/* @perf's PMU, or NULL if that has gone. Either way, it stays so until perf_unlock_pmu(). */
static inline const struct pmu *perf_lock_pmu(struct perf_event *perf)
{
	/* Revoking takes this between setting the state and clearing the pointer. */
	mutex_lock(&perf->mmap_mutex);
	return perf_event_is_revoked(perf) ? NULL : perf->pmu;
}

static inline void perf_unlock_pmu(struct perf_event *perf)
{
	mutex_unlock(&perf->mmap_mutex);
}

/* Do the user parts of its call chains come later, in records of their own? */
static inline bool perf_attr_defers_callchain(const struct perf_event_attr *attr)
{
#if LINUX_VERSION_CODE >= KERNEL_VERSION(6, 19, 0)
	return attr->defer_callchain;
#else
	return false;
#endif
}

/* Do all CPUs of a core, die or package read one counter of this PMU? */
static inline bool perf_pmu_has_scope(const struct pmu *pmu)
{
#if LINUX_VERSION_CODE >= KERNEL_VERSION(6, 12, 0)
	return pmu->scope != PERF_PMU_SCOPE_NONE;
#else
	return false;
#endif
}

/* 6.1 got the new name only in 6.1.84, and has the old one throughout. */
#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 2, 0)
#define timer_delete_sync(timer)	del_timer_sync(timer)
#endif

/* The argument of struct class's devnode() and dev_uevent(). */
#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 2, 0)
#define DEVNODE_CONST
#else
#define DEVNODE_CONST const
#endif

/* A struct bin_attribute, as its callbacks and its group's list have it. */
#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 16, 0)
#define BIN_ATTR_CONST
#else
#define BIN_ATTR_CONST const
#endif

/* Until then, that was what no flag meant. */
#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 17, 0)
#define WQ_PERCPU	0
#endif

#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 3, 0)
static inline void vm_flags_mod(struct vm_area_struct *vma, vm_flags_t set, vm_flags_t clear)
{
	vma->vm_flags = (vma->vm_flags | set) & ~clear;
}
#endif

#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 13, 0)
static inline void hrtimer_prepare(struct hrtimer *timer,
				   enum hrtimer_restart (*function)(struct hrtimer *timer),
				   clockid_t clock, enum hrtimer_mode mode)
{
	hrtimer_init(timer, clock, mode);
	timer->function = function;
}

/* By a macro, in case a stable kernel has been given the function. */
#define hrtimer_setup	hrtimer_prepare
#endif

/* Until a mapping could hold overlayfs's real file, its own path was the one to show. */
#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 7, 0)
#define file_user_path(file)	(&(file)->f_path)
#endif
#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 8, 0)
#define file_user_inode(file)	d_inode(file_user_path(file)->dentry)
#endif

#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 7, 0)
#define inode_get_mtime(inode)	((inode)->i_mtime)
#endif
#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 6, 0)
#define inode_get_ctime(inode)	((inode)->i_ctime)
#endif

/* Account for a call chain or raw part that the caller has put into a sample. */
static inline void perf_sample_grow(struct perf_sample_data *data, size_t bytes)
{
#if LINUX_VERSION_CODE >= KERNEL_VERSION(6, 3, 0)
	data->dyn_size += bytes;
#endif
}

/* The type that was asked for. perf rewrites attr.type for its two clocks. */
static inline u32 perf_event_type(const struct perf_event *perf)
{
#if LINUX_VERSION_CODE >= KERNEL_VERSION(6, 5, 0)
	return perf->orig_type;
#else
	return perf->attr.type;
#endif
}

static inline bool perf_event_has_bpf(const struct perf_event *perf)
{
#ifdef CONFIG_BPF_SYSCALL
	return READ_ONCE(perf->prog);
#else
	return false;
#endif
}

/*
 * arm64 stops before the instruction that hits a breakpoint, and steps over it
 * only for perf's own overflow handler. With any other it would hit for ever.
 */
static inline bool perf_can_take_samples(u32 type)
{
	return !IS_ENABLED(CONFIG_ARM64) || type != PERF_TYPE_BREAKPOINT;
}

/*
 * A task's software context names the PMU of its first event, and outlives that
 * event. It must not name one that can be unloaded, so let perf's own come first.
 */
static inline int perf_prepare_sw_context(struct task_struct *task)
{
#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 2, 0)
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_DUMMY,
		.disabled = 1,
	};
	struct perf_event *dummy = perf_event_create_kernel_counter(&attr, -1, task, NULL, NULL);

	if (IS_ERR(dummy))
		return PTR_ERR(dummy);
	perf_event_release_kernel(dummy);
#endif
	return 0;
}

/* A task had a context for hardware events, and one for software events. */
#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 2, 0)
#define PERF_TASK_CONTEXTS	perf_nr_task_contexts
#else
#define PERF_TASK_CONTEXTS	1
#endif

/* Under RCU, though the kernel's own field does not say so. */
static inline struct perf_event_context *perf_task_context(const struct task_struct *task,
							   unsigned int i)
{
#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 2, 0)
	return READ_ONCE(task->perf_event_ctxp[i]);
#else
	return READ_ONCE(task->perf_event_ctxp);
#endif
}

/* Is perf handing out a software event in this context? Older kernels keep that private. */
static __always_inline bool perf_is_delivering(void)
{
#if LINUX_VERSION_CODE >= KERNEL_VERSION(6, 11, 0)
	return current->perf_recursion[interrupt_context_level()];
#else
	return false;
#endif
}

/*
 * The time that perf would give @perf when its CPU's clock reads @now; see its
 * perf_event_time_now(). The lock of the event's context is held.
 */
static inline u64 perf_event_time_at(const struct perf_event *perf, u64 now)
{
#ifdef PERF_PMU_CAP_MEDIATED_VPMU
#define time_of(of, runs) \
	(((runs) ? now + READ_ONCE((of)->time.offset) : (of)->time.time) - \
	 (perf->attr.exclude_guest ? (of)->timeguest.time : 0))
#else
#define time_of(of, runs)	((runs) ? now + READ_ONCE((of)->timeoffset) : (of)->time)
#endif
#ifdef CONFIG_CGROUP_PERF
	if (perf->cgrp) {
		const struct perf_cgroup_info *info = per_cpu_ptr(perf->cgrp->info, perf->cpu);

		return time_of(info, READ_ONCE(info->active));
	}
#endif
	return time_of(perf->ctx, perf->ctx->is_active);
#undef time_of
}

/* The pages of rings that count against a user's perf_event_mlock_kb. */
static inline atomic_long_t *perf_user_pages(struct user_struct *user)
{
#ifdef HAVE_USER_PERF_MLOCK
	return &user->perf_mlock;
#else
	return &user->locked_vm;
#endif
}

/* Can a further mapping of a ring be charged to its maker? No munmap() refunds that. */
#define PERF_MAY_CHARGE_AGAIN	(LINUX_VERSION_CODE >= KERNEL_VERSION(6, 15, 0))

/* The start of perf's private struct perf_buffer. Check what it gives. */
struct perf_buffer_start {
	refcount_t refs;
	struct rcu_head rcu;
	int nr_pages;
	int overwrites;
	int paused;
	atomic_t poll;
	local_t reserved_head;
};

/* How the middle of perf's private struct perf_buffer is laid out. Check what it gives. */
struct perf_buffer_charge {
	struct list_head event_list;
	atomic_t mappings;
	unsigned long pinned_pages;
	struct user_struct *user;
};

/* The mappings made through @perf: an atomic_t, or later a refcount_t, which wraps one. */
static inline int perf_mmap_count(const struct perf_event *perf)
{
	static_assert(sizeof(perf->mmap_count) == sizeof(atomic_t));
	return atomic_read((const atomic_t *)&perf->mmap_count);
}

/*
 * A perf event lets go of its PMU's module just before it leaves the PMU's list,
 * and newer kernels refuse to unregister a PMU like ours until it has.
 */
static inline void perf_pmu_unregister_wait(struct pmu *pmu)
{
#if LINUX_VERSION_CODE >= KERNEL_VERSION(6, 16, 0)
	while (perf_pmu_unregister(pmu) == -EBUSY)
		msleep(20);
#else
	perf_pmu_unregister(pmu);
#endif
}

/* Newer kernels map a ring as bare frames, but its pages are still counted ones. */
static inline long get_mapped_frames(struct vm_area_struct *vma, unsigned long nr,
				     struct page **pages)
{
	unsigned long got = 0;

#if LINUX_VERSION_CODE >= KERNEL_VERSION(6, 12, 0)
	for (; got < nr; got++) {
		struct follow_pfnmap_args args = {
			.vma = vma,
			.address = vma->vm_start + got * PAGE_SIZE,
		};

		if (follow_pfnmap_start(&args))
			break;
		pages[got] = pfn_to_page(args.pfn);
		get_page(pages[got]);
		follow_pfnmap_end(&args);
		cond_resched();
	}
#endif
	return got ?: -EFAULT;
}

/*
 * Take references to the first @nr pages of a mapping of perf's ring, for
 * reading. The caller holds mmap_lock. Returns how many it got, or an errno.
 */
static inline long get_mapped_pages(struct vm_area_struct *vma, unsigned long nr,
				    struct page **pages)
{
	if (vma->vm_flags & VM_PFNMAP)
		return get_mapped_frames(vma, nr, pages);
#if LINUX_VERSION_CODE >= KERNEL_VERSION(6, 5, 0)
	return get_user_pages_remote(vma->vm_mm, vma->vm_start, nr, 0, pages, NULL);
#else
	return get_user_pages_remote(vma->vm_mm, vma->vm_start, nr, 0, pages, NULL, NULL);
#endif
}

/* A tracepoint for every new block request, in the context of its maker. */
#define HAVE_BLOCK_IO_START	(LINUX_VERSION_CODE >= KERNEL_VERSION(6, 5, 0))

#define HAVE_KPROBE_EVENTS	IS_ENABLED(CONFIG_KPROBE_EVENTS)
#define HAVE_UPROBES		IS_ENABLED(CONFIG_UPROBES)

/* The parameters of a struct uprobe_consumer's two handlers, and of its filter. */
#if LINUX_VERSION_CODE >= KERNEL_VERSION(6, 13, 0)
#define UPROBE_HANDLER_ARGS(...)	__VA_ARGS__, __u64 *cookie
#else
#define UPROBE_HANDLER_ARGS(...)	__VA_ARGS__
#endif
#if LINUX_VERSION_CODE >= KERNEL_VERSION(6, 12, 0)
#define UPROBE_FILTER_ARGS(...)			__VA_ARGS__
#else
#define UPROBE_FILTER_ARGS(consumer, mm)	consumer, enum uprobe_filter_ctx context, mm
#endif

/* Returns an ERR_PTR(), or a handle, which older kernels do without. */
static inline struct uprobe *uprobe_attach(struct inode *inode, loff_t offset,
					   struct uprobe_consumer *consumer)
{
#if LINUX_VERSION_CODE >= KERNEL_VERSION(6, 12, 0)
	return uprobe_register(inode, offset, 0, consumer);
#else
	return ERR_PTR(uprobe_register(inode, offset, consumer));
#endif
}

/* Waits for the handlers that are running. */
static inline void uprobe_detach(struct uprobe *uprobe, struct inode *inode, loff_t offset,
				 struct uprobe_consumer *consumer)
{
#if LINUX_VERSION_CODE >= KERNEL_VERSION(6, 12, 0)
	uprobe_unregister_nosync(uprobe, consumer);
	uprobe_unregister_sync();
#else
	uprobe_unregister(inode, offset, consumer);
#endif
}

/* Where a long has its @size least significant bytes. */
static inline size_t low_bytes_offset(size_t size)
{
	return IS_ENABLED(CONFIG_CPU_BIG_ENDIAN) ? sizeof(long) - size : 0;
}

/* As task_newtask passes them. Control-flow integrity tells the two apart. */
#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 18, 0)
#define clone_flags_t	unsigned long
#else
#define clone_flags_t	u64
#endif

#ifdef CONFIG_CGROUPS
#define HAVE_CGROUPS
#include <linux/cgroup.h>

/* The last name in a cgroup's path, with preemption off. Later kernels guard it by RCU. */
static inline const char *cgroup_own_name(const struct cgroup *cgroup)
{
#if LINUX_VERSION_CODE >= KERNEL_VERSION(6, 15, 0)
	return rcu_dereference_sched(cgroup->kn->name);
#else
	return cgroup->kn->name;
#endif
}
#endif

#ifdef CONFIG_MODULES
#define HAVE_MODULES
#include <linux/module.h>

/* Where a module's code starts, or with @init that which is freed after its init. */
static inline unsigned long module_text(const struct module *module, bool init, u32 *size)
{
#if LINUX_VERSION_CODE >= KERNEL_VERSION(6, 4, 0)
	const struct module_memory *part = &module->mem[init ? MOD_INIT_TEXT : MOD_TEXT];

	*size = part->size;
#else
	const struct module_layout *part = init ? &module->init_layout : &module->core_layout;

	*size = part->text_size;
#endif
	return (unsigned long)part->base;
}
#endif

#if defined(CONFIG_MODULES) && defined(CONFIG_KALLSYMS)
#define HAVE_MODULE_SYMBOLS
#endif

/* memmap=SIZE$ADDRESS */
#define HAVE_MEMMAP_OPTION	IS_ENABLED(CONFIG_X86)

/* The range that reserve_mem= has given that name. */
static inline bool find_boot_reservation(const char *name, phys_addr_t *start, phys_addr_t *size)
{
#if LINUX_VERSION_CODE >= KERNEL_VERSION(6, 12, 0)
	return reserve_mem_find_by_name(name, start, size);
#else
	return false;
#endif
}

/* Until then printk:console was one for the idle loop, and those warn in an NMI. */
#define CONSOLE_TRACEPOINT_TAKES_NMI	(LINUX_VERSION_CODE >= KERNEL_VERSION(6, 3, 0))

/* What a struct kmsg_dumper's callback is given, and the reason in that. */
#if LINUX_VERSION_CODE >= KERNEL_VERSION(6, 12, 0)
#define kmsg_dump_arg_t		typeof(struct kmsg_dump_detail *)
#define kmsg_dump_why(detail)	((detail)->reason)
#else
#define kmsg_dump_arg_t		enum kmsg_dump_reason
#define kmsg_dump_why(detail)	(detail)
#endif

/* Is PERF_SAMPLE_CGROUP an id in the version-2 hierarchy? It follows perf's controller. */
static inline bool perf_samples_default_cgroups(void)
{
#ifdef CONFIG_CGROUP_PERF
	return cgroup_subsys_enabled(perf_event_cgrp_subsys) &&
	       cgroup_subsys_on_dfl(perf_event_cgrp_subsys);
#else
	return false;
#endif
}

/* Registers from which perf will take this address and CPU mode for a sample. */
static inline void perf_fake_regs(struct pt_regs *regs, unsigned long ip, bool user)
{
	memset(regs, 0, sizeof(*regs));
	instruction_pointer_set(regs, ip);
#if defined(CONFIG_X86)
	regs->cs = user ? __USER_CS : __KERNEL_CS;
#elif defined(CONFIG_ARM64)
	regs->pstate = user ? PSR_MODE_EL0t : PSR_MODE_EL1h;
#endif
}

/* 6.1 got these in mid-series. Without them, code is only slower. */
#ifndef __uninitialized
#define __uninitialized
#endif
#ifndef __flatten
#define __flatten
#endif

/* Those of system calls were the first to call their probes with preemption on. */
#define PROBES_ARE_PREEMPTIBLE	(LINUX_VERSION_CODE >= KERNEL_VERSION(6, 13, 0))

/* Until all the others did too, our own turning it off is one more than perf's records show. */
#if PROBES_ARE_PREEMPTIBLE && LINUX_VERSION_CODE < KERNEL_VERSION(7, 0, 0)
#define probe_surplus_count(call)					\
	(IS_ENABLED(CONFIG_PREEMPT_COUNT) &&				\
	 (call)->flags & TRACE_EVENT_FL_TRACEPOINT && !tracepoint_is_faultable((call)->tp))
#else
#define probe_surplus_count(call)	0
#endif

/*
 * Has tracefs had no memory for this event's folder? During the boot, that may be yet to come.
 * Kernels from before eventfs make the fields after the folder, so their lack tells the same.
 */
#if LINUX_VERSION_CODE >= KERNEL_VERSION(6, 7, 0)
#define trace_event_lacks_files(file)	(system_state >= SYSTEM_RUNNING && !(file)->ei)
#else
#define trace_event_lacks_files(file)	false
#endif

/* What a record's flags tell of a request to reschedule that can wait. */
#ifdef CONFIG_ARCH_HAS_PREEMPT_LAZY
#define trace_flag_lazy() \
	(test_thread_flag(TIF_NEED_RESCHED_LAZY) ? TRACE_FLAG_NEED_RESCHED_LAZY : 0)
#else
#define trace_flag_lazy()	0
#endif

#if defined(CONFIG_FTRACE_SYSCALLS) && defined(ARCH_TRACE_IGNORE_COMPAT_SYSCALLS)
#define syscall_is_untraced_compat(regs)	arch_trace_is_compat_syscall(regs)
#else
#define syscall_is_untraced_compat(regs)	false
#endif

#ifdef CONFIG_SMP
#define migration_disabled_depth()	(current->migration_disabled)
#else
#define migration_disabled_depth()	0
#endif

/* Has a module been built apart from the kernel, and so perhaps from other trace headers? */
static inline bool module_is_out_of_tree(const struct module *module)
{
#ifdef CONFIG_MODULES
	return module && test_bit(TAINT_OOT_MODULE, &module->taints);
#else
	return false;
#endif
}

#endif /* _PERSISTENT_COMPAT_H */
