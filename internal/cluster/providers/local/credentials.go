package local

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"net"
	"os"

	"k8s.io/client-go/util/keyutil"

	"github.com/handsoff-e2e/handsoff/internal/base/pki"
	"github.com/handsoff-e2e/handsoff/internal/cluster/audit"
)

const (
	adminUser      = "handsoff"
	controllerUser = "system:kube-controller-manager"
	nodeUser       = "handsoff-node"
)

func (c *Cluster) writeCredentials() error {
	serving, err := pki.NewServing("kube-apiserver", net.IPv4(127, 0, 0, 1), "localhost")
	if err != nil {
		return err
	}
	signingKey, err := keyutil.MakeEllipticPrivateKeyPEM()
	if err != nil {
		return err
	}
	c.ca, c.tokens = serving.CA, map[string]string{}
	var tokens []byte
	for i, user := range []string{adminUser, controllerUser, nodeUser} {
		c.tokens[user] = rand.Text()
		c.host.Secrets.Add(c.tokens[user])
		tokens = fmt.Appendf(tokens, "%s,%s,%d,system:masters\n", c.tokens[user], user, i+1)
	}
	for name, content := range map[string][]byte{
		"ca.crt": serving.CA, "apiserver.crt": serving.Cert, "apiserver.key": serving.Key, "signing.key": signingKey, "tokens.csv": tokens,
		"audit-policy.yaml": audit.Policy(adminUser, controllerUser, nodeUser, "system:apiserver"), auditFile: nil,
	} {
		err = cmp.Or(err, os.WriteFile(c.path(name), content, 0o600))
	}
	return err
}
