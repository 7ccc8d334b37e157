# SPDX-License-Identifier: GPL-2.0
# make install O=DIR [DESTDIR=DIR] [prefix=DIR] [systemdir=DIR]
#
# Install what ties the tools into a system. O is where persist-io was built.

prefix ?= /usr/local
# Debian 12 wants units and udev rules in /lib.
systemdir ?= $(prefix)/lib

man := ../../docs/man
units := perf-persistent-apply.service perf-persistent-ras.service perf-persistent-dump@.service \
	perf-persistent-archive@.service perf-persistent-archive-last@.service \
	perf-persistent-recover.service

install:
	PATH='$(O)':"$$PATH" $(man)/generate ../persist-ctl >$(O)/persist-ctl.1
	for unit in $(units); do \
		sed 's|@bindir@|$(prefix)/bin|' $$unit.in >$(O)/$$unit || exit; \
	done
	install -D -m 644 -t '$(DESTDIR)$(prefix)/share/man/man1' $(O)/persist-ctl.1 $(man)/*.1
	install -D -m 644 -t '$(DESTDIR)$(systemdir)/systemd/system' $(addprefix $(O)/,$(units)) *.timer
	install -D -m 644 -t '$(DESTDIR)$(systemdir)/udev/rules.d' *.rules
	install -D -m 644 sysusers.conf '$(DESTDIR)$(prefix)/lib/sysusers.d/perf-persistent.conf'
	install -D -m 644 completion.bash \
		'$(DESTDIR)$(prefix)/share/bash-completion/completions/persist-ctl'

.PHONY: install
