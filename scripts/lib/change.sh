# SPDX-License-Identifier: GPL-2.0
# persist-ctl detach, release, start, stop and clear.

help_detach() {
	cat <<-'EOF'
		usage: persist-ctl detach NAME...

		Make events persistent, so that they outlive the processes that opened
		them. 'persist-ctl create' has done this already for its events.
	EOF
}

help_release() {
	cat <<-'EOF'
		usage: persist-ctl release NAME...

		Undo 'create' or 'detach'. An event and its records are freed at once,
		unless something still holds it; then this command says what does.
	EOF
}

help_start() {
	cat <<-'EOF'
		usage: persist-ctl start NAME

		Resume recording after 'stop' or 'create --disabled'. A frozen event is armed
		again, and new records overwrite those that it caught, so dump it first.
	EOF
}

help_stop() {
	cat <<-'EOF'
		usage: persist-ctl stop NAME

		Pause recording. The records stay, and nothing overwrites them.
	EOF
}

help_clear() {
	cat <<-'EOF'
		usage: persist-ctl clear NAME

		Discard the records, and set the counts and losses to zero.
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
		[ "$state" = alive ] || kind="$kind; it has exited, but passed the descriptor on"
		holders="${holders:+$holders, }${comm}[$pid] ($kind)"
	done 2>/dev/null <"$pmu/instances/$1/holders"
}

run_detach() {
	parse_names "$@"
	need_events
	change detached "$names"
}

run_release() {
	parse_names "$@"
	need_events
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
	change detached "$*"
	for name in $names; do
		find_holders "$name"
		[ -z "$holders" ] || note "'$name' is released, but lives on while it is held by $holders"
	done
}

# set_attribute FILE VALUE ARGUMENT...
set_attribute() {
	file=$1 setting=$2
	shift 2
	parse_names "$@"
	need_one_name
	need_event "$name"
	change "instances/$name/$file" "$setting"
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
