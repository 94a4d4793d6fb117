// Package signin keeps web pages from everyone who lacks a token, as Jupyter does.
//
// The token comes in the address (?token=), in the header "Authorization: Bearer", or from a
// sign-in form. A cookie then stands in for it, so the pages' own links need none.
package signin

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"io"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"path"
	"slices"
	"strings"
)

const (
	tokenKey     = "token"
	maxFormBytes = 4096
)

// form has no action, so the browser posts it to the page that was asked for, and keeps that
// page's #fragment through the redirect.
const form = `<!doctype html>
<html lang="en">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Sign in to smfarm</title>
<body style="font: 1rem/1.5 system-ui, sans-serif; max-width: 34rem; margin: 4rem auto; padding: 0 1rem">
<h1>These reports are private</h1>
<p>Open the address that <code>smfarm up</code> printed, or enter this farm's token.
It is in the file <code>run/reports.token</code> of the data directory.</p>
<form method="post">
<label>Token <input name="token" type="password" required autofocus></label> <button>Sign in</button>
</form>
`

// A Guard admits the requests that have its token and are addressed to its server.
type Guard struct {
	token    string
	cookie   http.Cookie
	address  netip.AddrPort
	ownNames []string
}

// New returns a guard for a server that was told to listen on the host and port listen, and got address.
func New(token, listen string, address netip.AddrPort) *Guard {
	g := &Guard{token: token, address: address, ownNames: []string{"localhost", hostOf(listen)}}
	if name, err := os.Hostname(); err == nil && !address.Addr().IsLoopback() {
		g.ownNames = append(g.ownNames, strings.ToLower(name))
	}
	// Browsers share cookies among all ports of a host, so each farm's has a name of its own.
	g.cookie = http.Cookie{
		Name: "smfarm-" + derive(token, "cookie name")[:8], Value: derive(token, "cookie value"),
		Path: "/", HttpOnly: true, SameSite: http.SameSiteLaxMode,
	}
	return g
}

// URL returns the address that signs its visitor in.
func (g *Guard) URL() string {
	address := g.address
	if address.Addr().IsUnspecified() {
		address = netip.AddrPortFrom(netip.AddrFrom4([4]byte{127, 0, 0, 1}), address.Port())
	}
	return "http://" + address.String() + "/?" + url.Values{tokenKey: {g.token}}.Encode()
}

// Protect returns a handler that passes only admitted requests on to pages.
func (g *Guard) Protect(pages http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Referrer-Policy", "no-referrer")
		w.Header().Set("Cache-Control", "no-store")
		r.Body = http.MaxBytesReader(w, r.Body, maxFormBytes)
		switch {
		case !g.isOwnHost(hostOf(r.Host)):
			http.Error(w, "This server does not answer to that host name. Use the address that smfarm up printed, or give the name in --listen.", http.StatusForbidden)
		case equal(strings.TrimSpace(r.FormValue(tokenKey)), g.token):
			http.SetCookie(w, &g.cookie)
			// A browser is sent on to an address without the token, which can be copied and shared.
			// A script may keep no cookies, and gets its page at once.
			if r.Method == http.MethodPost || r.Header.Get("Sec-Fetch-Mode") == "navigate" {
				http.Redirect(w, r, withoutToken(r.URL), http.StatusSeeOther)
			} else {
				pages.ServeHTTP(w, r)
			}
		case g.hasCookie(r) || equal(r.Header.Get("Authorization"), "Bearer "+g.token):
			pages.ServeHTTP(w, r)
		default:
			w.Header().Set("WWW-Authenticate", "Bearer")
			w.Header().Set("Content-Type", "text/html; charset=utf-8")
			w.WriteHeader(http.StatusUnauthorized)
			_, _ = io.WriteString(w, form) // a visitor who has left needs no answer
		}
	})
}

// isOwnHost refuses the name of another website that was made to resolve to this machine (DNS
// rebinding). The port is not checked, since an SSH tunnel changes it.
func (g *Guard) isOwnHost(host string) bool {
	if ip, err := netip.ParseAddr(host); err == nil {
		return ip.IsLoopback() || !g.address.Addr().IsLoopback()
	}
	return host != "" && slices.Contains(g.ownNames, host)
}

func (g *Guard) hasCookie(r *http.Request) bool {
	return slices.ContainsFunc(r.CookiesNamed(g.cookie.Name), func(c *http.Cookie) bool { return equal(c.Value, g.cookie.Value) })
}

func hostOf(hostPort string) string {
	host, _, err := net.SplitHostPort(hostPort)
	if err != nil {
		host = strings.Trim(hostPort, "[]")
	}
	return strings.ToLower(host)
}

func withoutToken(address *url.URL) string {
	query := address.Query()
	query.Del(tokenKey)
	return (&url.URL{Path: path.Clean(address.Path), RawQuery: query.Encode()}).String()
}

// derive returns a value that depends on the token and does not reveal it.
func derive(token, purpose string) string {
	mac := hmac.New(sha256.New, []byte(token))
	mac.Write([]byte(purpose))
	return hex.EncodeToString(mac.Sum(nil))
}

// equal takes the same time however much of a guess is right.
func equal(guess, secret string) bool { return hmac.Equal([]byte(guess), []byte(secret)) }
