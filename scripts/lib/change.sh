# SPDX-License-Identifier: GPL-2.0
# persist-ctl detach, release, start, stop, clear, freeze and snapshot.

help_detach() {
	cat <<-'EOF'
		usage: persist-ctl detach NAME...

		Make events persistent, so that they outlive the processes that opened
		them. 'persist-ctl create' has done this already for its events.
	EOF
}

help_release() {
	cat <<-'EOF'
		usage: persist-ctl release NAME... [--companions]
		       persist-ctl release --all

		Undo 'create' or 'detach'. An event, its records and its snapshots are freed at
		once, unless something still holds it or reads a snapshot; then this command
		says what does. A snapshot can also be released by itself.

		  --companions  also release NAME--late1 and on, which 'apply' has made for
		                sources that appeared later
		  --all         release every event that is detached
	EOF
}

help_start() {
	cat <<-'EOF'
		usage: persist-ctl start NAME [--companions]

		Resume recording after 'stop' or 'create --disabled'. A frozen event is armed
		again, and new records overwrite those that it caught, so dump it first.

		  --companions  also start NAME--late1 and on, which 'apply' has made
	EOF
}

help_stop() {
	cat <<-'EOF'
		usage: persist-ctl stop NAME [--companions]

		Pause recording. The records stay, and nothing overwrites them.

		  --companions  also stop NAME--late1 and on, which 'apply' has made
	EOF
}

help_clear() {
	cat <<-'EOF'
		usage: persist-ctl clear NAME [--companions]

		Discard the records, and set the counts and losses to zero.

		  --companions  also clear NAME--late1 and on, which 'apply' has made
	EOF
}

help_freeze() {
	cat <<-'EOF'
		usage: persist-ctl freeze NAME [--companions]

		Stop recording and keep the records, as a trigger would, but at once. Unlike
		'stop', it is announced: 'wait' returns, and the udev rule saves a dump. The
		event needs no trigger. 'persist-ctl start NAME' resumes it.

		  --companions  also freeze NAME--late1 and on, which 'apply' has made
	EOF
}

help_snapshot() {
	cat <<-'EOF'
		usage: persist-ctl snapshot NAME [--companions]

		Copy the records to a frozen event, NAME--snapN, and print its name. The event
		goes on recording, and needs no trigger. It keeps its newest 2 snapshots, or as
		many as 'create --snapshots' said, and they go with it.

		  --companions  also take one of NAME--late1 and on, which 'apply' has made
	EOF
}

# change FILE TEXT: write to one of the module's files, under $pmu.
change() {
	"$io" write "$command$names" "$1" "$2" || exit 1
}

# find_holders NAME: set $holders to words about what holds the event, if it exists.
find_holders() {
	holders=
	while read -r kind pid state comm; do
		[ "$kind" != snapshot ] || kind='through a snapshot'
		[ "$state" = alive ] || kind="$kind; it has exited, but passed the descriptor on"
		holders="${holders:+$holders, }${comm}[$pid] ($kind)"
	done 2>/dev/null <"$pmu/instances/$1/holders"
}

# find_companions NAME [FILE VALUE]: set $companions to those that are not in $names, and whose
# FILE does not have that value yet.
find_companions() {
	companions=
	set +f
	for folder in "$pmu/instances/$1"--late[0-9]*; do
		companion=${folder##*/}
		case ${companion#"$1"--late} in
		*[!0-9]*) continue ;;
		esac
		! is_listed "$companion" "$names" || continue
		if [ $# -gt 1 ]; then
			read -r value 2>/dev/null <"$folder/$2" || continue
			[ "$value" != "$3" ] || continue
		fi
		companions="$companions $companion"
	done
	set -f
}

# is_snapshot NAME: also sets $parent. Anybody may call an event NAME--snap1.
is_snapshot() {
	case $1 in
	*--snap*) read -r parent 2>/dev/null <"$pmu/instances/$1/snapshot_of" && [ -n "$parent" ] ;;
	*) return 1 ;;
	esac
}

# find_snapshots NAME: set $snapshots to those that are detached, and not in $names.
find_snapshots() {
	snapshots=
	read -r latest 2>/dev/null <"$pmu/instances/$1/latest_snapshot" || return 0
	[ -n "$latest" ] || return 0
	set +f
	for folder in "$pmu/instances/$1"--snap[0-9]*; do
		is_snapshot "${folder##*/}" || continue
		read -r detached 2>/dev/null <"$folder/detached" || continue
		[ "$parent $detached" = "$1 1" ] || continue
		is_listed "${folder##*/}" "$names" || snapshots="$snapshots ${folder##*/}"
	done
	set -f
}

# release_snapshots NAMES: one by one, since a newer one may take the place of any meanwhile.
release_snapshots() {
	for snapshot in $1; do
		folder=$pmu/instances/$snapshot
		[ -d "$folder" ] || continue
		said=$("$io" write "release $snapshot" detached "!$snapshot" 2>&1) && continue
		[ ! -d "$folder" ] || die "${said#persist-ctl: }"
	done
}

run_detach() {
	parse_names "$@"
	need_events
	change detached "$names"
}

# Set $names to the detached events and $along to the snapshots, and tell of the others.
choose_all() {
	[ -z "$names" ] || usage_error "--all takes no name, but got:$names"
	set +f
	for folder in "$pmu"/instances/*; do
		read -r detached 2>/dev/null <"$folder/detached" || continue
		if [ "$detached" = 0 ]; then
			find_holders "${folder##*/}"
			note "'${folder##*/}' stays, since it is not detached${holders:+; it is held by $holders}"
		elif is_snapshot "${folder##*/}"; then
			along="$along ${folder##*/}"
		else
			names="$names ${folder##*/}"
		fi
	done
	set -f
}

run_release() {
	flags='--all --companions' along=''
	parse_names "$@"
	if is_listed --all "$given"; then
		choose_all
		if [ -z "$names" ]; then
			release_snapshots "$along"
			return
		fi
	else
		need_events
		! is_listed --companions "$given" || for name in $names; do
			find_companions "$name" detached 0
			names="$names$companions"
		done
		for name in $names; do
			find_snapshots "$name"
			along="$along$snapshots"
		done
	fi
	for name in $names; do
		read -r detached 2>/dev/null <"$pmu/instances/$name/detached" || continue
		[ "$detached" = 0 ] || continue
		find_holders "$name"
		die "'$name' is not detached; it goes when nothing holds it${holders:+, and is held by $holders}"
	done
	set --
	for name in $names; do
		set -- "$@" "!$name"
	done
	# With all the names, a message could lose its cause to the limit of a line.
	if is_listed --all "$given"; then
		"$io" write 'release all events' detached "$*" || exit 1
	else
		change detached "$*"
		[ -z "$along" ] || note "also released the snapshots:$along"
	fi
	# They have gone with their events, but for those of one that is still held.
	release_snapshots "$along"
	for name in $names; do
		find_holders "$name"
		[ -z "$holders" ] || note "'$name' is released, but lives on while it is held by $holders"
		is_listed --all "$given" || find_companions "$name" detached 0
		[ -z "${companions-}" ] ||
			note "the companions of '$name' are left behind; run 'persist-ctl release$companions', or use --companions next time"
	done
}

# note_if_ended NAME: the module takes a start of an event whose processes are gone, to no effect.
note_if_ended() {
	folder=$pmu/instances/$1
	{ read -r pid <"$folder/pid" && read -r enabled <"$folder/enable" &&
		read -r frozen <"$folder/frozen"; } 2>/dev/null || return 0
	[ -z "$pid" ] || [ "$enabled$frozen" != 00 ] ||
		note "'$1' stays stopped, since process $pid and all its descendants have exited"
}

# for_companions COMMAND...: run it for each of $companions of $name, or name those left out.
for_companions() {
	[ -n "$companions" ] || return 0
	if ! is_listed --companions "$given"; then
		note "the companions of '$name' are left as they were:$companions; --companions includes them"
		return
	fi
	# One that fails must not keep the others out of step.
	status=0
	for companion in $companions; do
		"$@" "$companion" || status=1
	done
	return "$status"
}

# take_one_event ARGUMENT...: set $name.
take_one_event() {
	flags=--companions
	parse_names "$@"
	need_one_name
	need_event "$name"
}

write_setting() {
	"$io" write "$command $1" "instances/$1/$file" "$setting"
}

# set_attribute FILE VALUE ARGUMENT...
set_attribute() {
	file=$1 setting=$2
	shift 2
	take_one_event "$@"
	if [ "$command" != stop ] && is_snapshot "$name"; then
		die "cannot $command $name: it is a snapshot, which stays as it was taken; $command '$parent', or release the snapshot"
	fi
	write_setting "$name" || exit 1
	[ "$file$setting" != enable1 ] || note_if_ended "$name"
	if [ "$file" = enable ]; then
		find_companions "$name" enable "$setting"
	else
		find_companions "$name"
	fi
	for_companions write_setting
}

run_start() {
	set_attribute enable 1 "$@"
}

run_stop() {
	set_attribute enable 0 "$@"
}

run_clear() {
	set_attribute clear 1 "$@"
}

run_freeze() {
	take_one_event "$@"
	"$io" freeze "$name" || exit 1
	find_companions "$name" frozen 1
	for_companions "$io" freeze
}

run_snapshot() {
	take_one_event "$@"
	"$io" snapshot "$name" || exit 1
	find_companions "$name"
	for_companions "$io" snapshot
}
