package credential

import (
	"encoding/base64"
	"strconv"
	"testing"

	. "github.com/onsi/gomega"
)

const (
	random      = "x7Kq2mVb9TzR4wLp8NcY"
	pemKey      = "-----BEGIN EC PRIVATE KEY-----\nMHcCAQEEIBkg4LVWM9nuwNSk3yByxZpY\nRjBnVJk5oAoGCCqGSM49\n-----END EC PRIVATE KEY-----"
	certificate = "-----BEGIN CERTIFICATE-----\nMIIBhTCCASugAwIBAgIQIRi6zePL6mKjOipn\n-----END CERTIFICATE-----\n"
)

func isName(string) bool   { return true }
func isNoName(string) bool { return false }

func inBase64(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }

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
		NewWithT(t).Expect(In(c.key, c.value, isNoName)).To(ConsistOf(c.want), c.key)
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
		NewWithT(t).Expect(In(key, value, isNoName)).To(BeEmpty(), key)
	}
}

func TestAValueThatNamesACopyIsACredentialOnlyAsAPassword(t *testing.T) {
	g := NewWithT(t)
	g.Expect(In("tls-secret", "sample-kq7m2bb-tls", isName)).To(BeEmpty())
	g.Expect(In("password", "sample-kq7m2bb-x9", isName)).To(HaveLen(1))
}

func TestAPasswordIsFoundInsideEachFormat(t *testing.T) {
	const password = "open-sesame"
	for format, text := range map[string]string{
		"JSON":             `{"db": {"host": "db.shop.svc", "port": 5432, "pw": "open-sesame"}}`,
		"JSON in JSON":     `{"db": "{\"pw\":\"open\\u002dsesame\"}"}`,
		"JSON in base64":   inBase64(`{"rootPw": "open-sesame"}`),
		"YAML":             "host: db.shop.svc\n---\nusers:\n- passwords:\n  - >-\n    open-sesame\n",
		"variables":        "env:\n- name: DB_PASSWORD\n  value: open-sesame\n",
		"TOML":             "[db]\nhost = 'db.shop.svc'\npw = \"open-sesame\" # new\n",
		"INI":              "[client]\r\nhost=db.shop.svc\r\npassword=open-sesame\r\n",
		"properties":       "db.host=db.shop.svc\ndb.pw : open-sesame\n",
		"env":              "export HOST=db.shop.svc\nexport DB_PW='open-sesame'\n",
		"redis.conf":       "port 6379\nrequirepass open-sesame\n",
		"XML":              "<db><host>db.shop.svc</host><password>open-sesame</password></db>",
		"JAAS":             `Client { PlainLoginModule required username="admin" password="open-sesame"; };`,
		"libpq":            "host=db.shop.svc password=open-sesame port=5432",
		"ODBC":             "Server=db.shop.svc,1433;Pwd=open-sesame;Encrypt=yes",
		"JDBC":             "jdbc:postgresql://db.shop.svc:5432/shop?password=open-sesame&ssl=true",
		"URL":              `{"dsn": "postgres://admin:open%2Dsesame@db.shop.svc:5432/shop"}`,
		"MySQL's DSN":      "admin:open-sesame@tcp(db.shop.svc:3306)/shop",
		"a header":         "headers:\n  Authorization: Bearer open-sesame\n",
		"kubeconfig":       "clusters:\n- cluster: {certificate-authority-data: " + inBase64(certificate) + "}\nusers:\n- user: {token: open-sesame}\n",
		"dockerconfigjson": `{"auths": {"db.shop.svc": {"auth": "` + inBase64("admin:open-sesame") + `"}}}`,
	} {
		g, encoded := NewWithT(t), BeElementOf(password, inBase64("admin:"+password), text)
		g.Expect(In("config", text, isNoName)).To(And(ContainElement(password), HaveEach(encoded)), format)
		g.Expect(Suspected(text)).To(And(ContainElement(password), Not(ContainElement("db.shop.svc"))), format)
	}
}

func TestAPrivateKeyIsFoundInsideAnotherFormat(t *testing.T) {
	for _, text := range []string{"user: {client-key-data: " + inBase64(pemKey) + "}", `{"private_key": ` + strconv.Quote(pemKey) + "}"} {
		NewWithT(t).Expect(In("config", text, isNoName)).To(ContainElement(pemKey))
	}
}

func TestOrdinarySettingsAreNeitherFollowedNorMasked(t *testing.T) {
	for _, text := range []string{
		`{"host": "sample-kq7m2bb.handsoff-kq7mbdb.svc", "port": 5432, "peer": "db-7f9c8d6b5a:5432", "sslMode": "verify-full"}`,
		"selector: {key: app.kubernetes.io/name}\npassword: {secretName: db-credentials}\ncipher: ChaCha20Poly1305\n",
		"password=${DB_PASSWORD}\ntoken=$API_TOKEN\ntoken_file=/var/run/token\ncookie=disabled\n",
		"location / {\n  proxy_pass http://backend-pool:8080;\n}\n",
		"ca: " + strconv.Quote(certificate) + "\n",
	} {
		g := NewWithT(t)
		g.Expect(In("config", text, isNoName)).To(BeEmpty(), text)
		g.Expect(Suspected(text)).To(BeEmpty(), text)
	}
}

func TestWhatIsInDoubtIsMaskedAndNotFollowed(t *testing.T) {
	for text, doubtful := range map[string]string{
		`{"server": "pg7f9c8d6b5a4e19"}`:       "pg7f9c8d6b5a4e19",
		`{"secret": "open-sesame"}`:            "open-sesame",
		`{"pw": "swordfish"}`:                  "swordfish",
		`{"p": "x7$Kq!2m#b9"}`:                 "x7$Kq!2m#b9",
		`{"kty": "EC", "x": "` + random + `"}`: random,
		"password = open, sesame\n":            "open, sesame",
		"db:5432:shop:admin:0123456789abcdef":  "0123456789abcdef",
		"password= host=" + random:             random,
	} {
		g := NewWithT(t)
		g.Expect(In("config", text, isNoName)).To(BeEmpty(), text)
		g.Expect(Suspected(text)).To(ContainElement(doubtful))
	}
}

func FuzzAnyValueCanBeOpened(f *testing.F) {
	for _, seed := range []string{"a: &a [*a]", "---\n- a\n...\n--- b", "[a]\nb=c", "a:\rb", "\xff: a"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, value string) {
		NewWithT(t).Expect(In("config", value, isNoName)).NotTo(ContainElement(""))
	})
}
