package report

// Failure words why a check failed, as the console does.
func (r Report) Failure(check Check) string { return Printable(r.failure(check)) }
