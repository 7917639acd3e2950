package server_test

import (
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"os"
	"strings"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/codegen/codegen/internal/api"
	"github.com/codegen/codegen/internal/server"
)

func TestSlowClientsAreDropped(t *testing.T) {
	for name, test := range map[string]struct {
		sent      string
		readAfter time.Duration
		within    time.Duration
		reply     string
	}{
		"half the headers": {sent: post, within: 5 * time.Second},
		"half the body": {
			sent:   post + "Content-Length: 99\r\n\r\n{",
			within: 16 * time.Second,
			reply:  "too slowly",
		},
		"half a large body": {
			sent:   post + "Content-Length: 20000\r\n\r\n" + strings.Repeat(" ", 10000),
			within: 16 * time.Second,
			reply:  "too slowly",
		},
		"idle":        {sent: health, within: 2 * time.Minute, reply: "ok"},
		"not reading": {sent: health, readAfter: 31 * time.Second, within: 31 * time.Second},
	} {
		t.Run(name, func(t *testing.T) {
			onBothCarriers(t, func(t *testing.T, serve carrier) {
				client := serve.connect(t, newHandler(t, ""))
				_ = client.SetDeadline(time.Now().Add(test.within + time.Second))
				client.send(test.sent)
				time.Sleep(test.readAfter)
				if got, err := io.ReadAll(client); err != nil || !strings.Contains(string(got), test.reply) {
					t.Errorf("got %q, %v; want %q and a closed connection within %v", got, err, test.reply, test.within)
				}
			})
		})
	}
}

func TestUnusedConnectionGetsNoReply(t *testing.T) {
	onBothCarriers(t, func(t *testing.T, serve carrier) {
		client := serve.connect(t, newHandler(t, ""))
		check(t, client.SetDeadline(time.Now().Add(6*time.Second)))
		client.wantClosed()
	})
}

// slowEcho answers with the body after a delay, and reports the context's error by then.
func slowEcho(delay time.Duration, ended chan<- error) *server.Handler {
	return server.NewHandler(serviceFunc(func(ctx context.Context, r api.Request) api.Response {
		time.Sleep(delay)
		ended <- ctx.Err()
		return api.Text(string(r.Body))
	}), "")
}

func TestOnlyHangingUpCancelsARequest(t *testing.T) {
	onBothCarriers(t, func(t *testing.T, serve carrier) {
		ended := make(chan error, 4)
		client := serve.connect(t, slowEcho(time.Second, ended))
		client.send(post+withBody("first")).reply().WantText(t, "first")

		client.send(post + withBody("second"))
		synctest.Wait()
		// The server comes upon this while it watches for a hang-up.
		client.send("P")
		client.reply().WantText(t, "second")
		client.send(post[1:]+withBody("third")).reply().WantText(t, "third")
		check(t, errors.Join(<-ended, <-ended, <-ended))

		client.send(post + withBody("given up"))
		synctest.Wait()
		check(t, client.Close())
		if err := <-ended; !errors.Is(err, context.Canceled) {
			t.Errorf("after a hang-up the context has %v", err)
		}
	})
}

func TestContinueIsSentAfterALongPause(t *testing.T) {
	onBothCarriers(t, func(t *testing.T, serve carrier) {
		client := serve.connect(t, slowEcho(0, make(chan error, 1)))
		client.send(health).reply().WantText(t, "ok\n")
		time.Sleep(time.Minute)
		got := client.send(post + "Expect: 100-continue\r\nContent-Length: 2\r\n\r\n").reply()
		if got.Status != http.StatusContinue {
			t.Fatalf("got %+v, want 100", got)
		}
		client.send("{}").reply().WantText(t, "{}")
	})
}

func TestRunningOutOfDescriptorsOnlyDelays(t *testing.T) {
	onBothCarriers(t, func(t *testing.T, serve carrier) {
		noFiles := &net.OpError{Op: "accept", Err: os.NewSyscallError("accept", syscall.EMFILE)}
		running := serve.start(t, newHandler(t, ""), noFiles)
		running.connect(t).send(health).reply().WantText(t, "ok\n")
	})
}

func TestPanicDropsOnlyItsConnection(t *testing.T) {
	onBothCarriers(t, func(t *testing.T, serve carrier) {
		buggy := serviceFunc(func(context.Context, api.Request) api.Response { panic("a bug") })
		handler := server.NewHandler(buggy, "")
		running := serve.start(t, withPage(handler, func(http.ResponseWriter, *http.Request) { panic("a bug") }), nil)
		running.connect(t).send(post + withBody("{}")).wantClosed()
		running.connect(t).send("GET /page HTTP/1.1\r\nHost: localhost\r\n\r\n").wantClosed()
		running.connect(t).send(health).reply().WantText(t, "ok\n")
	})
}

func TestDrainCancelsNoRequestOrDownload(t *testing.T) {
	onBothCarriers(t, func(t *testing.T, serve carrier) {
		ended := make(chan error, 2)
		running := serve.start(t, withPage(slowEcho(time.Second, ended), func(w http.ResponseWriter, r *http.Request) {
			_, _ = io.WriteString(server.Stream(w), "begun, ")
			time.Sleep(time.Second)
			ended <- r.Context().Err()
			_, _ = io.WriteString(server.Stream(w), "ended")
		}), nil)
		idle := running.connect(t)
		idle.send(health).reply().WantText(t, "ok\n")
		request := running.connect(t).send(post + withBody("code"))
		download := running.connect(t).send("GET /page HTTP/1.1\r\nHost: localhost\r\n\r\n")
		synctest.Wait()

		running.stop()
		idle.wantClosed()
		request.reply().WantText(t, "code")
		if got := download.reply().Body; got != "begun, ended" {
			t.Errorf("downloaded %q", got)
		}
		check(t, errors.Join(<-ended, <-ended, <-running.stopped))
	})
}

func TestDrainGivesUpOnAStuckRequest(t *testing.T) {
	onBothCarriers(t, func(t *testing.T, serve carrier) {
		running := serve.start(t, server.NewHandler(serviceFunc(func(ctx context.Context, _ api.Request) api.Response {
			<-ctx.Done()
			time.Sleep(time.Second)
			return api.Text("late")
		}), ""), nil)
		client := running.connect(t).send(post + withBody("{}"))
		synctest.Wait()
		running.stop()
		if err := <-running.stopped; !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("got %v, want the drain's timeout", err)
		}
		client.wantClosed()
	})
}

func TestStoppingAtOnceClosesTheListener(t *testing.T) {
	onBothCarriers(t, func(t *testing.T, serve carrier) {
		running := serve.start(t, newHandler(t, ""), nil)
		running.stop()
		check(t, <-running.stopped)
		if _, open := <-running.listener.pending; open {
			t.Error("the listener is open")
		}
	})
}
