# SPDX-License-Identifier: GPL-2.0
# The help of persist-ctl reserve.

help_reserve() {
	cat <<-'EOF'
		usage: persist-ctl reserve SIZE

		Print the boot options that set SIZE of memory aside on this machine, how to
		add them, and what will fit. Events with --survive keep their records there,
		for 'persist-ctl recover' to save after a crash. It changes nothing.

		SIZE is from 4M to 16G, and is rounded up to a whole M. Each boot uses half.
		It needs root, to see which addresses are in use.

		example: persist-ctl reserve 32M
	EOF
}
