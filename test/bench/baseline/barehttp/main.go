// Command barehttp is a baseline: net/http answering with a constant, on the
// address in its one argument.
package main

import (
	"io"
	"log"
	"net/http"
	"os"
)

func main() {
	log.Fatal(http.ListenAndServe(os.Args[1], http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, "ORD202607150000000001")
	})))
}
