# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh disable=SC2154 # common.sh comes first, and sets the variables.
# Finding, downloading and unpacking Debian's packages.

# Print bookworm or trixie, and fail on a host that is neither Debian 12 nor 13.
host_suite() {
	grep -qsx ID=debian /etc/os-release &&
		sed -n 's/^VERSION_CODENAME=//p' /etc/os-release | grep -x -e bookworm -e trixie
}

# ask_apt PROGRAM ARGUMENT...: only as an option does the file outrank the host's settings.
ask_apt() {
	LC_ALL=C "$@" ${archive_in_use:+-c "$archive_in_use/apt.conf"}
}

refresh_host() {
	note "Updating apt's package lists"
	as_root apt-get -qq update >&2
}

refresh_packages() {
	if [ -n "${archive_in_use:-}" ]; then
		note "Updating the package lists in $archive_in_use"
		ask_apt flock "$archive_in_use/lock" apt-get -qq update >&2
	else
		refresh_host
	fi
}

# debian_sources SUITE: the host's mirrors of Debian, which may not be its only archives,
# as sources of that suite and its updates.
debian_sources() {
	# shellcheck disable=SC2016 # These are apt's variables.
	apt-get indextargets --format '$(REPO_URI) $(CODENAME)' \
		'Origin: Debian' 'Identifier: Packages' 'Component: main' |
		sed -En "s/(.*) $(host_suite)(-updates|-security)?\$/deb \1 $1\2 main/p" | sort -u
}

# Runs may start together, and one that saw half the lists would choose an older kernel.
start_archive() (
	exec 9>"$archive_in_use/start.lock"
	flock 9
	[ ! -e "$archive_in_use/complete" ] || return 0
	[ -n "$(debian_sources "$1")" ] || refresh_host
	cd "$archive_in_use" || exit
	mkdir -p lists/partial archives/partial none
	: >status
	printf '%s\n' 'Package: linux-*' 'Pin: release n=*-backports' 'Pin-Priority: 990' >preferences
	debian_sources "${1%-backports}" | sed "p; s/ ${1%-backports} / $1 /" | sort -u >sources.list
	[ -s sources.list ] || die "apt has no mirror of Debian among its sources"
	refresh_packages
	: >complete
)

# use_archive SUITE[-backports] ARCHITECTURE: from here on, apt has another machine's view
# of the host's mirrors, with nothing installed. Its state is in the cache.
use_archive() {
	archive_in_use=$cache/apt-$1-$2
	mkdir -p "$archive_in_use"
	# The host's own settings, such as its proxy, still apply, but not its hooks.
	cat >"$archive_in_use/apt.conf.$$" <<-END
		#clear APT::Update;
		APT::Architecture "$2";
		#clear APT::Architectures;
		APT::Architectures { "$2"; };
		APT::Install-Recommends "false";
		APT::Sandbox::User "$(id -un)";
		Dir::Cache "$archive_in_use";
		Dir::Cache::pkgcache "pkgcache.bin";
		Dir::Etc::Preferences "$archive_in_use/preferences";
		Dir::Etc::PreferencesParts "$archive_in_use/none";
		Dir::Etc::SourceList "$archive_in_use/sources.list";
		Dir::Etc::SourceParts "$archive_in_use/none";
		Dir::State "$archive_in_use";
		Dir::State::Status "$archive_in_use/status";
	END
	mv "$archive_in_use/apt.conf.$$" "$archive_in_use/apt.conf"
	start_archive "$1"
}

# candidate PACKAGE: the version that apt would install.
candidate() {
	ask_apt apt-cache policy "$1" | sed -n 's/^ *Candidate: \([0-9]\)/\1/p'
}

# known_version PACKAGE: the same as part of a file's name; it fails if there is none.
known_version() (
	version=$(candidate "$1")
	if [ -z "$version" ]; then
		refresh_packages
		version=$(candidate "$1")
	fi
	[ -n "$version" ] || die "apt does not know $1; are Debian's security updates among its sources?"
	printf %s "$version" | tr -c 'A-Za-z0-9.-' _
)

# depends PACKAGE PATTERN: the dependencies whose names match.
depends() {
	ask_apt apt-cache depends "$1" | sed -n 's/^ *|\{0,1\}Depends: //p' | grep -- "$2"
}

# unpack DIR PACKAGE...: download packages and extract them, installing nothing.
unpack() (
	mkdir -p "$1/debs"
	cd "$1/debs" || exit
	shift
	set -- ask_apt apt-get -qq -o APT::Sandbox::User="$(id -un)" download "$@"
	# Mirrors drop old kernels, so stale lists are the usual cause of failure.
	"$@" || { refresh_packages && "$@"; } || die "the download failed; try again"
	for deb in *.deb; do
		dpkg-deb -x "$deb" .. || exit
	done
	cd .. && rm -r debs
)

# with_depends APT-ARGUMENT...: the packages, and all that they need, as words for unpack.
with_depends() {
	ask_apt apt-get -qq --simulate install "$@" | sed -n 's/^Inst \([^ ]*\) (\([^ ]*\) .*/\1=\2/p'
}

# unpack_tree DIR PACKAGE...: the same as unpack, with all that the packages need.
unpack_tree() (
	into=$1
	shift
	# shellcheck disable=SC2046 # One word a package.
	unpack "$into" $(with_depends "$@")
)

# fill_once DIR FUNCTION: have the function fill a folder of the cache, unless an earlier
# run has, and print the folder.
fill_once() {
	exec 9>"$1.lock"
	flock 9
	if [ ! -e "$1/complete" ]; then
		rm -rf "$1"
		mkdir "$1"
		"$2" >&2
		: >"$1/complete"
	fi
	printf '%s\n' "$1"
}
