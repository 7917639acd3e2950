package dynamotest

import (
	"net/http"
	"strings"
	"testing"
)

func TestDynaliteRefusesWebPages(t *testing.T) {
	t.Setenv(EndpointVariable, "")
	endpoint, stop, err := Start()
	if err != nil {
		t.Fatal(err)
	}
	defer stop()
	for _, method := range []string{http.MethodOptions, http.MethodPost} {
		request, err := http.NewRequestWithContext(t.Context(), method, endpoint, strings.NewReader("{}"))
		if err != nil {
			t.Fatal(err)
		}
		request.Header.Set("Origin", "https://shop.example")
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			t.Fatal(err)
		}
		response.Body.Close()
		if response.StatusCode != http.StatusForbidden || response.Header.Get("Access-Control-Allow-Origin") != "" {
			t.Errorf("%s: got %s with %v, want 403 and no CORS header", method, response.Status, response.Header)
		}
	}
}
