// Package pki makes the keys and certificates of one run. client-go's own helper
// makes RSA keys, which take a large part of a second under load.
package pki

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"fmt"
	"net"
	"time"

	"k8s.io/client-go/util/cert"
	"k8s.io/client-go/util/keyutil"
)

// Serving is a server's certificate and key, and the CA that signed it, all as PEM.
type Serving struct {
	CA, Cert, Key []byte
}

// NewServing makes a CA, and with it a certificate for an address and for names. The CA's key is not kept.
func NewServing(name string, address net.IP, names ...string) (Serving, error) {
	caKey, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return Serving{}, err
	}
	ca, err := cert.NewSelfSignedCACert(cert.Config{CommonName: name + "-ca", NotBefore: time.Now().Add(-time.Hour)}, caKey)
	if err != nil {
		return Serving{}, fmt.Errorf("making a CA: %w", err)
	}
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return Serving{}, err
	}
	signed, err := x509.CreateCertificate(rand.Reader, &x509.Certificate{
		Subject: pkix.Name{CommonName: name}, NotBefore: ca.NotBefore, NotAfter: ca.NotAfter,
		DNSNames: names, IPAddresses: []net.IP{address},
		KeyUsage: x509.KeyUsageDigitalSignature, ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
	}, ca, key.Public(), caKey)
	if err != nil {
		return Serving{}, fmt.Errorf("signing a certificate: %w", err)
	}
	encodedKey, err := keyutil.MarshalPrivateKeyToPEM(key)
	return Serving{CA: asPEM(ca.Raw), Cert: asPEM(signed), Key: encodedKey}, err
}

func asPEM(der []byte) []byte {
	return pem.EncodeToMemory(&pem.Block{Type: cert.CertificateBlockType, Bytes: der})
}
