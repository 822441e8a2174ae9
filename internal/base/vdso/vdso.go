// Package vdso moves the clocks of a running Go program, on Linux for amd64. Go reads the time through clock_gettime
// in the vDSO, of which each process has a private copy. That copy is given code which adds an offset.
package vdso

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"slices"
	"syscall"
	"time"

	"github.com/prometheus/procfs"

	"github.com/handsoff-e2e/handsoff/internal/base/process"
)

// clockGettime takes a clock's id in edi, and a timespec in rsi. The offsets lie 64 bytes after its start.
var clockGettime = []byte{
	0xb8, 228, 0, 0, 0, //            mov  eax, SYS_clock_gettime
	0x0f, 0x05, //                    syscall
	0x85, 0xc0, //                    test eax, eax
	0x75, 41, //                      jnz  done
	0x83, 0xff, clocks, //            cmp  edi, clocks
	0x73, 36, //                      jae  done
	0x89, 0xff, //                    mov  edi, edi
	0x48, 0x8d, 0x0d, 39, 0, 0, 0, // lea  rcx, [offsets]
	0x48, 0x8b, 0x04, 0xf9, //        mov  rax, [rcx+8*rdi]
	0x48, 0x03, 0x46, 0x08, //        add  rax, [rsi+8]
	0x31, 0xd2, //                    xor  edx, edx
	0xb9, 0x00, 0xca, 0x9a, 0x3b, //  mov  ecx, 1e9
	0x48, 0xf7, 0xf1, //              div  rcx
	0x48, 0x01, 0x06, //              add  [rsi], rax
	0x48, 0x89, 0x56, 0x08, //        mov  [rsi+8], rdx
	0x31, 0xc0, //                    xor  eax, eax
	0xc3, //                    done: ret
}

const (
	// clocks is how many ids have an offset. They end with CLOCK_BOOTTIME.
	clocks = 8
	// The code and the offsets go into the padding at the end of the vDSO.
	codeBytes, roomBytes = 64, 64 + 8*clocks
	jumpBytes            = 5
)

// Clock is that of one process.
type Clock struct {
	id      process.ID
	memory  *os.File
	offsets int64
}

// Attach needs the right to trace the process, as its ancestors have. That stands still for a moment.
func Attach(id process.ID) (_ *Clock, err error) {
	c := &Clock{id: id}
	if c.memory, err = os.OpenFile(id.Path("mem"), os.O_RDWR, 0); err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			c.Close()
		}
	}()
	entry, room, err := c.locate()
	if err != nil {
		return nil, err
	}
	c.offsets = room + codeBytes
	if _, err := c.memory.WriteAt(clockGettime, room); err != nil {
		return nil, err
	}
	defer c.stopOutside(entry)()
	_, err = c.memory.WriteAt(binary.LittleEndian.AppendUint32([]byte{0xe9}, uint32(room-entry-jumpBytes)), entry)
	return c, err
}

// locate returns the addresses of clock_gettime, and of the room for its replacement.
func (c *Clock) locate() (entry, room int64, err error) {
	proc, err := procfs.NewProc(int(c.id))
	if err != nil {
		return 0, 0, err
	}
	regions, err := proc.ProcMaps()
	i := slices.IndexFunc(regions, func(region *procfs.ProcMap) bool { return region.Pathname == "[vdso]" })
	if i < 0 {
		return 0, 0, errors.Join(errors.New("it has no vDSO"), err)
	}
	start, image := int64(regions[i].StartAddr), make([]byte, regions[i].EndAddr-regions[i].StartAddr)
	if _, err := c.memory.ReadAt(image, start); err != nil {
		return 0, 0, err
	}
	library, err := elf.NewFile(bytes.NewReader(image))
	if err != nil {
		return 0, 0, fmt.Errorf("reading its vDSO: %w", err)
	}
	symbols, _ := library.DynamicSymbols()
	i = slices.IndexFunc(symbols, func(symbol elf.Symbol) bool { return symbol.Name == "__vdso_clock_gettime" })
	if i < 0 || library.Machine != elf.EM_X86_64 || !bytes.HasSuffix(image, make([]byte, roomBytes)) {
		return 0, 0, errors.New("its vDSO is not laid out as expected")
	}
	return start + int64(symbols[i].Value), start + int64(len(image)-roomBytes), nil
}

// stopOutside stops the process with no thread amid the instructions that the jump replaces.
func (c *Clock) stopOutside(entry int64) (resume func()) {
	resume = func() { _ = c.id.Signal(syscall.SIGCONT) } // It may have ended.
	isRunning := func(thread process.ID) bool { return !slices.Contains([]byte("TtZX"), thread.State()) }
	isAmid := func(thread process.ID) bool {
		words := thread.SystemCall()
		return len(words) > 0 && words[len(words)-1]-uint64(entry)-1 < jumpBytes-1
	}
	for c.id.Signal(syscall.SIGSTOP) == nil {
		if threads := c.id.Threads(); !slices.ContainsFunc(threads, isRunning) {
			if !slices.ContainsFunc(threads, isAmid) {
				break
			}
			resume()
		}
		process.Nap()
	}
	return resume
}

// Set puts the time of day, and the monotonic time that timers go by, so far ahead of the machine's.
// The second must never go back. It fails once the process has ended, or has become another program.
func (c *Clock) Set(wall, monotonic time.Duration) error {
	// By id: REALTIME, MONOTONIC, two of CPU time, MONOTONIC_RAW, REALTIME_COARSE, MONOTONIC_COARSE and BOOTTIME.
	offsets, _ := binary.Append(nil, binary.LittleEndian, [clocks]time.Duration{wall, monotonic, 0, 0, monotonic, wall, monotonic, monotonic})
	_, err := c.memory.WriteAt(offsets, c.offsets)
	return err
}

// Timer is what a Go program's runtime waits for while it has nothing to do.
type Timer struct {
	// Length is counted from when the wait began.
	Length time.Duration
	poller process.ID
}

// NextTimer reads the timeout of the thread that polls the network. It reports false while there is none.
func (c *Clock) NextTimer() (Timer, bool) {
	const epollWait, epollPwait, timeout = 232, 281, 4
	for _, thread := range c.id.Threads() {
		if call := thread.SystemCall(); len(call) > timeout && (call[0] == epollWait || call[0] == epollPwait) {
			// A wait for ever has -1, which this makes 49 days.
			return Timer{time.Duration(uint32(call[timeout])) * time.Millisecond, thread}, true
		}
	}
	return Timer{}, false
}

// Wake has the runtime look at its timers again, with the signal that it sends itself to preempt a goroutine.
func (t Timer) Wake() {
	if t.poller != 0 {
		_ = t.poller.Signal(syscall.SIGURG) // It may have ended.
	}
}

// Close leaves the clocks as far ahead as they are.
func (c *Clock) Close() { _ = c.memory.Close() }
