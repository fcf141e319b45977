package scripted

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"io"
	"net"
	"net/http"
	"os"
	"time"
)

// ServeAsProxy prepares the back end for a CLI that has it as its proxy, and so sends it
// all that is meant for other hosts. Nothing is passed on. It writes the certificate that
// the CLI must trust for those hosts to a file, and comes before Point and SignIn.
func (b *Backend) ServeAsProxy(certificateFile string) error {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return err
	}
	ca := &authority{key: key, certificate: &x509.Certificate{
		Subject: pkix.Name{CommonName: "Grok Gateway self-test"}, IsCA: true, BasicConstraintsValid: true, KeyUsage: x509.KeyUsageCertSign,
	}}
	der, err := ca.sign(ca.certificate)
	if err == nil {
		ca.certificate, err = x509.ParseCertificate(der)
	}
	if err != nil {
		return err
	}
	b.mu.Lock()
	// A CLI makes some uploads only under xAI's own issuer. Through a proxy that needs no port.
	b.authority, b.issuer = ca, firstPartyIssuer
	b.mu.Unlock()
	return os.WriteFile(certificateFile, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der}), 0o600)
}

// An authority vouches for any host. Its key is in memory alone, for one run.
type authority struct {
	key         *ecdsa.PrivateKey
	certificate *x509.Certificate
}

func (ca *authority) sign(template *x509.Certificate) (der []byte, err error) {
	template.NotBefore, template.NotAfter = time.Now().Add(-time.Hour), time.Now().Add(time.Hour)
	return x509.CreateCertificate(rand.Reader, template, ca.certificate, &ca.key.PublicKey, ca.key)
}

// tunnel answers a CONNECT in the place of the host that it names.
func (b *Backend) tunnel(w http.ResponseWriter, r *http.Request) {
	b.mu.Lock()
	ca := b.authority
	b.mu.Unlock()
	if ca == nil {
		http.NotFound(w, r)
		return
	}
	der, err := ca.sign(&x509.Certificate{DNSNames: []string{r.URL.Hostname()}})
	if err != nil {
		http.NotFound(w, r)
		return
	}
	conn, _, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	_, _ = io.WriteString(conn, "HTTP/1.1 200 OK\r\n\r\n")
	secure := tls.Server(conn, &tls.Config{Certificates: []tls.Certificate{{Certificate: [][]byte{der}, PrivateKey: ca.key}}})
	_ = b.server.Serve(&oneConnection{secure, secure.LocalAddr()})
}

// oneConnection is a listener that hands a server one connection.
type oneConnection struct {
	conn net.Conn
	addr net.Addr
}

func (l *oneConnection) Accept() (conn net.Conn, err error) {
	if l.conn == nil {
		return nil, net.ErrClosed
	}
	conn, l.conn = l.conn, nil
	return conn, nil
}

func (l *oneConnection) Addr() net.Addr { return l.addr }
func (l *oneConnection) Close() error   { return nil }
