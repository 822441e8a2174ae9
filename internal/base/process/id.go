package process

import (
	"bytes"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// ID is that of a process, or of one of its threads. Its methods read Linux's /proc, and find nothing once it has ended.
type ID int

// Path names one of its files in /proc.
func (id ID) Path(file string) string { return "/proc/" + strconv.Itoa(int(id)) + "/" + file }

// read goes around os.File, which would register with the poller. A run reads some 100,000 of these files.
func (id ID) read(file string) []byte {
	fd, err := unix.Open(id.Path(file), unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil
	}
	defer unix.Close(fd)
	var text [1024]byte
	n, _ := unix.Read(fd, text[:])
	return bytes.Clone(text[:max(0, n)])
}

func (id ID) list(folder string) []string {
	dir, err := os.Open(id.Path(folder))
	if err != nil {
		return nil
	}
	defer dir.Close()
	names, _ := dir.Readdirnames(0)
	return names
}

func ids(numbers []string) (all []ID) {
	for _, number := range numbers {
		id, _ := strconv.Atoi(number)
		all = append(all, ID(id))
	}
	return all
}

// Name is that of its program.
func (id ID) Name() string { return strings.TrimSpace(string(id.read("comm"))) }

// Program is the path of the file that it runs.
func (id ID) Program() string {
	path, _ := os.Readlink(id.Path("exe")) // It may have ended.
	return path
}

// Threads lists a process's.
func (id ID) Threads() []ID { return ids(id.list("task")) }

func (id ID) own(file string) string { return "task/" + strconv.Itoa(int(id)) + "/" + file }

// Children lists the processes that any of its threads has started.
func (id ID) Children() (children []ID) {
	for _, thread := range id.Threads() {
		children = append(children, ids(strings.Fields(string(thread.read(thread.own("children")))))...)
	}
	return children
}

// State is a thread's, as ps gives it: 'S' is asleep, and 'T' stopped. One that has ended has 'Z'.
func (id ID) State() byte {
	stat := id.read(id.own("stat"))
	// It follows the name, which may hold anything.
	if end := bytes.LastIndexByte(stat, ')'); end >= 0 && end+2 < len(stat) {
		return stat[end+2]
	}
	return 'Z'
}

// Running counts the threads that run, or wait for a CPU or the disk. It stops at most.
func (id ID) Running(most int) (count int) {
	for _, thread := range id.Threads() {
		if state := thread.State(); state != 'S' && state != 'T' && state != 'Z' {
			if count++; count == most {
				break
			}
		}
	}
	return count
}

// IsAsleep reports whether it and all its descendants are known to have no work.
func (id ID) IsAsleep() bool {
	return id.State() == 'S' && id.Running(1) == 0 && !slices.ContainsFunc(id.Children(), func(child ID) bool { return !child.IsAsleep() })
}

// CPUTime is exact for a process that is asleep.
func (id ID) CPUTime() time.Duration {
	// This is how clock_getcpuclockid makes the clock's id.
	const schedulerClock = 2
	var used unix.Timespec
	_ = unix.ClockGettime(^int32(id)<<3|schedulerClock, &used) // It stays zero.
	return time.Duration(used.Nano())
}

// SystemCall returns the number of the call in which a thread waits, its six arguments, its stack pointer and its
// program counter. A thread that was stopped outside a call has 0 and the last two, and one that runs has nothing.
func (id ID) SystemCall() (words []uint64) {
	for word := range strings.FieldsSeq(string(id.read(id.own("syscall")))) {
		if word == "running" {
			return nil
		}
		number, _ := strconv.ParseUint(word, 0, 64)
		words = append(words, number)
	}
	return words
}

// Sockets lists the inodes of those that it has open.
func (id ID) Sockets() (inodes []uint64) {
	for _, fd := range id.list("fd") {
		var inode uint64
		target, _ := os.Readlink(id.Path("fd/" + fd))
		if _, err := fmt.Sscanf(target, "socket:[%d]", &inode); err == nil {
			inodes = append(inodes, inode)
		}
	}
	return inodes
}

// Signal prefers the very thread, if it is given one.
func (id ID) Signal(signal syscall.Signal) error { return syscall.Kill(int(id), signal) }

// Nap is the pause between two looks at a process. Go's own timers do not go below a millisecond.
func Nap() { _, _ = unix.Select(0, nil, nil, nil, &unix.Timeval{Usec: 150}) }
