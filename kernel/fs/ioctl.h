/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Copying ioctl arguments that start with their own size, and may have been
 * built against an older or a newer header.
 */
#ifndef _PERSISTENT_FS_IOCTL_H
#define _PERSISTENT_FS_IOCTL_H

#include <linux/uaccess.h>

/* @least is the size that the structure had when it was first released. */
static inline int persistent_arg_get_grown(void *arg, size_t size, size_t least,
					   const void __user *from)
{
	u32 user_size;
	int err;

	if (get_user(user_size, (const u32 __user *)from))
		return -EFAULT;
	if (user_size < least)
		return -EINVAL;
	if (user_size > PAGE_SIZE)
		return -E2BIG;
	err = copy_struct_from_user(arg, size, from, user_size);
	/* The copy has read it a second time, and it may have changed. */
	*(u32 *)arg = user_size;
	return err;
}

static inline int persistent_arg_get(void *arg, size_t size, const void __user *from)
{
	return persistent_arg_get_grown(arg, size, size, from);
}

static inline int persistent_arg_put(void __user *to, void *arg, size_t size)
{
	*(u32 *)arg = size;
	return copy_to_user(to, arg, size) ? -EFAULT : 0;
}

/* @arg still starts with the size that the caller gave. */
static inline int persistent_arg_put_grown(void __user *to, void *arg, size_t size)
{
	return persistent_arg_put(to, arg, min_t(size_t, size, *(u32 *)arg));
}

#endif /* _PERSISTENT_FS_IOCTL_H */
