// SPDX-License-Identifier: GPL-2.0
/*
 * Persistent perf events: recordings that outlive the process that made them.
 *
 * Recording needs little of the kernel, and the files need much more. So built
 * in, the two start at different times.
 */
#include <linux/module.h>

#include "core/budget.h"
#include "core/cgroups.h"
#include "core/hotplug.h"
#include "core/logbook.h"
#include "core/registry.h"
#include "crash/crash.h"
#include "defined/boot.h"
#include "direct/cpus.h"
#include "direct/syscalls.h"
#include "fs/commands.h"
#include "fs/control.h"
#include "fs/device.h"
#include "fs/files.h"
#include "fs/reserved.h"
#include "fs/transfer.h"
#include "lib/modules.h"
#include "lib/work.h"
#include "pmu/pmu.h"
#include "source/source.h"

static int __init init_recording(void)
{
	int err;

	persistent_budget_init();
	err = persistent_work_init();
	if (err)
		return err;
	err = persistent_cgroups_init();
	if (err)
		goto out_work;
	err = persistent_modules_init();
	if (err)
		goto out_cgroups;
	persistent_syscalls_init();
	err = persistent_direct_init();
	if (err)
		goto out_modules;
	err = persistent_hotplug_init();
	if (err)
		goto out_direct;
	return 0;

out_direct:
	persistent_direct_exit();
out_modules:
	persistent_modules_exit();
out_cgroups:
	persistent_cgroups_exit();
out_work:
	persistent_work_exit();
	return err;
}

static void exit_recording(void)
{
	persistent_hotplug_exit();
	persistent_direct_exit();
	persistent_modules_exit();
	persistent_cgroups_exit();
	persistent_work_exit();
}

/*
 * An event pins the module, but cannot stop a failing init. So once one can be
 * made, nothing may fail: the control device refuses to open until the end,
 * and the command files come last.
 */
static int __init init_files(void)
{
	int err;

	err = persistent_crash_init();
	if (err)
		return err;
	err = persistent_source_init();
	if (err)
		goto out_crash;
	err = persistent_device_init();
	if (err)
		goto out_source;
	err = persistent_pmu_init();
	if (err)
		goto out_device;
	err = persistent_control_init();
	if (err)
		goto out_pmu;
	err = persistent_commands_init(persistent_pmu_kobj());
	if (err)
		goto out_control;

	persistent_logbooks_start();
	persistent_registry_start_publishing(&persistent_files_ops);
	persistent_control_start();
	err = persistent_reserved_init();
	if (err)
		pr_err("cannot make /dev/persistent-reserved (%pe)\n", ERR_PTR(err));
	persistent_boot_create(true);
	return 0;

out_control:
	persistent_control_exit();
out_pmu:
	persistent_pmu_exit();
out_device:
	persistent_device_exit();
	persistent_transfer_exit();
out_source:
	persistent_source_exit();
out_crash:
	persistent_crash_exit();
	return err;
}

#ifdef MODULE

static int __init persistent_init(void)
{
	int err = init_recording();

	if (err)
		return err;
	err = init_files();
	if (err)
		exit_recording();
	return err;
}
module_init(persistent_init);

#else

/* perf, tracepoints and workqueues are up. The other CPUs join as if by hotplug. */
static int __init persistent_early_init(void)
{
	int err = init_recording();

	if (!err)
		persistent_boot_create(false);
	return err;
}
early_initcall(persistent_early_init);

/* From here on, an initcall may run on any of them. */
static int __init persistent_smp_init(void)
{
	if (persistent_hotplug_is_ready())
		persistent_hotplug_flush();
	return 0;
}
pure_initcall(persistent_smp_init);

/* A PMU has no folder in sysfs until perf's device_initcall. */
static int __init persistent_files_init(void)
{
	return persistent_hotplug_is_ready() ? init_files() : -ENODEV;
}
device_initcall_sync(persistent_files_init);

#endif

static void __exit persistent_exit(void)
{
	persistent_reserved_exit();
	persistent_commands_exit(persistent_pmu_kobj());
	persistent_control_exit();
	persistent_pmu_exit();
	persistent_device_exit();
	persistent_source_exit();
	persistent_crash_exit();
	exit_recording();
	persistent_transfer_exit();
	persistent_registry_exit();
}
module_exit(persistent_exit);

MODULE_DESCRIPTION("Persistent perf events");
MODULE_VERSION("0.5.0");
MODULE_LICENSE("GPL");
