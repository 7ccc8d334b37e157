// SPDX-License-Identifier: GPL-2.0
/*
 * probed offset	print where take() is in this file
 * probed call COUNT	call take() for N from 1 to COUNT, then print "trapped" if it
 *			starts with a breakpoint, or else "clean"
 * probed wait COUNT	the same, but print "ready" first, and wait for SIGUSR1
 * probed sleep COUNT	sleep for a second in each of COUNT threads, all at once
 *
 * A function for uprobes to fetch known values from: see call_all().
 */
#include <err.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <unistd.h>

struct node {
	int32_t small;
	uint16_t half;
	const char *name;
	const struct node *next;
};

static __attribute__((noipa)) long take(long n, const char *text, const struct node *node,
					const char *long_text, const char *untouched, long sixth,
					long seventh, long eighth, long ninth)
{
	return -n * (text && node && long_text && untouched && sixth + seventh + eighth + ninth);
}

/* The program is static, so its code is as far from its headers as in the file. */
static long offset_of_take(void)
{
	return (uintptr_t)take - (getauxval(AT_PHDR) & -getauxval(AT_PAGESZ));
}

static __attribute__((noipa)) void call_all(long count)
{
	static const struct node last = { .small = 77, .name = "last" };
	static const struct node first = { -5, 0xbeef, "first", &last };
	static char long_text[3000];
	const int self = open("/proc/self/exe", O_RDONLY);
	/* Its page is not there until somebody reads it. It holds "ELF" and more. */
	const char *file = mmap(NULL, 1, PROT_READ, MAP_PRIVATE, self, 0);
	uint32_t code;

	if (file == MAP_FAILED || pread(self, &code, sizeof(code), offset_of_take()) < 0)
		err(1, "cannot read its own file");
	memset(long_text, 'x', sizeof(long_text) - 1);
	for (long n = 1; n <= count; n++)
		take(n, "a \"text\"", &first, long_text, file + 1, 6, 7, 8, 9);
	puts(code == *(const volatile uint32_t *)take ? "clean" : "trapped");
}

static void await_signal(void)
{
	sigset_t go;

	sigemptyset(&go);
	sigaddset(&go, SIGUSR1);
	sigprocmask(SIG_BLOCK, &go, NULL);
	puts("ready");
	fflush(stdout);
	while (sigwaitinfo(&go, NULL) < 0)
		continue;
}

static void *nap(void *barrier)
{
	pthread_barrier_wait(barrier);
	sleep(1);
	return NULL;
}

static void sleep_all(long count)
{
	pthread_barrier_t barrier;
	pthread_t threads[count];

	pthread_barrier_init(&barrier, NULL, count);
	for (long i = 0; i < count; i++)
		if (pthread_create(&threads[i], NULL, nap, &barrier))
			errx(1, "cannot make a thread");
	for (long i = 0; i < count; i++)
		pthread_join(threads[i], NULL);
}

int main(int argc, char **argv)
{
	const long count = argc == 3 ? atol(argv[2]) : 0;

	if (argc == 2 && !strcmp(argv[1], "offset")) {
		printf("%#lx\n", offset_of_take());
	} else if (count > 0 && !strcmp(argv[1], "call")) {
		call_all(count);
	} else if (count > 0 && !strcmp(argv[1], "wait")) {
		await_signal();
		call_all(count);
	} else if (count > 0 && !strcmp(argv[1], "sleep")) {
		sleep_all(count);
	} else {
		errx(2, "usage: probed offset | call COUNT | wait COUNT | sleep COUNT");
	}
	return 0;
}
