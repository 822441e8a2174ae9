package process

import (
	"encoding/binary"
	"errors"
	"fmt"
	"net/netip"
	"os"
	"unsafe"

	"golang.org/x/sys/unix"
)

// seccompNotification and seccompResponse are the kernel's seccomp_notif and seccomp_notif_resp.
type seccompNotification struct {
	id   uint64
	pid  uint32
	_    [20]byte
	args [6]uint64
}

type seccompResponse struct {
	id    uint64
	_     [12]byte
	flags uint32
}

// install has the kernel hold each connect(2) of this process and its descendants until its address has been rewritten.
// An ordinary user can neither listen on a port such as 443 nor add a NAT rule, and a network namespace would cut off all else.
func (r Redirect) install() error {
	filter := []unix.SockFilter{
		{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS}, // This loads the number of the system call.
		{Code: unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, K: unix.SYS_CONNECT, Jf: 1},
		{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_USER_NOTIF},
		{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_ALLOW},
	}
	program := unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	// A kernel that knows TSYNC_ESRCH, as 5.7 does, can also let a held call continue.
	const flags = unix.SECCOMP_FILTER_FLAG_NEW_LISTENER | unix.SECCOMP_FILTER_FLAG_SPEC_ALLOW |
		unix.SECCOMP_FILTER_FLAG_TSYNC | unix.SECCOMP_FILTER_FLAG_TSYNC_ESRCH
	listener, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, flags, uintptr(unsafe.Pointer(&program)))
	if errno != 0 {
		return os.NewSyscallError("seccomp", errno)
	}
	go r.serve(listener)
	return nil
}

func (r Redirect) serve(listener uintptr) {
	// Once it is closed a connect fails, where it would hang.
	defer unix.Close(int(listener))
	for {
		var call seccompNotification
		err := ioctl(listener, unix.SECCOMP_IOCTL_NOTIF_RECV, &call)
		if errors.Is(err, unix.EINTR) || errors.Is(err, unix.ENOENT) {
			continue
		} else if err != nil {
			return
		}
		_ = r.rewrite(call) // The call then goes ahead as it is.
		response := seccompResponse{id: call.id, flags: unix.SECCOMP_USER_NOTIF_FLAG_CONTINUE}
		for errors.Is(ioctl(listener, unix.SECCOMP_IOCTL_NOTIF_SEND, &response), unix.EINTR) {
			continue
		}
	}
}

func ioctl[T seccompNotification | seccompResponse](fd, request uintptr, argument *T) error {
	if _, _, errno := unix.Syscall(unix.SYS_IOCTL, fd, request, uintptr(unsafe.Pointer(argument))); errno != 0 {
		return errno
	}
	return nil
}

// rewrite changes the sockaddr in the caller's memory, if it is From.
func (r Redirect) rewrite(call seccompNotification) error {
	memory, err := os.OpenFile(fmt.Sprintf("/proc/%d/mem", call.pid), os.O_RDWR, 0)
	if err != nil {
		return err
	}
	defer memory.Close()
	var sockaddr [unix.SizeofSockaddrInet6]byte
	offset, given := int64(call.args[1]), sockaddr[:min(call.args[2], unix.SizeofSockaddrInet6)]
	if _, err := memory.ReadAt(given, offset); err != nil {
		return err
	}

	var port, ip []byte
	switch binary.NativeEndian.Uint16(sockaddr[:]) {
	case unix.AF_INET:
		port, ip = sockaddr[2:4], sockaddr[4:8]
	case unix.AF_INET6: // Java reaches IPv4 addresses this way.
		port, ip = sockaddr[2:4], sockaddr[8:24]
	default:
		return nil
	}
	if dialled, _ := netip.AddrFromSlice(ip); netip.AddrPortFrom(dialled.Unmap(), binary.BigEndian.Uint16(port)) != r.From {
		return nil
	}
	binary.BigEndian.PutUint16(port, r.To.Port())
	copy(ip[len(ip)-4:], r.To.Addr().AsSlice())
	_, err = memory.WriteAt(given, offset)
	return err
}
