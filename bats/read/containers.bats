#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# A container's programs are never named from the host's files of the same path, size and time.
# shellcheck disable=SC2016 # The inner shells expand these.

load ../lib/helpers
load ../lib/symbols

# twins HOST CONTAINER: those actors as 'app' and 'image/app', as a reproducible build leaves them.
twins() {
	mkdir -p image
	cp "/usr/bin/actor-$1" app
	cp "/usr/bin/actor-$2" image/app
	truncate -s 100000 app image/app
	touch -d '2001-01-01 00:00' app image/app
}

# contained SCRIPT: run it until it stays, where 'app' is a copy that only it has.
contained() {
	rm -f staying
	unshare -m dash -c 'mkdir -p own; mount -t tmpfs none own; cp -p image/app own
		mount --bind own/app app; '"$1" &
	wait_until 10 test -e staying
}

is_zombie() {
	grep -q '^State:.Z' "/proc/$1/status"
}

end_container() {
	kill -9 $!
	wait $! || :
}

comes_and_goes() {
	persist-ctl create a -e "$EMIT" -g
	./app 1
	contained 'exec ./app 2 stay'
	both a "act_$2=2 act_$1=1"
	end_container
	both a "?=2 act_$1=1"
	noted '/app: the file has been replaced since, or was in a container'

	persist-ctl clear a
	contained 'exec ./app leave 3 stay'
	wait_until 10 is_zombie $!
	both a "act_$2=3"
	end_container

	persist-ctl clear a
	contained './app 4; exec actor-pie stay'
	both a "act_$2=4"
}

@test "a container's file is found while any thread is left there, and the host's never stands in" {
	twins red blue
	comes_and_goes red blue

	# The same build will do, in another container or put back.
	end_container
	reported a '?=4'
	contained 'exec actor-pie stay'
	both a act_blue=4
	end_container
	cp image/app app
	both a act_blue=4
}

@test "so too for programs with no build id" {
	twins tan sky
	comes_and_goes tan sky

	persist-ctl clear a
	./app 1
	reported a act_tan=1
	cp -p image/app app
	both a '?=1'
}

@test "a process that ran chroot() leads to the files of its like" {
	twins tan sky
	mkdir jail
	persist-ctl create a -e "$EMIT" -g
	unshare -m dash -c 'mount -t tmpfs none jail; cp -p image/app jail; mkdir jail/usr jail/out
		mount --bind /usr jail/usr; mount --bind . jail/out; cp -a /lib /lib64 /bin jail
		exec chroot jail dash -c "/app 2; cd out; exec actor-pie stay"' &
	wait_until 10 test -e staying
	both a act_sky=2
}

@test "on overlayfs, files are told apart though stat() gives other devices than the maps" {
	modprobe -q overlay || grep -qw overlay /proc/filesystems || skip 'requires overlayfs'
	twins tan sky
	mkdir merged host guest upper work
	persist-ctl create a -e "$EMIT" -g

	# Each layer is a file system of its own, in which the program has the same inode.
	unshare -m dash -c 'mount -t tmpfs none host; cp -p app host
		mount -t overlay -o lowerdir=host:image none merged; merged/app 1
		unshare -m dash -c "mount -t tmpfs none guest; cp -p image/app guest
			mount -t overlay -o lowerdir=guest,upperdir=upper,workdir=work none merged
			merged/app 2; exec actor-pie stay" &
		until [ -e staying ]; do sleep 0.1; done
		[ "$(stat -c %i host/app)" = "$(stat -c %i "/proc/$!/cwd/guest/app")" ] || exit
		persist-ctl report a --folded >alive
		kill $!; wait
		persist-ctl report a --folded >gone'
	assert_equal "$(tally_acts '{ weight = $NF }' <alive)" 'act_sky=2 act_tan=1'
	assert_equal "$(tally_acts '{ weight = $NF }' <gone)" '?=2 act_tan=1'
}
