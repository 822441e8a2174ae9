package kops

import (
	"bytes"
	"context"
	"encoding/base64"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"time"
)

// Dump copies the machines' logs and the list of cloud resources. What it got before a failure is kept.
func (c *Cluster) Dump(ctx context.Context) error {
	if c.claim == nil || !c.launched {
		return nil
	}
	dir := c.path("dump")
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	c.host.Progress("copying the machines' logs to logs/kops/nodes")
	err := c.run(ctx, call{
		step: "dump", timeout: time.Duration(c.spec.Timeouts.Dump), stdout: c.log("cloud-resources"),
		args: c.about(c.claim.name, "toolbox", "dump", "--dir="+dir, "--private-key="+c.path(privateKeyFile), "--ssh-user="+c.spec.SSHUser,
			// The cluster's objects hold whatever users put in them, and a variable can turn this on.
			"--k8s-resources=false"),
	})
	if siftErr := filepath.WalkDir(dir, c.sift); siftErr != nil {
		return errors.Join(err, siftErr)
	}
	return errors.Join(err, c.host.Logs.Import("kops/nodes", dir))
}

// encodedPEM finds "-----BEGIN" in base64, which is how a kubeconfig holds a key.
var encodedPEM = regexp.MustCompile(`LS0tLS1CRUdJTi[A-Za-z0-9+/]+`)

// sift drops what is not a log in plain text: containerd's settings hold registry
// passwords, and an archive cannot be masked. From the rest it learns the nodes' keys.
func (c *Cluster) sift(path string, entry fs.DirEntry, err error) error {
	if err != nil || entry.IsDir() {
		return err
	}
	if !entry.Type().IsRegular() || filepath.Ext(path) != ".log" {
		return os.Remove(path)
	}
	text, err := os.ReadFile(path)
	for _, encoded := range encodedPEM.FindAll(text, -1) {
		// A line that was cut still gives its beginning.
		if decoded, _ := base64.RawStdEncoding.AppendDecode(nil, encoded); bytes.Contains(decoded, []byte("PRIVATE KEY")) {
			c.host.Secrets.Add(string(encoded))
		}
	}
	return err
}
