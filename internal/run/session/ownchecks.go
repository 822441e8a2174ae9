package session

import (
	"encoding/gob"
	"io"
	"net"
	"path/filepath"

	"github.com/handsoff-e2e/handsoff/internal/report/writeview"
)

// A check that a user wrote runs in the suite's process, and takes its steps in the runner. For each run of
// such a check the runner connects to the suite and sends the check's ID. It then answers each Call with a
// Reply, and hangs up when the scenario is over.

// Verb is a method of framework.Stage.
type Verb int

// End says that the check's function has returned.
const (
	CreateControl Verb = iota
	CreateDecoys
	Edit
	Delete
	Settle
	Writes
	End
)

// Call is a step of a check, on some of its objects, which are known by number.
type Call struct {
	Verb    Verb
	Objects []int
	// These are for End. Failure is a failed assertion, and Crash anything worse.
	Failure, Crash string
}

// Reply gives what a call made or asked for.
type Reply struct {
	Objects []int
	Writes  []writeview.Write
}

// Conn is one end of such a connection.
type Conn struct {
	*gob.Encoder
	*gob.Decoder
	io.Closer
}

func newConn(c net.Conn) Conn { return Conn{gob.NewEncoder(c), gob.NewDecoder(c), c} }

// socket is where the runner's owner listens.
func (c Config) socket() string { return filepath.Join(c.Dir, "suite.sock") }

// StartCheck has the suite run a check.
func (c Config) StartCheck(id string) (Conn, error) {
	dialed, err := net.Dial("unix", c.socket())
	if err != nil {
		return Conn{}, err
	}
	conn := newConn(dialed)
	return conn, conn.Encode(id)
}

// NextCheck waits for the runner to start one. It fails once the runner has ended, or been interrupted.
func (s *Session) NextCheck() (conn Conn, id string, err error) {
	accepted, err := s.listener.Accept()
	if err == nil {
		conn = newConn(accepted)
		err = conn.Decode(&id)
	}
	return conn, id, err
}
