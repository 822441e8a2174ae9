package kops

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"time"
	"unicode"
)

// origin is where admins come from: a range of addresses, or else a service that tells this machine its own.
type origin struct {
	addresses netip.Prefix
	service   *url.URL
}

func (o *origin) UnmarshalText(text []byte) error {
	written := string(text)
	if service, err := url.Parse(written); err == nil && service.Host != "" {
		// Whoever could forge the answer would choose who gets through the firewall.
		if host, _ := netip.ParseAddr(service.Hostname()); service.Scheme != "https" && (service.Scheme != "http" || !host.IsLoopback()) {
			return fmt.Errorf("%s must use https", service.Redacted())
		}
		o.service = service
		return nil
	}
	if address, err := netip.ParseAddr(written); err == nil {
		o.addresses = only(address)
		return nil
	}
	addresses, err := netip.ParsePrefix(written)
	if err != nil {
		return fmt.Errorf("%q is neither a range such as 203.0.113.0/24, nor the URL of a service that answers with the caller's address", written)
	}
	if addresses != addresses.Masked() {
		return fmt.Errorf("%s is ambiguous; write %s for the range, or %s for the one address", written, addresses.Masked(), only(addresses.Addr()))
	}
	o.addresses = addresses
	return nil
}

func only(address netip.Addr) netip.Prefix {
	address = address.Unmap()
	return netip.PrefixFrom(address, address.BitLen())
}

// originList is origins apart by commas or spaces.
type originList []origin

func (l *originList) UnmarshalText(text []byte) error {
	items := strings.FieldsFunc(string(text), func(r rune) bool { return r == ',' || unicode.IsSpace(r) })
	*l = make(originList, len(items))
	for i, item := range items {
		if err := (*l)[i].UnmarshalText([]byte(item)); err != nil {
			return err
		}
	}
	return nil
}

// widestNetwork is the shortest prefix that one owner has.
const widestNetwork = 7

func (c *Cluster) resolveOrigins(ctx context.Context) (_ string, err error) {
	var ranges []string
	for _, origin := range c.spec.AdminAccess {
		if origin.service != nil {
			if origin.addresses, err = askAddress(ctx, origin.service); err != nil {
				return "", fmt.Errorf("asking %s for this machine's address: %w", origin.service.Host, err)
			}
		}
		if origin.addresses.Bits() < widestNetwork {
			c.host.Note(fmt.Sprintf("the API server and SSH are open to the internet, as the admin access includes %s", origin.addresses))
		}
		ranges = append(ranges, origin.addresses.String())
	}
	return strings.Join(ranges, ","), nil
}

const (
	askTimeout    = 30 * time.Second
	longestAnswer = 100
)

func askAddress(ctx context.Context, service *url.URL) (netip.Prefix, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, service.String(), nil)
	if err != nil {
		return netip.Prefix{}, err
	}
	// The user chose this service, and no other.
	client := http.Client{Timeout: askTimeout, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := client.Do(request)
	if err != nil {
		return netip.Prefix{}, errors.Unwrap(err) // The outer error has the whole URL, which may hold a key.
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(io.LimitReader(response.Body, longestAnswer))
	if err != nil {
		return netip.Prefix{}, err
	}
	address, err := netip.ParseAddr(strings.TrimSpace(string(answer)))
	if response.StatusCode != http.StatusOK || err != nil {
		return netip.Prefix{}, fmt.Errorf("expected one address, and it answered %s with %q", response.Status, answer)
	}
	return only(address), nil
}
