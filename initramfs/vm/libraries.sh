# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# Copying a program out of a tree of unpacked packages. It needs common.sh.

# copy_from_tree TREE FILE ROOT: copy a program, with the libraries that it needs.
# It may be for another machine, so ldd cannot tell which those are.
copy_from_tree() (
	mkdir -p "$3/usr/bin"
	cp -L "$2" "$3/usr/bin/" || exit
	for name in $(readelf -l "$2" | sed -n 's/.*program interpreter: \(.*\)]/\1/p'); do
		mkdir -p "$3/usr${name%/*}"
		cp -L "$(library_in "$1" "${name##*/}")" "$3/usr$name" || exit
	done
	copy_libraries "$@"
)

library_in() {
	for library in "$1"/usr/lib/*-linux-gnu/"$2" "$1"/lib/*-linux-gnu/"$2"; do
		[ ! -e "$library" ] || { echo "$library" && return; }
	done
	die "$1 has no $2"
}

copy_libraries() (
	for name in $(readelf -d "$2" | sed -n 's/.*(NEEDED).*\[\(.*\)]/\1/p'); do
		library=$(library_in "$1" "$name") || exit
		copy=$3/usr/lib/${library##*/lib/}
		[ ! -e "$copy" ] || continue
		install -D "$library" "$copy" && copy_libraries "$1" "$library" "$3" || exit
	done
)
