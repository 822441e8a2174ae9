package test

import (
	"os"
	"path/filepath"
	"strings"
	"sync"

	. "github.com/onsi/gomega"
)

// Cases share clusters as a user's runs would, by --keep. A cache holds one kept cluster, which
// serves one run at a time, so each case that runs in parallel gets a cache of its own.
// clean.sh stops the clusters at the end.

// idleClusters holds the folders of those that no run is using. Each has a cache and a TMPDIR.
var idleClusters struct {
	sync.Mutex
	folders []string
}

// canShareACluster is false where a profile names its own controllers, for which the kept cluster would be replaced.
func (c testCase) canShareACluster() bool {
	return !strings.Contains(c.more, "cluster:")
}

func (r *run) useSharedCluster() {
	folder := takeIdleCluster()
	if folder == "" {
		folder = r.makeClusterFolder()
	}
	cache := filepath.Join(folder, "cache")
	r.tmp, r.keptIn = filepath.Join(folder, "tmp"), filepath.Join(cache, "local")
	r.Args = append(r.Args, "--keep")
	r.Env = append(r.Env, "HANDSOFF_CACHE="+cache, "TMPDIR="+r.tmp)

	r.t.Cleanup(func() {
		if r.t.Failed() {
			// What this case has left must not fail the next one.
			clean := newCall(r.t, "clean", "--delete", "local")
			clean.Env = r.Env
			clean.expectExitCode(0)
			return
		}
		idleClusters.Lock()
		defer idleClusters.Unlock()
		idleClusters.folders = append(idleClusters.folders, folder)
	})
}

// takeIdleCluster returns "" if all are in use.
func takeIdleCluster() (folder string) {
	idleClusters.Lock()
	defer idleClusters.Unlock()
	if len(idleClusters.folders) > 0 {
		folder, idleClusters.folders = idleClusters.folders[0], idleClusters.folders[1:]
	}
	return folder
}

// makeClusterFolder links its cache to the user's for the Kubernetes binaries, which are then installed only once.
func (r *run) makeClusterFolder() string {
	folder, err := os.MkdirTemp(bin, "cluster-")
	r.Expect(err).To(Succeed())
	installed, err := filepath.Abs(filepath.Join(cacheDir(r.t), "kubernetes"))
	r.Expect(err).To(Succeed())
	for _, dir := range []string{installed, filepath.Join(folder, "cache"), filepath.Join(folder, "tmp")} {
		r.Expect(os.MkdirAll(dir, 0o755)).To(Succeed())
	}
	r.Expect(os.Symlink(installed, filepath.Join(folder, "cache", "kubernetes"))).To(Succeed())
	return folder
}
