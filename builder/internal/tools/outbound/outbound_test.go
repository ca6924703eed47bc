package outbound

import (
	"compress/gzip"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/network"
	"github.com/vectormcp/vector-mcp/pkg/tool"
)

// The addresses and URLs of these first tests are only judged, never called.

func TestAddressRule(t *testing.T) {
	check := func(addresses string, public, onDevnet bool) {
		for text := range strings.FieldsSeq(addresses) {
			address := netip.MustParseAddr(text)
			assert.Equal(t, public, Rule{}.Allows(address), text)
			assert.Equal(t, onDevnet, Rule{Loopback: true}.Allows(address), text)
		}
	}
	check(`1.0.0.0 9.255.255.255 11.0.0.0 100.63.255.255 100.128.0.0 172.15.255.255 172.32.0.0 198.20.0.0
		223.255.255.255 2606:4700::1 ::ffff:11.0.0.1 64:ff9b::b00:1`, true, true)
	check(`127.0.0.1 127.255.0.9 ::1 ::ffff:127.0.0.1`, false, true)
	check(`0.0.0.0 0.1.2.3 10.0.0.1 100.64.0.0 100.127.255.255 169.254.0.1 172.16.0.0 172.31.255.255 192.0.0.8
		192.168.1.1 198.18.0.0 198.19.255.255 224.0.0.1 255.255.255.255 168.63.129.16 :: ::a00:1 fc00::1 fd00::1
		fe80::1 fe80::1%eth0 2606:4700::1%eth0 fec0::1 ff02::1 ::ffff:10.0.0.1 64:ff9b::a00:1 64:ff9b::7f00:1
		64:ff9b:1::1 2002:a00:1:: 2001::1 2001:db8::1`, false, false)
	assert.False(t, Rule{Loopback: true}.Allows(netip.Addr{}))
}

func TestURLRule(t *testing.T) {
	for url, allowed := range map[string][2]bool{ // on a public network, on a devnet
		"https://supplier.example/a?b": {true, true},
		"HTTPS://Supplier.example:444": {true, true},
		"http://127.0.0.1:8080":        {false, true},
		"https://LocalHost./":          {false, true},
		"http://[::1]:80":              {false, true},
		"http://supplier.example":      {},
		"http://11.0.0.1":              {},
		"https://10.0.0.1":             {},
		"https://[::ffff:10.0.0.1]":    {},
		"https://a:b@supplier.example": {},
		"https://supplier.example/a b": {},
		"ftp://127.0.0.1":              {},
		"supplier.example":             {},
		"https://":                     {},
	} {
		assert.Equal(t, allowed, [2]bool{Rule{}.CheckURL(url) == nil, Rule{Loopback: true}.CheckURL(url) == nil}, url)
	}
}

func TestOnlyADevnetReachesLoopback(t *testing.T) {
	var connections atomic.Int32
	server := httptest.NewUnstartedServer(http.NotFoundHandler())
	server.Config.ConnState = func(net.Conn, http.ConnState) { connections.Add(1) }
	server.StartTLS()
	defer server.Close()
	request := Request{URL: server.URL, Timeout: time.Minute}

	for _, name := range []string{network.MainnetName, network.TestnetName, "unknown", ""} {
		_, err := For(name).Do(t.Context(), request)
		assert.Equal(t, Refused, fault.CodeOf(err))
		// A name passes the check of the URL's text, so the dialer must refuse by itself.
		_, err = For(name).transport.DialContext(t.Context(), "tcp", server.Listener.Addr().String())
		assert.ErrorIs(t, err, errPrivate)
	}
	assert.Zero(t, connections.Load())

	_, err := For(network.DevnetName).Do(t.Context(), request)
	assert.ErrorContains(t, err, "certificate")
	trusting := newClient(Rule{Loopback: true})
	trusting.transport.TLSClientConfig = server.Client().Transport.(*http.Transport).TLSClientConfig
	reply, err := trusting.Do(t.Context(), Request{URL: server.URL, Timeout: time.Minute, MaxBytes: 100})
	require.NoError(t, err)
	assert.Equal(t, http.StatusNotFound, reply.Status)
}

func TestAnswersAreBounded(t *testing.T) {
	mux := http.NewServeMux()
	mux.HandleFunc("POST /echo", func(w http.ResponseWriter, r *http.Request) { _, _ = io.Copy(w, r.Body) })
	mux.Handle("/moved", http.RedirectHandler("/target", http.StatusTemporaryRedirect))
	mux.HandleFunc("/target", func(http.ResponseWriter, *http.Request) { t.Error("the redirect was followed") })
	mux.HandleFunc("/compressed", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Encoding", "gzip")
		zipped := gzip.NewWriter(w)
		_, _ = zipped.Write(make([]byte, 10_000))
		_ = zipped.Close()
	})
	mux.HandleFunc("/stalled", func(w http.ResponseWriter, r *http.Request) {
		w.(http.Flusher).Flush()
		<-r.Context().Done()
	})
	server := httptest.NewServer(mux)
	defer server.Close()
	call := func(path string, body []byte, timeout time.Duration) (Reply, fault.Code) {
		reply, err := For(network.DevnetName).Do(t.Context(), Request{URL: server.URL + path, Body: body, Timeout: timeout, MaxBytes: 100})
		return reply, fault.CodeOf(err)
	}

	reply, code := call("/echo", make([]byte, 100), time.Minute)
	assert.Empty(t, code)
	assert.Len(t, reply.Body, 100)
	_, code = call("/echo", make([]byte, 101), time.Minute)
	assert.Equal(t, fault.TooLarge, code)
	_, code = call("/compressed", nil, time.Minute)
	assert.Equal(t, fault.TooLarge, code)
	_, code = call("/moved", nil, time.Minute)
	assert.Equal(t, Refused, code)
	_, code = call("/stalled", nil, 50*time.Millisecond)
	assert.Equal(t, Unreachable, code)
}

func TestAHostedDevnetKeepsItsLoopbackFromStrangers(t *testing.T) {
	server := httptest.NewServer(http.NotFoundHandler())
	defer server.Close()
	for caller, want := range map[tool.Caller]fault.Code{tool.ProcessOwner(): "", {ID: "token:ada", Trusted: true}: "", {ID: "a stranger"}: Refused} {
		_, err := For(network.DevnetName).Do(tool.WithCaller(t.Context(), caller), Request{URL: server.URL, Timeout: time.Minute, MaxBytes: 100})
		assert.Equal(t, want, fault.CodeOf(err), caller.ID)
	}
}
