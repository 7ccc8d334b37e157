/* SPDX-License-Identifier: GPL-2.0 */
/* cppcheck is not given the kernel's headers; these let it parse code that uses them. */
#define KERNEL_VERSION(a, b, c) (((a) << 16) + ((b) << 8) + (c))
#define LINUX_VERSION_CODE KERNEL_VERSION(6, 12, 0)
#define IS_ENABLED(option) 1
#define __stringify(x) #x
#define __user
#define __rcu
#define __percpu
#define __init
#define __exit
/* kernel/direct/Kbuild defines it. */
#define PERSISTENT_HEADERS(each) each(sched)

/* cppcheck gives up on a file at the first loop macro that it does not know. */
#define EACH(item) for (; ((item) = next_item());)
#define list_for_each_entry(item, ...) EACH(item)
#define list_for_each_entry_rcu(item, ...) EACH(item)
#define list_for_each_entry_reverse(item, ...) EACH(item)
#define list_for_each_entry_safe(item, ...) EACH(item)
#define hlist_for_each_entry(item, ...) EACH(item)
#define hash_for_each_possible(table, item, ...) EACH(item)
#define idr_for_each_entry(idr, item, id) EACH(item)
#define xa_for_each(array, index, item) EACH(item)
#define for_each_cpu(cpu, mask) EACH(cpu)
#define for_each_cpu_and(cpu, ...) EACH(cpu)
#define for_each_thread(process, thread) EACH(thread)
#define for_each_online_cpu(cpu) EACH(cpu)
#define for_each_possible_cpu(cpu) EACH(cpu)
#define for_each_present_cpu(cpu) EACH(cpu)
#define for_each_available_child_of_node(parent, node) EACH(node)
