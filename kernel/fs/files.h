/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _PERSISTENT_FS_FILES_H
#define _PERSISTENT_FS_FILES_H

#include "core/event.h"

extern const struct persistent_files_ops persistent_files_ops;

#endif /* _PERSISTENT_FS_FILES_H */
