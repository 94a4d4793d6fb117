package signin

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"os"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"

	"github.com/smfarm/smfarm/internal/testenv/chromium"
)

const token = "RIGHT"

var page = http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
	fmt.Fprint(w, `<!doctype html><p id="report">private figures</p>`)
})

func TestWhoIsAdmitted(t *testing.T) {
	machine, err := os.Hostname()
	if err != nil {
		t.Fatal(err)
	}
	loopback := New(token, "127.0.0.1:0", netip.MustParseAddrPort("127.0.0.1:8000"))
	everywhere := New(token, ":8000", netip.MustParseAddrPort("[::]:8000"))
	named := New(token, "Farm.example:8000", netip.MustParseAddrPort("192.0.2.1:8000"))
	otherFarm := New("OTHER", "127.0.0.1:0", netip.MustParseAddrPort("127.0.0.1:8001"))
	cookie := func(name, value *Guard) string { return "Cookie: " + name.cookie.Name + "=" + value.cookie.Value }

	for _, c := range []struct {
		guard       *Guard
		url, header string
		want        int
	}{
		{loopback, loopback.URL(), "", http.StatusOK},
		{everywhere, everywhere.URL(), "", http.StatusOK},
		{named, named.URL(), "", http.StatusOK},
		{loopback, "http://localhost:9999/?campaign=a&token=RIGHT", "", http.StatusOK}, // through a tunnel
		{loopback, "http://[::1]/", "Authorization: Bearer RIGHT", http.StatusOK},
		{loopback, "http://127.0.0.1:8000/?token=stale", cookie(loopback, loopback), http.StatusOK},
		{everywhere, "http://" + machine + ":8000/?token=RIGHT", "", http.StatusOK},
		{named, "http://farm.example:8000/?token=RIGHT", "", http.StatusOK},

		{loopback, "http://127.0.0.1:8000/", "", http.StatusUnauthorized},
		{loopback, "http://127.0.0.1:8000/?token=", "Authorization: Bearer ", http.StatusUnauthorized},
		{loopback, "http://127.0.0.1:8000/?token=RIGH", "", http.StatusUnauthorized},
		{loopback, "http://127.0.0.1:8000/", cookie(loopback, otherFarm), http.StatusUnauthorized},

		{loopback, "http://other.example:8000/?token=RIGHT", "", http.StatusForbidden},
		{loopback, "http://localhost.other.example/", cookie(loopback, loopback), http.StatusForbidden},
		{loopback, "http://192.0.2.1:8000/?token=RIGHT", "", http.StatusForbidden},
		{everywhere, "http://other.example:8000/?token=RIGHT", "", http.StatusForbidden},
	} {
		request, reply := httptest.NewRequest(http.MethodGet, c.url, nil), httptest.NewRecorder()
		if name, value, ok := strings.Cut(c.header, ": "); ok {
			request.Header.Set(name, value)
		}
		c.guard.Protect(page).ServeHTTP(reply, request)
		if shown := strings.Contains(reply.Body.String(), "private figures"); reply.Code != c.want || shown != (c.want == http.StatusOK) {
			t.Errorf("%s with %q: status %d, page shown: %v; want status %d", c.url, c.header, reply.Code, shown, c.want)
		}
	}
}

func TestALinkSurvivesSigningIn(t *testing.T) {
	server := httptest.NewUnstartedServer(nil)
	guard := New(token, "127.0.0.1:0", netip.MustParseAddrPort(server.Listener.Addr().String()))
	server.Config.Handler = guard.Protect(page)
	server.Start()
	defer server.Close()

	ctx := chromium.NewTab(t)

	const view = "#design=3&versus=0"
	link := server.URL + "/?campaign=a+b" + view
	for name, signIn := range map[string]chromedp.Tasks{
		"token in the link": {chromedp.Navigate(guard.URL() + "&campaign=a+b" + view)},
		"cookie":            {chromedp.Navigate(guard.URL()), chromedp.Navigate(link)},
		"form":              {chromedp.Navigate(link), chromedp.SetValue("input", token, chromedp.ByQuery), chromedp.Submit("form", chromedp.ByQuery)},
	} {
		var address string
		err := chromedp.Run(ctx, chromedp.Navigate("about:blank"), network.ClearBrowserCookies(), signIn,
			chromedp.WaitReady("#report", chromedp.ByQuery), chromedp.Location(&address))
		if err != nil || address != link {
			t.Errorf("%s: arrived at %s (%v); want %s", name, address, err, link)
		}
	}
}
