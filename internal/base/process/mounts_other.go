//go:build !linux

package process

import (
	"errors"
	"syscall"
)

func unshareMounts(*syscall.SysProcAttr) {}

func (Redirect) install() error { return errors.ErrUnsupported }

func mountAll([]Mount) error { return errors.New("only Linux has them") }
