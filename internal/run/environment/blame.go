package environment

import "errors"

// StepError is a failure with the set-up step that it belongs to, such as ledger.ClusterUp.
type StepError struct {
	Step string
	Err  error
}

func (e StepError) Error() string { return e.Err.Error() }
func (e StepError) Unwrap() error { return e.Err }

// Blame makes a StepError of an error that is not one yet.
func Blame(step string, err error) error {
	if err == nil || errors.As(err, new(StepError)) {
		return err
	}
	return StepError{Step: step, Err: err}
}
