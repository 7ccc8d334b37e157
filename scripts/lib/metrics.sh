# SPDX-License-Identifier: GPL-2.0
# The help of persist-ctl metrics.

help_metrics() {
	cat <<-'EOF'
		usage: persist-ctl metrics [NAME...] [-o FILE]

		Print the counts for each source and CPU, the losses, the memory and the
		state of these events, or of all, in Prometheus's text format. With no NAME,
		also the reserved memory, and how the boots that 'recover' has kept ended.

		  -o, --output FILE  replace FILE atomically, and let everyone read it;
		                     node_exporter reads names that end in .prom

		example: persist-ctl metrics -o /var/lib/prometheus/node-exporter/perf.prom
	EOF
}
