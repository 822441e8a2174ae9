package session

import (
	"encoding/json"
	"os"
)

// DefaultParallelism lets all the built-in checks act at once. The more of them wait together, the fewer controls they need.
const DefaultParallelism = 64

const workerVariable = "HANDSOFF_INTERNAL_WORKER"

// Job is what `handsoff run` asks of its worker, the process in which the checks act.
type Job struct {
	// Dir is what Dial takes.
	Dir string
	// Checks holds the ids of those that are selected.
	Checks      []string
	Parallelism int
}

// Env returns the entry of an environment that makes this program the worker for the job.
func (j Job) Env() string {
	encoded, _ := json.Marshal(j) // It holds only strings and a number.
	return workerVariable + "=" + string(encoded)
}

// IsWorker reports whether this process was given a Job.
func IsWorker() bool { return os.Getenv(workerVariable) != "" }

// WorkerJob returns that Job, and keeps it from any program that a check starts.
func WorkerJob() (job Job, _ error) {
	if err := json.Unmarshal([]byte(os.Getenv(workerVariable)), &job); err != nil {
		return job, err
	}
	return job, os.Unsetenv(workerVariable)
}
