# SPDX-License-Identifier: GPL-2.0
# Where the shipped sets are, for create, change and apply. persist-io reads them.

sets_shipped=$lib/sets
[ -d "$sets_shipped" ] || [ "$lib" != "$here/lib" ] || sets_shipped=$here/sets

# sets_exec ARGUMENT...: become persist-io.
sets_exec() {
	PERSIST_CTL=$0 PERSIST_SETS=$sets_shipped exec "$io" "$@"
}
