package launcher

import (
	"context"
	"crypto/tls"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"

	"github.com/handsoff-e2e/handsoff/internal/base/pki"
	"github.com/handsoff-e2e/handsoff/internal/base/process"
	"github.com/handsoff-e2e/handsoff/internal/profile"
)

// webhookServer is a command's side of its webhooks: a certificate, and the ports that it must listen on.
type webhookServer struct {
	operator profile.Operator
	// tmp is the command's TMPDIR, under which controller-runtime looks for the certificate.
	tmp string
	ca  []byte
	// freePort is the value of $(WEBHOOK_PORT).
	freePort int32
	// ports are those that the API server calls.
	ports   []int32
	volumes []certificateVolume
}

func newWebhookServer(b base, hosts []string) (*webhookServer, error) {
	serving, err := pki.NewServing("handsoff-webhook", loopback.AsSlice(), append(hosts, "localhost")...)
	if err != nil {
		return nil, err
	}
	b.host.Secrets.Add(string(serving.Key))
	text, err := process.FreePort()
	if err != nil {
		return nil, err
	}
	port, _ := strconv.Atoi(text) // It is a number.
	s := &webhookServer{operator: b.operator, tmp: filepath.Join(b.host.Dir, "tmp-"+b.operator.Name), ca: serving.CA, freePort: int32(port)}
	return s, writeFiles(s.certDir(), map[string][]byte{
		corev1.TLSCertKey: serving.Cert, corev1.TLSPrivateKeyKey: serving.Key, corev1.ServiceAccountRootCAKey: serving.CA,
	})
}

func (s *webhookServer) certDir() string {
	return filepath.Join(s.tmp, "k8s-webhook-server", "serving-certs")
}

// listensOn returns the port on which the command gets what the container would get on targetPort.
func (s *webhookServer) listensOn(targetPort int32) int32 {
	if s.operator.Uses(profile.WebhookPortVariable) {
		targetPort = s.freePort
	}
	if !slices.Contains(s.ports, targetPort) {
		s.ports = append(s.ports, targetPort)
	}
	return targetPort
}

func (s *webhookServer) replacements() []string {
	return []string{profile.WebhookPortVariable, fmt.Sprint(s.freePort), profile.WebhookCertDirVariable, s.certDir()}
}

// pointAtCertificate sets TMPDIR, and changes the container's variables that name its certificate or the folder of that.
func (s *webhookServer) pointAtCertificate(env map[string]string) {
	for name, value := range env {
		for _, volume := range s.volumes {
			if path.Clean(value) == volume.path {
				env[name] = s.certDir()
			} else if path.Dir(value) == volume.path {
				env[name] = filepath.Join(s.certDir(), path.Base(value))
			}
		}
	}
	env["TMPDIR"] = s.tmp
}

// mounts are for a program that has the container's path written into it.
func (s *webhookServer) mounts() (mounts []process.Mount) {
	if len(s.ports) == 0 || s.operator.Uses(profile.WebhookCertDirVariable) {
		return nil
	}
	for _, volume := range s.volumes {
		if mount := (process.Mount{Source: s.certDir(), Target: volume.path}); mount.Possible() {
			mounts = append(mounts, mount)
		}
	}
	return mounts
}

// answers fails unless each port completes a TLS handshake.
func (s *webhookServer) answers(ctx context.Context) error {
	// Nothing is sent, and the certificate is for the API server to judge: the operator may have made one of its own.
	dialer := tls.Dialer{Config: &tls.Config{InsecureSkipVerify: true}}
	for _, port := range s.ports {
		connection, err := dialer.DialContext(ctx, "tcp", address(port))
		if err != nil {
			return err
		}
		_ = connection.Close()
	}
	return nil
}
