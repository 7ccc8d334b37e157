#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# compile.sh OBJECT SYMVERS|- NM OBJDUMP CC ARGUMENT...
#
# Compile the probes of one trace header, without the classes that need a private type
# or a symbol that the core kernel does not export. If no class is to blame, compile
# none. perf then serves those tracepoints, so no kernel's header can break the build.
# With - the probes are built in, and may use any symbol. OBJECT.log says what was wrong.
set -eu

object=$1 exports=$2 nm=$3 objdump=$4
shift 4
log=$object.log
export LC_ALL=C

# Our trace/define_trace.h must be found first, and CC may be several words.
placed=
for word; do
	shift
	case $placed$word in
	-I*) set -- "$@" "-I${0%/*}/include" && placed=yes ;;
	esac
	set -- "$@" "$word"
done

# The symbols of the object that a module could not link to.
unexported() {
	[ "$exports" != - ] || return 0
	"$nm" -u "$object" | awk -v exports="$exports" '
		BEGIN { while ((getline <exports) > 0) if ($3 == "vmlinux" && NF == 4) linked[$2] }
		!($NF in linked) && $NF !~ /^persistent_/ { print $NF }'
}

# users SYMBOLS: the classes whose probes refer to any of them.
users() {
	"$objdump" -dr "$object" | awk -v symbols="$1" '
		BEGIN { split(symbols, list); for (i in list) wanted[list[i]] }
		/>:$/ { class = sub(/^<persistent_probe_/, "", $2) ? $2 : ""; sub(/[.>].*/, "", class) }
		$2 ~ /^R_/ { sub(/[-+]0x.*/, "", $3); if (class != "" && $3 in wanted) print class }'
}

# The classes that the compiler's messages blame.
uncompiled() {
	awk '/: In function / { class = sub(/.*persistent_(probe|size)_/, "") ? $0 : ""; sub(/[^A-Za-z0-9_].*/, "", class) }
		/: error: / && class != "" { print class }'
}

: >"$log"
while :; do
	if said=$("$@" 2>&1); then
		said=$(unexported)
		[ -n "$said" ] || exit 0
		blamed=$(users "$said" | sort -u)
	else
		blamed=$(printf '%s\n' "$said" | uncompiled | sort -u)
	fi
	printf '%s\n' "$said" >>"$log"
	before=$#
	for class in $blamed; do
		case " $* " in
		*" -DPERSISTENT_WITHOUT_$class "*) ;;
		*) set -- "$@" "-DPERSISTENT_WITHOUT_$class" && echo "left out: $class" >>"$log" ;;
		esac
	done
	[ $# -gt "$before" ] || break
done
echo "left out: all" >>"$log"
exec "$@" -DPERSISTENT_WITHOUT_ANY
