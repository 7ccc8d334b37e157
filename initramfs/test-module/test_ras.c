// SPDX-License-Identifier: GPL-2.0
/*
 * Reports hardware errors that a guest has no hardware for. Write to a parameter:
 *
 *   mce      COUNT CPU BANK VENDOR STATUS MCG_STATUS MCG_CAP [CPUID IPID SYNDROME], in one burst
 *   firmware SEVERITY ADDRESS, as GHES hands a memory error to the machine-check code
 *   edac     0xADDRESS, at which a driver is to report each machine check again; 0 for none
 *   mc       TYPE COUNT ADDRESS LABEL
 *   aer      SEVERITY STATUS DEVICE
 *   extlog, non_standard, arm   SEVERITY
 *   memory_failure              PFN
 *   cxl      TRACEPOINT FIRST SECOND [OFFSET:BYTES...]: see cxl_set()
 *
 * Registers and addresses are hexadecimal. Not all ras tracepoints are exported,
 * so they are found by name, and their probes called with the kernel's arguments.
 */
#include <linux/cdev.h>
#include <linux/cper.h>
#include <linux/ctype.h>
#include <linux/device.h>
#include <linux/mm.h>
#include <linux/module.h>
#include <linux/tracepoint.h>

#ifdef CONFIG_X86_MCE
#include <asm/mce.h>
#endif

struct search {
	const char *name;
	struct tracepoint *found;
};

static void compare_name(struct tracepoint *tracepoint, void *data)
{
	struct search *search = data;

	if (!strcmp(tracepoint->name, search->name))
		search->found = tracepoint;
}

/* The function that calls all of a tracepoint's probes, or NULL. */
static void *find_iterator(const char *name)
{
	struct search search = { .name = name };

	for_each_kernel_tracepoint(compare_name, &search);
	return search.found ? search.found->iterator : NULL;
}

/* The caller declares @iterator, with the tracepoint's own prototype. */
#define fire(name, iterator, ...) ({				\
	typeof(iterator) __call = find_iterator(name);		\
								\
	if (__call) {						\
		preempt_disable();				\
		__call(NULL, __VA_ARGS__);			\
		preempt_enable();				\
	}							\
	__call ? 0 : -ENODEV;					\
})

static int report_mc(unsigned int type, int count, unsigned long address, const char *label)
{
	void (*iterator)(void *data, unsigned int type, const char *message, const char *label,
			 int count, u8 controller, s8 top, s8 middle, s8 low, unsigned long address,
			 u8 grain_bits, unsigned long syndrome, const char *detail);

	return fire("mc_event", iterator, type, "read error", label, count, 1, 2, 0, -1, address, 6,
		    0xbeef, "rank 3");
}

#ifdef CONFIG_X86_MCE
static int mce_set(const char *text, const struct kernel_param *param)
{
	/* Newer kernels take a structure that goes on after this one. */
	struct {
		struct mce mce;
		u64 more[32];
	} error = {};
	struct mce *mce = &error.mce;
	unsigned int count;

	if (sscanf(text, "%u %u %hhu %hhu %llx %llx %llx %x %llx %llx", &count, &mce->extcpu,
		   &mce->bank, &mce->cpuvendor, &mce->status, &mce->mcgstatus, &mce->mcgcap,
		   &mce->cpuid, &mce->ipid, &mce->synd) < 7)
		return -EINVAL;
	/* The kernel looks the bank up in that CPU's tables. */
	if (mce->extcpu >= nr_cpu_ids || !cpu_online(mce->extcpu))
		return -EINVAL;

	/* As in a storm, the kernel's worker gets no turn until the end. */
	local_irq_disable();
	for (mce->addr = 1; mce->addr <= count; mce->addr++)
		mce_log((void *)&error);
	local_irq_enable();
	return 0;
}

module_param_call(mce, mce_set, NULL, NULL, 0200);

#ifdef CONFIG_ACPI_APEI
static int firmware_set(const char *text, const struct kernel_param *param)
{
	struct cper_sec_mem_err error = { .validation_bits = CPER_MEM_VALID_PA };
	int severity;

	if (sscanf(text, "%d %llx", &severity, &error.physical_addr) != 2)
		return -EINVAL;
	/* It reads this CPU's number, and expects to stay there. */
	preempt_disable();
	apei_mce_report_mem_error(severity, &error);
	preempt_enable();
	return 0;
}

module_param_call(firmware, firmware_set, NULL, NULL, 0200);
#endif

static unsigned long edac;
module_param(edac, ulong, 0200);

static int decode(struct notifier_block *block, unsigned long unused, void *mce)
{
	if (edac)
		report_mc(0, 1, edac, "DIMM_C1");
	return NOTIFY_DONE;
}

static struct notifier_block decoder = { .notifier_call = decode, .priority = MCE_PRIO_EDAC };

static int __init test_ras_init(void)
{
	mce_register_decode_chain(&decoder);
	return 0;
}

static void __exit test_ras_exit(void)
{
	mce_unregister_decode_chain(&decoder);
}

module_init(test_ras_init);
module_exit(test_ras_exit);
#endif

static int mc_set(const char *text, const struct kernel_param *param)
{
	unsigned int type, count;
	unsigned long address;
	int label;

	if (sscanf(text, "%u %u %lx %n", &type, &count, &address, &label) != 3)
		return -EINVAL;
	return report_mc(type, count, address, text + label);
}

/* Older kernels do not take the last argument. */
static int aer_set(const char *text, const struct kernel_param *param)
{
	void (*iterator)(void *data, const char *device, u32 status, u8 severity, u8 has_header,
			 void *header, const char *bus);
	u32 status;
	u8 severity;
	int device;

	if (sscanf(text, "%hhu %x %n", &severity, &status, &device) != 2)
		return -EINVAL;
	return fire("aer_event", iterator, text + device, status, severity, 0, NULL, "PCIe");
}

static int extlog_set(const char *text, const struct kernel_param *param)
{
	void (*iterator)(void *data, struct cper_sec_mem_err *error, u32 sequence,
			 const guid_t *fru, const char *fru_text, u8 severity);
	struct cper_sec_mem_err error = {
		.validation_bits = CPER_MEM_VALID_PA,
		.physical_addr = 0x7000,
	};
	u8 severity;

	return kstrtou8(text, 0, &severity) ?:
	       fire("extlog_mem_event", iterator, &error, 1, &guid_null, "DIMM_B2", severity);
}

static int non_standard_set(const char *text, const struct kernel_param *param)
{
	void (*iterator)(void *data, const guid_t *type, const guid_t *fru, const char *fru_text,
			 u8 severity, const u8 *bytes, u32 length);
	static const u8 bytes[] = { 0xab, 0xcd };
	u8 severity;

	return kstrtou8(text, 0, &severity) ?:
	       fire("non_standard_event", iterator, &guid_null, &guid_null, "riser", severity,
		    bytes, sizeof(bytes));
}

/* Older kernels take only the first argument. */
static int arm_set(const char *text, const struct kernel_param *param)
{
	void (*iterator)(void *data, const struct cper_sec_proc_arm *error, const u8 *info,
			 u32 info_length, const u8 *context, u32 context_length, const u8 *vendor,
			 u32 vendor_length, u8 severity, int cpu);
	const struct cper_sec_proc_arm error = {};
	u8 severity;

	return kstrtou8(text, 0, &severity) ?:
	       fire("arm_event", iterator, &error, "", 0, "", 0, "", 0, severity, 5);
}

static int memory_failure_set(const char *text, const struct kernel_param *param)
{
	void (*iterator)(void *data, unsigned long pfn, int type, int result);
	unsigned long pfn;

	return kstrtoul(text, 16, &pfn) ?:
	       fire("memory_failure_event", iterator, pfn, MF_MSG_BUDDY, MF_RECOVERED);
}

/* The driver's headers are not installed. Wherever it looks for the serial number, it finds it. */
static u64 cxl_state[512] = { [0 ... 511] = 0x5e71a1 };
static struct device cxl_host = { .init_name = "0000:0d:00.0" };
static struct device cxl_port = { .init_name = "0000:0c:00.0", .parent = &cxl_host };
static struct {
	struct device dev;
	struct cdev cdev;
	void *state;
} cxl_memdev = { .dev = { .init_name = "mem0", .parent = &cxl_host }, .state = cxl_state };

static int fill_record(u8 *record, size_t size, const char *text)
{
	unsigned int offset;
	int used;

	memset(record, 0, size);
	while (sscanf(text, " %u:%n", &offset, &used) == 1)
		for (text += used; offset < size && isxdigit(text[0]) && text[1]; text += 2) {
			const char digits[] = { text[0], text[1], 0 };

			if (kstrtou8(digits, 16, record + offset++))
				return -EINVAL;
		}
	return *text ? -EINVAL : 0;
}

/*
 * The bytes go into a zeroed record, which is laid out as the CXL specification says. FIRST and
 * SECOND are the status and the first error of a protocol error; the action and the flags of
 * poison; and otherwise the log and the host's address.
 */
static int cxl_set(const char *text, const struct kernel_param *param)
{
	void (*protocol)(void *data, void *device, u32 status, u32 first, void *header);
	void (*poison)(void *data, void *device, void *region, void *record, u8 flags, u64 time,
		       int action);
	void (*media)(void *data, void *device, int log, void *region, u64 address, void *record,
		      void *later);
	void (*generic)(void *data, void *device, int log, const uuid_t *type, void *record);
	void (*plain)(void *data, void *device, int log, void *record);
	static u8 record[512] __aligned(8);
	u64 first, second;
	char name[48];
	int used;

	if (sscanf(text, "%47s %llx %llx%n", name, &first, &second, &used) != 3 ||
	    fill_record(record, sizeof(record), text + used))
		return -EINVAL;
	if (strstr(name, "port_aer"))
		return fire(name, protocol, &cxl_port, first, second, record);
	if (strstr(name, "aer"))
		return fire(name, protocol, &cxl_memdev, first, second, record);
	if (!strcmp(name, "cxl_poison"))
		return fire(name, poison, &cxl_memdev, NULL, record, second, 0, first);
	/* Newer kernels take an alias of the address before the record. */
	if (!strcmp(name, "cxl_dram") || !strcmp(name, "cxl_general_media"))
		return fire(name, media, &cxl_memdev, first, NULL, second, record, record);
	if (!strcmp(name, "cxl_generic_event"))
		return fire(name, generic, &cxl_memdev, first, &uuid_null, record);
	return fire(name, plain, &cxl_memdev, first, record);
}

module_param_call(cxl, cxl_set, NULL, NULL, 0200);
module_param_call(mc, mc_set, NULL, NULL, 0200);
module_param_call(aer, aer_set, NULL, NULL, 0200);
module_param_call(extlog, extlog_set, NULL, NULL, 0200);
module_param_call(non_standard, non_standard_set, NULL, NULL, 0200);
module_param_call(arm, arm_set, NULL, NULL, 0200);
module_param_call(memory_failure, memory_failure_set, NULL, NULL, 0200);

MODULE_DESCRIPTION("Hardware errors for the tests of perf_persistent");
MODULE_LICENSE("GPL");
