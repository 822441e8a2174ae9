package local

import (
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

type credentials struct {
	ca                                     []byte
	adminToken, controllerToken, nodeToken string
}

func (c *Cluster) writeCredentials() (credentials, error) {
	serving, err := pki.NewServing("kube-apiserver", net.IPv4(127, 0, 0, 1), "localhost")
	if err != nil {
		return credentials{}, err
	}
	signingKey, err := keyutil.MakeEllipticPrivateKeyPEM()
	if err != nil {
		return credentials{}, err
	}
	made := credentials{ca: serving.CA, adminToken: rand.Text(), controllerToken: rand.Text(), nodeToken: rand.Text()}
	c.host.Secrets.Add(made.adminToken)
	c.host.Secrets.Add(made.controllerToken)
	c.host.Secrets.Add(made.nodeToken)

	for name, content := range map[string][]byte{
		"ca.crt": serving.CA, "apiserver.crt": serving.Cert, "apiserver.key": serving.Key, "signing.key": signingKey,
		"tokens.csv": fmt.Appendf(nil, "%s,%s,1,system:masters\n%s,%s,2,system:masters\n%s,%s,3,system:masters\n",
			made.adminToken, adminUser, made.controllerToken, controllerUser, made.nodeToken, nodeUser),
		"audit-policy.yaml": audit.Policy(adminUser, controllerUser, nodeUser, "system:apiserver"),
		AuditFile:           nil,
	} {
		if err := os.WriteFile(c.path(name), content, 0o600); err != nil {
			return credentials{}, err
		}
	}
	return made, nil
}
