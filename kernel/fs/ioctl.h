/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Copying ioctl arguments that start with their own size, and may have been
 * built against an older or a newer header.
 */
#ifndef _PERSISTENT_FS_IOCTL_H
#define _PERSISTENT_FS_IOCTL_H

#include <linux/uaccess.h>

/* No structure has grown yet, so a smaller one is an error, not an older one. */
static inline int persistent_arg_get(void *arg, size_t size, const void __user *from)
{
	u32 user_size;

	if (get_user(user_size, (const u32 __user *)from))
		return -EFAULT;
	if (user_size < size)
		return -EINVAL;
	if (user_size > PAGE_SIZE)
		return -E2BIG;
	return copy_struct_from_user(arg, size, from, user_size);
}

static inline int persistent_arg_put(void __user *to, void *arg, size_t size)
{
	*(u32 *)arg = size;
	return copy_to_user(to, arg, size) ? -EFAULT : 0;
}

#endif /* _PERSISTENT_FS_IOCTL_H */
