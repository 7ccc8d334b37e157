// SPDX-License-Identifier: GPL-2.0
/*
 * actor STEP...
 *
 * Make fadvise64 records from a function whose name the Makefile chooses.
 *
 *   COUNT            make so many
 *   load LIBRARY     make one from the same code, built as a library
 *   fork COUNT       make one in each of so many children
 *   clock            read the clock for a while, in the vdso
 *   deep DEPTH       make one from so many nested calls of down()
 *   jit NUMBER       make one from anonymous code, at 0x10000000 + 0x40 * NUMBER
 *   spin             compute for a while, and then as long in a second thread
 *   leave            end the main thread, and take the other steps in another
 *   await FIFO       wait until its writer closes it
 *   stay             create the file "staying", and wait to be killed
 *   exec COMMAND...  become another program
 */
#include <dlfcn.h>
#include <err.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#ifndef ACT
#define ACT act
#endif

/* syscall() has no frame, so its caller is missing from call chains. */
static __attribute__((noipa)) void record(void)
{
	syscall(SYS_fadvise64, -1, 0, 0, 0);
}

__attribute__((noipa)) void ACT(int count)
{
	while (count--)
		record();
	/* The module reads the maps just after a sample, so do not exit or exec at once. */
	usleep(5000);
}

static void load(const char *path)
{
	void *library = dlopen(path, RTLD_NOW);
	void (*act)(int) = library ? dlsym(library, "_ZN6plugin3actEi") : NULL;

	if (act)
		act(1);
	else
		errx(1, "%s", dlerror());
}

static void fork_each(int count)
{
	while (count--) {
		pid_t child = fork();

		if (!child) {
			ACT(1);
			_exit(0);
		}
		if (child < 0 || wait(NULL) < 0)
			err(1, "cannot run a child");
	}
}

static void await(const char *path)
{
	int fd = open(path, O_RDONLY);
	char byte;

	if (fd < 0 || read(fd, &byte, 1) < 0)
		err(1, "cannot read %s", path);
	close(fd);
}

static void read_clock(void)
{
	clock_t end = clock() + CLOCKS_PER_SEC / 2;

	while (clock() < end)
		for (int i = 0; i < 100000; i++)
			time(NULL);
}

static __attribute__((noipa)) void down(int depth)
{
	if (depth > 1)
		down(depth - 1);
	else
		ACT(1);
}

static void run_compiled(int number)
{
#ifdef __aarch64__
	/* mov x8, #223; svc #0; ret */
	static const unsigned int code[] = { 0xd2801be8, 0xd4000001, 0xd65f03c0 };
#else
	/* mov $221, %eax; syscall; ret */
	static const unsigned char code[] = { 0xb8, 221, 0, 0, 0, 0x0f, 0x05, 0xc3 };
#endif
	char *page = mmap((void *)0x10000000, 4096, PROT_READ | PROT_WRITE | PROT_EXEC,
			  MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
	char *start = page + 0x40 * number;

	if (page == MAP_FAILED)
		err(1, "cannot map a page for code");
	memcpy(start, code, sizeof(code));
	__builtin___clear_cache(start, start + sizeof(code));
	((void (*)(int))start)(-1);
	ACT(0);
}

static __attribute__((noipa)) void compute(void)
{
	for (volatile int i = 0; i < 1000000; i++)
		;
}

static __attribute__((noipa)) void *spin(void *unused)
{
	clock_t end = clock() + CLOCKS_PER_SEC / 4;

	while (clock() < end)
		compute();
	return unused;
}

static pthread_t start_thread(void *(*function)(void *), void *argument)
{
	pthread_t thread;

	if (pthread_create(&thread, NULL, function, argument))
		errx(1, "cannot start a thread");
	return thread;
}

int main(int argc, char **argv);

/* @words has the step "leave" in the place of the program's name. */
static void *go_on(void *words)
{
	int count = 0;

	while (((char **)words)[count])
		count++;
	exit(main(count, words));
}

int main(int argc, char **argv)
{
	for (int i = 1; i < argc; i++) {
		bool has_word = i + 1 < argc;

		if (!strcmp(argv[i], "load") && has_word) {
			load(argv[++i]);
		} else if (!strcmp(argv[i], "fork") && has_word) {
			fork_each(atoi(argv[++i]));
		} else if (!strcmp(argv[i], "clock")) {
			read_clock();
		} else if (!strcmp(argv[i], "deep") && has_word) {
			down(atoi(argv[++i]));
		} else if (!strcmp(argv[i], "jit") && has_word) {
			run_compiled(atoi(argv[++i]));
		} else if (!strcmp(argv[i], "spin")) {
			spin(NULL);
			pthread_join(start_thread(spin, NULL), NULL);
		} else if (!strcmp(argv[i], "leave")) {
			start_thread(go_on, argv + i);
			/* pthread_exit() would load a library that the guest lacks. */
			syscall(SYS_exit, 0);
		} else if (!strcmp(argv[i], "await") && has_word) {
			await(argv[++i]);
		} else if (!strcmp(argv[i], "stay")) {
			close(creat("staying", 0600));
			pause();
		} else if (!strcmp(argv[i], "exec") && has_word) {
			execvp(argv[i + 1], argv + i + 1);
			err(1, "cannot run %s", argv[i + 1]);
		} else {
			ACT(atoi(argv[i]));
		}
	}
	return 0;
}
