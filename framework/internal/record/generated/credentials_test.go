package generated

import (
	"testing"

	. "github.com/onsi/gomega"
)

const (
	random      = "x7Kq2mVb9TzR4wLp8NcY"
	pemKey      = "-----BEGIN EC PRIVATE KEY-----\nMHcCAQEEIBkg4LVWM9nuwNSk3yByxZpY\nRjBnVJk5oAoGCCqGSM49\n-----END EC PRIVATE KEY-----"
	certificate = "-----BEGIN CERTIFICATE-----\nMIIBhTCCASugAwIBAgIQIRi6zePL6mKjOipn\n-----END CERTIFICATE-----\n"
)

func TestWhatIsACredential(t *testing.T) {
	for _, c := range []struct{ key, value, want string }{
		{"password", "open-sesame\n", "open-sesame"},
		{"PGPASSWORD", "0123456789abcdef", "0123456789abcdef"},
		{".erlang.cookie", random, random},
		{"apiKey", "6f1c2a34-9b1e-4c55-8d0a-1f2e3d4c5b6a", "6f1c2a34-9b1e-4c55-8d0a-1f2e3d4c5b6a"},
		{"value", random, random},
		{"tls.key", pemKey + "\n", pemKey},
		{"combined.crt", certificate + pemKey, pemKey},
		{"uri", "amqp://admin:" + random + "@broker:5672/", random},
		{"user.conf", "default_user = admin\ndefault_pass = " + random + "\n", random},
		{"config.json", `{"host":"db","password":"` + random + `"}`, random},
	} {
		NewWithT(t).Expect(credentialsIn(c.key, c.value, false)).To(ConsistOf(c.want), c.key)
	}
}

func TestWhatIsNone(t *testing.T) {
	for key, value := range map[string]string{
		"ca.crt": certificate, "ca.key": certificate, "authorized_keys": "ssh-ed25519 " + random, "public-key": random,
		"username": "default_user_" + random, "access_key_id": random, "config-hash": random,
		"host": "db.shop.svc.cluster.local", "primary": "db.shop.svc", "port": "5432", "token-url": "https://login.example/token",
		"password": "postgres", "admin-password": "${ADMIN_PASSWORD}", "key": "/etc/tls/tls.key", "password-encryption": "scram-sha-256",
		"cluster": "6f1c2a34-9b1e-4c55-8d0a-1f2e3d4c5b6a", "app.conf": "log_level = information\npassword_file = /etc/db/password\n",
	} {
		NewWithT(t).Expect(credentialsIn(key, value, false)).To(BeEmpty(), key)
	}
}

func TestAValueThatNamesACopyIsACredentialOnlyAsAPassword(t *testing.T) {
	g := NewWithT(t)
	g.Expect(credentialsIn("tls-secret", "sample-kq7m2bb-tls", true)).To(BeEmpty())
	g.Expect(credentialsIn("password", "sample-kq7m2bb-x9", true)).To(HaveLen(1))
}
