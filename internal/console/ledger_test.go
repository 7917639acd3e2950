package console

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/codegen/codegen/internal/api"
	"github.com/codegen/codegen/internal/api/wire"
	"github.com/codegen/codegen/internal/server"
	"github.com/codegen/codegen/pkg/client"
	"github.com/codegen/codegen/pkg/codegen"
)

const wholeLedger = "GET " + ledgerPath + "?ruleCode=INV&resetKey=&counterId="

// issuedInvoices has one code in 2025, and more than a page of them in 2026, for the tenant acme.
func issuedInvoices(t *testing.T) *api.API {
	service := emptyAPI(t)
	v := visit(t, service, "")
	v.ask("POST "+wire.CreateRulePath, invoiceRule, wire.HeaderTenant, "acme").is(200)
	v.ask("POST "+wire.GeneratePath, `{"ruleCode":"INV","bizDate":"2025-06-01"}`,
		wire.HeaderTenant, "acme", wire.HeaderIdempotencyKey, "=1+1").is(200)
	for range codegen.MaxLedgerPage + 1 {
		request := api.Request{
			Method: http.MethodPost,
			Path:   wire.GeneratePath,
			Tenant: "acme",
			Body:   []byte(`{"ruleCode":"INV","bizDate":"2026-06-01"}`),
		}
		if err := service.Serve(t.Context(), request).Err; err != nil {
			t.Fatal(err)
		}
	}
	return service
}

type serviceFunc func(context.Context, api.Request) api.Response

func (f serviceFunc) Serve(ctx context.Context, r api.Request) api.Response { return f(ctx, r) }

func TestLedgerDownloadIsWhole(t *testing.T) {
	service := issuedInvoices(t)
	services := map[string]server.Service{
		"serve": service,
		"relay": relayTo(t, server.NewHandler(service, ""), client.Options{}),
	}
	for name, service := range services {
		t.Run(name, func(t *testing.T) {
			v := visit(t, service, tabToken)
			all := v.ask(wholeLedger, "", wire.HeaderTenant, "acme").
				is(200, "\t=1+1").isLockedDown().has("Content-Type", "text/csv; charset=utf-8")
			rows := strings.Split(strings.TrimSpace(all.body), "\r\n")
			if len(rows) != codegen.MaxLedgerPage+3 || !strings.Contains(rows[1], "202500001") {
				t.Errorf("got %d rows, from %.300q", len(rows), all.body)
			}
			one := v.ask("GET "+ledgerPath+"?ruleCode=INV&resetKey=2025", "", wire.HeaderTenant, "acme").
				has("Content-Disposition", "attachment; filename=ledger-INV-2025.csv")
			if strings.Count(one.body, "\r\n") != 2 {
				t.Errorf("2025 is %.300q", one.body)
			}
			v.ask(wholeLedger, "").is(404, `"msg"`).has("Content-Disposition", "")
			for query, status := range map[string]int{"resetKey=1999": 404, "counterId=none": 404, "period=2025": 400} {
				v.ask("GET "+ledgerPath+"?ruleCode=INV&"+query, "", wire.HeaderTenant, "acme").
					is(status).has("Content-Type", jsonType)
			}
		})
	}
}

func TestLedgerDownloadFailsVisibly(t *testing.T) {
	service := issuedInvoices(t)
	failingAt := func(query string) visitor {
		return visit(t, serviceFunc(func(ctx context.Context, r api.Request) api.Response {
			if r.Path == wire.LedgerPath && strings.Contains(r.Query, query) {
				return api.Failure(codegen.ErrUnavailable.Errorf("the store is down"))
			}
			return service.Serve(ctx, r)
		}), "")
	}
	failingAt("resetKey=2025").ask(wholeLedger, "", wire.HeaderTenant, "acme").
		is(503, "the store is down").has("Content-Type", jsonType)
	got, err := failingAt("cursor=").try(wholeLedger, "", wire.HeaderTenant, "acme")
	if err == nil || got.status != 200 {
		t.Errorf("got %d, %d bytes and %v; want a download that begins and then breaks", got.status, len(got.body), err)
	}

	old, err := net.Dial("tcp", strings.TrimPrefix(visit(t, service, "").url, "http://"))
	if err != nil {
		t.Fatal(err)
	}
	defer old.Close()
	fmt.Fprintf(old, "%s HTTP/1.0\r\nHost: localhost\r\n\r\n", wholeLedger)
	reply, err := io.ReadAll(old)
	if err != nil || !strings.Contains(string(reply), " 400 ") || !strings.Contains(string(reply), "use HTTP/1.1") {
		t.Errorf("over HTTP/1.0 got %q, %v", reply, err)
	}
}

func TestLedgerDownloadOutlastsTheWriteTimeout(t *testing.T) {
	const timeout = 20 * time.Millisecond
	service := issuedInvoices(t)
	slow := httptest.NewUnstartedServer(NewHandler(serviceFunc(func(ctx context.Context, r api.Request) api.Response {
		time.Sleep(2 * timeout)
		return service.Serve(ctx, r)
	}), "", Config{}, quiet))
	slow.Config.WriteTimeout = timeout
	slow.Start()
	defer slow.Close()
	v := visitor{T: t, url: slow.URL}
	v.ask(wholeLedger, "", wire.HeaderTenant, "acme").is(200, "202600001")
	v.ask(wholeLedger, "").is(404)
}
