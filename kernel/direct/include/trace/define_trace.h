/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Some trace headers have their helper functions only under CREATE_TRACE_POINTS.
 * direct/compile.sh puts this empty file ahead of the kernel's, so that asking for
 * those does not define the tracepoints a second time.
 */
