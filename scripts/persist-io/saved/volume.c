// SPDX-License-Identifier: GPL-2.0
/* A file among thousands, which holds no descriptor and as a rule no memory while it waits. */
#include "saved/open.h"
#include "saved/volume.h"

struct saved_file *volume_get(struct volume *volume)
{
	struct saved_file *file = volume->file;

	if (!file)
		return saved_file_open(volume->path);
	return container_reopen(&file->container, volume->path) ? file : NULL;
}

void volume_put(const struct volume *volume, struct saved_file *file)
{
	if (volume->file)
		container_close(&file->container);
	else
		file_free(file);
}
