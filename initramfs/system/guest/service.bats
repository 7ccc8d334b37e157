# SPDX-License-Identifier: GPL-2.0
# docs/howto/service.md, up to its reboot. The tests run in order, and rebooted.bats goes on.

load system

@test "an event from the config records a service that starts later, and nothing else" {
	# It stands in for nginx. Its start is over when systemctl returns, and each has a new cgroup.
	cat >/etc/systemd/system/nginx.service <<-'END'
		[Service]
		Type=oneshot
		RemainAfterExit=yes
		ExecStart=-/usr/bin/cat /dev/null/page

		[Install]
		WantedBy=multi-user.target
	END
	howto service 1
	systemctl enable --now nginx
	run -1 cat /dev/null/page
	assert_equal "$(web_story)" "$ONE_START"
}

@test "a deploy's mark stands between the two starts" {
	run -0 howto service 2
	assert_line --regexp 'persistent:mark: deploy 1.4.2$'
	assert_equal "$(web_story)" "$ONE_START deploy 1.4.2 $ONE_START"
}

@test "the unit logs the records so far, and its restart repeats none" {
	howto service 3
	wait_until 60 log_tells "$ONE_START deploy 1.4.2 $ONE_START"
	systemctl restart watch-nginx
	persist-ctl mark web again
	wait_until 60 log_tells "$ONE_START deploy 1.4.2 $ONE_START again"
	assert_equal "$(stat -c %a "$WEB_LOG")" 600
	assert_no_unit_failed
}

@test "the timer of docs/howto/weeks.md archives a profile, with names" {
	howto weeks 1
	howto weeks 2
	systemctl is-active perf-persistent-archive-last@prof.service
	setpriv --reuid nobody timeout 2 sha256sum /dev/zero || :
	# Until now the only CPU may never have been idle.
	sleep 1
	systemctl start perf-persistent-archive@prof.service
	run -0 persist-ctl report -i /var/log/perf-persistent/prof --folded --by-service
	assert_line --regexp '^test-job.service;sha256sum;.*\[sha256sum\]'
	assert_line --partial 'do_idle_[k]'
	# For the run at shutdown to save.
	persist-ctl mark prof 'last words'
	assert_no_unit_failed
}

@test "the reboot is arranged, with a last mark from the service's own stop" {
	mkdir /etc/systemd/system/nginx.service.d
	printf '%s\n' '[Service]' 'ExecStop=/usr/bin/persist-ctl mark web stopping' \
		>/etc/systemd/system/nginx.service.d/stop.conf
	systemctl daemon-reload
	# The job runs this once it has sent the verdict.
	howto_block service 4 >/run/test-ending
	assert grep -q reboot /run/test-ending
}
