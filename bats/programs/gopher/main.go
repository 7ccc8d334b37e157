// SPDX-License-Identifier: GPL-2.0

// gopher COUNT
//
// Make so many fadvise64 records from main.crunch, for the tests of Go's names.
package main

import (
	"os"
	"strconv"
	"syscall"
	"time"
)

type cart struct{ items int }

//go:noinline
func (c *cart) add() {
	c.items++
	syscall.Syscall6(syscall.SYS_FADVISE64, ^uintptr(0), 0, 0, 0, 0, 0)
}

//go:noinline
func crunch(count int) {
	for c := new(cart); c.items < count; {
		c.add()
	}
}

func main() {
	count, _ := strconv.Atoi(os.Args[1])
	crunch(count)
	// The module reads the maps just after a sample, so do not exit at once.
	time.Sleep(50 * time.Millisecond)
}
