package stress

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/codegen/codegen/internal/api/wire"
	"github.com/codegen/codegen/internal/store/memstore"
	"github.com/codegen/codegen/internal/testkit/apitest"
	"github.com/codegen/codegen/pkg/codegen"
)

func rawPost(path, body string) string {
	return fmt.Sprintf("POST %s HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n%s", path, len(body), body)
}

// Package server tests that such clients are dropped in the end.
func TestSlowClientsHoldUpNoOne(t *testing.T) {
	t.Parallel()
	const stalled = 200
	rules := append(usualRules(numbered), numbered("SLOW", codegen.Strict))
	target := serve(t, newGenerator(t, memstore.New(), nil, rules...))
	send := func(text string) net.Conn {
		conn, err := net.Dial("tcp", strings.TrimPrefix(target.URL, "http://"))
		check(t, err)
		t.Cleanup(func() { conn.Close() })
		check(t, conn.SetDeadline(time.Now().Add(hangTimeout)))
		_, err = io.WriteString(conn, text)
		check(t, err)
		return conn
	}

	// The replies are more than the sockets hold, and are never read.
	send(strings.Repeat(rawPost(wire.BatchPath, `{"ruleCode":"LEASED","count":10000}`), 100))
	request := rawPost(wire.GeneratePath, `{"ruleCode":"SLOW"} `)
	var unfinished []net.Conn
	for range stalled {
		send(request[:len(request)/2])
		unfinished = append(unfinished, send(strings.TrimSuffix(request, " ")))
	}

	l := newLoad(t, []apitest.Target{target}).start(usualStreams...)
	l.await(100, http.StatusOK, usualStreams...)
	l.stop()
	l.wantAccounted(target, usualStreams...)

	// Each body lacks only a space. Those that are given up must take no number.
	for i := range stalled / 2 {
		check(t, unfinished[2*i].Close())
		_, err := io.WriteString(unfinished[2*i+1], " ")
		check(t, err)
		response, err := http.ReadResponse(bufio.NewReader(unfinished[2*i+1]), nil)
		check(t, err)
		code, err := io.ReadAll(response.Body)
		check(t, response.Body.Close())
		if err != nil || numberIn(string(code)) != i+1 {
			t.Fatalf("slow client %d got %q, %v", i+1, code, err)
		}
	}
}
