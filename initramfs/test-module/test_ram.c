// SPDX-License-Identifier: GPL-2.0
/*
 * /dev/test-ram reads and writes the "size" bytes of RAM at "address", as firmware
 * might between two boots. Not every guest kernel has /dev/mem.
 */
#include <linux/fs.h>
#include <linux/io.h>
#include <linux/miscdevice.h>
#include <linux/module.h>

static unsigned long address, size;
module_param(address, ulong, 0400);
module_param(size, ulong, 0400);

static void *base;

static ssize_t ram_read(struct file *file, char __user *buf, size_t count, loff_t *pos)
{
	/* A page at a time, since a hardened kernel refuses to copy across its objects. */
	return simple_read_from_buffer(buf, min(count, PAGE_SIZE), pos, base, size);
}

static ssize_t ram_write(struct file *file, const char __user *buf, size_t count, loff_t *pos)
{
	return simple_write_to_buffer(base, size, pos, buf, min(count, PAGE_SIZE)) ?: -ENOSPC;
}

static const struct file_operations ram_fops = {
	.owner	= THIS_MODULE,
	.read	= ram_read,
	.write	= ram_write,
};

static struct miscdevice ram_device = {
	.minor	= MISC_DYNAMIC_MINOR,
	.name	= "test-ram",
	.fops	= &ram_fops,
	.mode	= 0600,
};

static int __init test_ram_init(void)
{
	int err;

	base = memremap(address, size, MEMREMAP_WB);
	if (!base)
		return -ENXIO;
	err = misc_register(&ram_device);
	if (err)
		memunmap(base);
	return err;
}
module_init(test_ram_init);

static void __exit test_ram_exit(void)
{
	misc_deregister(&ram_device);
	memunmap(base);
}
module_exit(test_ram_exit);

MODULE_DESCRIPTION("Raw memory for the perf_persistent tests");
MODULE_LICENSE("GPL");
