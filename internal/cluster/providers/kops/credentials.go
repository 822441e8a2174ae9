package kops

import (
	"context"
	"crypto/ed25519"
	"encoding/pem"
	"errors"
	"fmt"
	"os"
	"time"

	"golang.org/x/crypto/ssh"

	"github.com/handsoff-e2e/handsoff/internal/cluster/providers/existing"
)

const (
	kubeconfigFile = "kubeconfig"
	privateKeyFile = "ssh-key"
	publicKeyFile  = "ssh-key.pub"
)

// cloudCredentials are the variables that kops may print, or copy into a machine's startup script.
var cloudCredentials = []string{
	"AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN", "AWS_CONTAINER_AUTHORIZATION_TOKEN",
	"S3_ACCESS_KEY_ID", "S3_SECRET_ACCESS_KEY", "GOOGLE_OAUTH_ACCESS_TOKEN", "CLOUDSDK_AUTH_ACCESS_TOKEN",
}

// writeSSHKey makes the key with which Dump reads the machines' logs, so that the user's own is never used.
func (c *Cluster) writeSSHKey() error {
	public, private, err := ed25519.GenerateKey(nil)
	if err != nil {
		return err
	}
	authorized, err := ssh.NewPublicKey(public)
	if err != nil {
		return err
	}
	block, err := ssh.MarshalPrivateKey(private, "")
	if err != nil {
		return err
	}
	encoded := pem.EncodeToMemory(block)
	c.host.Secrets.Add(string(encoded))
	return errors.Join(
		os.MkdirAll(c.path(""), 0o700),
		os.WriteFile(c.path(privateKeyFile), encoded, 0o600),
		os.WriteFile(c.path(publicKeyFile), ssh.MarshalAuthorizedKey(authorized), 0o600))
}

// exportKubeconfig gets a credential that ends with the claim, so a run can have no more use for an expired cluster.
func (c *Cluster) exportKubeconfig(ctx context.Context) error {
	seconds := max(1, int(time.Until(c.claim.expires).Seconds()))
	err := c.run(ctx, call{
		step: "export", timeout: callTimeout,
		args: c.about(c.claim.name, "export", "kubeconfig", fmt.Sprintf("--admin=%ds", seconds), "--kubeconfig="+c.path(kubeconfigFile)),
	})
	if err != nil {
		return err
	}
	if c.admin, _, err = existing.Load(c.path(kubeconfigFile), c.claim.name); err != nil {
		// It is not wrapped, as it would pass for a mistake in a file of the user's.
		return fmt.Errorf("kops export wrote no usable kubeconfig: %s", err.Error())
	}
	for _, secret := range []string{string(c.admin.KeyData), c.admin.BearerToken, c.admin.Password} {
		c.host.Secrets.Add(secret)
	}
	return nil
}
