# SPDX-License-Identifier: GPL-2.0
# Sets of sources, such as @sched, for create and apply. docs/user/sets.md is the manual.
#
# A function that fails leaves the reason in $set_error. The command supplies
# 'set_note TEXT'. All this runs in an initramfs too.

shipped_sets=$lib/sets
[ -d "$shipped_sets" ] || [ "$lib" != "$here/lib" ] || shipped_sets=$here/sets
local_sets=/etc/persist-ctl.d/sets
tracepoints=''

# Begin an event.
forget_sets() {
	# A word for each source of each set: @SET/SOURCE.
	set_members=''
	# A word for each set: @SET/RATE, where RATE may be empty.
	set_rates=''
	set_size='' set_mode='' set_callchain=''
}

# match_glob GLOB: set $found to its tracepoints.
match_glob() {
	[ -n "$tracepoints" ] || tracepoints=$("$io" tracepoints) || return
	found=
	for tracepoint in $tracepoints; do
		# shellcheck disable=SC2254 # It is meant as a pattern.
		case $tracepoint in
		$1) found="$found $tracepoint" ;;
		esac
	done
}

# set_sources [@SET]: set $found to the sources of that set, or of all.
set_sources() {
	found=
	for set_member in $set_members; do
		[ "${1:-${set_member%/*}}" != "${set_member%/*}" ] || found="$found ${set_member#*/}"
	done
}

# drop_members PATTERN
drop_members() {
	set_kept=
	for set_member in $set_members; do
		# shellcheck disable=SC2254 # It is meant as a pattern.
		case $set_member in
		$1) ;;
		*) set_kept="$set_kept $set_member" ;;
		esac
	done
	set_members=$set_kept
}

# need_members @SET
need_members() {
	case $set_members in
	*" $1/"*) return 0 ;;
	esac
	set_error="$1: the set has no source that this kernel can record"
	return 1
}

# take_set_word @SET WORD
take_set_word() {
	case $2 in
	size=?*) set_size=$2 ;;
	mode=?*) set_mode=$2 ;;
	freq=?* | period=?*) its_rate=$2 ;;
	callchain) its_callchain=$2 ;;
	!callchain) its_callchain= ;;
	*=* | disabled)
		set_error='the only settings in a set are size=, mode=, freq=, period= and callchain'
		return 1
		;;
	@* | !@*)
		set_error='a set cannot name another'
		return 1
		;;
	! | \?* | */* | mem:* | *\\* | *[![:graph:]]*)
		set_error="a set takes tracepoints, globs of them, perf's names and TYPE:CONFIG, and needs no '?'"
		return 1
		;;
	!*) drop_members "$1/${2#!}" ;;
	*[*?[]*)
		set_error='cannot expand the glob'
		match_glob "$2" || return
		[ -n "$found" ] || set_note "skipping $2: no tracepoint matches"
		for tracepoint in $found; do
			set_members="$set_members $1/$tracepoint"
		done
		;;
	*) set_members="$set_members $1/$2" ;;
	esac
}

# read_set_file @SET FILE
read_set_file() {
	# A FIFO would hang the boot.
	if [ ! -f "$2" ] || [ ! -r "$2" ]; then
		set_error="$1: $2 is not a file that this user can read"
		return 1
	fi
	set_separators=$(printf ' \t\r,\357\273\277') set_line_number=0
	while IFS= read -r set_line || [ -n "$set_line" ]; do
		set_line_number=$((set_line_number + 1))
		# What follows the comma is a byte order mark.
		set_line=${set_line#"${set_separators#*,}"}
		IFS=${set_separators%,*},
		for set_word in ${set_line%%#*}; do
			unset IFS
			[ -z "$set_word" ] || take_set_word "$1" "$set_word" || {
				set_error="$2:$set_line_number: $set_word: $set_error"
				return 1
			}
		done
		unset IFS
	done <"$2"
}

# explain_unknown_set @SET
explain_unknown_set() {
	set_error="$1: no such set" known_sets=
	set +f
	for set_file in "$shipped_sets"/*.set "$local_sets"/*.set; do
		set_file=${set_file##*/}
		! is_name "${set_file%.set}" || is_listed "@${set_file%.set}" "$known_sets" ||
			known_sets="$known_sets @${set_file%.set}"
	done
	set -f
	# shellcheck disable=SC2086 # A list of words.
	suggest "$1" $known_sets
	set_error="$set_error; ${hint:-"the sets are${known_sets:-" missing from $shipped_sets"}"}"
}

# load_set @SET: add it to the event.
load_set() {
	case $set_rates in
	*" $1/"*) return 0 ;;
	esac
	its_rate='' its_callchain='' set_exists=''
	for set_file in "$shipped_sets/${1#@}.set" "$local_sets/${1#@}.set"; do
		is_name "${1#@}" || break
		[ -e "$set_file" ] || [ -h "$set_file" ] || continue
		read_set_file "$1" "$set_file" || return
		set_exists=1
	done
	if [ -z "$set_exists" ]; then
		explain_unknown_set "$1"
		return 1
	fi
	set_rates="$set_rates $1/$its_rate" set_callchain=${its_callchain:-$set_callchain}
}

# An event has one rate, and a profile's would silently thin out a trace beside it.
# choose_set_rate OTHER-SOURCES: set $its_rate.
choose_set_rate() {
	for set_word in $set_rates; do
		its_rate=${set_word#*/}
		[ -z "$its_rate" ] || break
	done
	[ -n "$its_rate" ] || return 0
	for set_member in $set_rates ${1:+/}; do
		[ "${set_member#*/}" != "$its_rate" ] || continue
		set_note "leaving out $its_rate of ${set_word%/*}, which would apply to the other sources too; give the set an event of its own"
		its_rate=
		return
	done
}

# choose_set_settings SETTINGS OTHER-SOURCES
# Sets $set_settings to those of the sets that SETTINGS, the user's own, leave open.
choose_set_settings() {
	set_settings='' its_rate=''
	case " $1" in
	*' mode='*) ;;
	*) set_settings=$set_mode ;;
	esac
	! is_listed mode=count "$1 $set_settings" || return 0
	case " $1" in
	*' size='*) ;;
	*) set_settings="$set_settings $set_size" ;;
	esac
	case " $1" in
	*' freq='* | *' period='*) ;;
	*) choose_set_rate "$2" ;;
	esac
	set_settings="$set_settings $its_rate"
	case " $1" in
	*' callchain'* | *' !callchain'*) ;;
	*) set_settings="$set_settings $set_callchain" ;;
	esac
}
