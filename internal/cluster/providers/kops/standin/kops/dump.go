package main

import (
	"bytes"
	"encoding/base64"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"k8s.io/client-go/util/keyutil"
)

// floodLines is enough to bury a build log.
const floodLines = 20_000

// dump floods its output, and spills every credential that it can find into the files.
func dump(in invocation) error {
	sshKey, err := os.ReadFile(in.sshKey)
	if err != nil {
		return fmt.Errorf("reading private key: %w", err)
	}
	nodeKey, err := keyutil.MakeEllipticPrivateKeyPEM()
	if err != nil {
		return err
	}
	admin, _ := os.ReadFile(in.path(adminFile)) // There is none before export.

	for name, content := range map[string]string{
		"kubelet.log": "kubelet started\n",
		"journal.log": fmt.Sprintf("client-key-data: %s\nAWS_SECRET_ACCESS_KEY=%s\n%s\n%s",
			base64.StdEncoding.EncodeToString(nodeKey), os.Getenv("AWS_SECRET_ACCESS_KEY"), sshKey, admin),
		"containerd/config.toml": `password = "standin-registry-password"`,
	} {
		path := filepath.Join(in.dir, "i-0", name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(content), 0o644)); err != nil {
			return err
		}
	}
	if err := in.fault(); err != nil {
		return err
	}
	_, err = os.Stdout.Write(bytes.Repeat([]byte("- type: instance\n"), floodLines))
	return err
}
