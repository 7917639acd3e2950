package api

import (
	"errors"
	"net/http"
)

// OpenAPIAlias is where tools look for the document. Only `codegen serve`
// answers it, since the gateway forwards nothing but [Routes].
const OpenAPIAlias = "/openapi.json"

var document = func() (string, error) { return "", errors.New("this program does not import package openapi") }

// RegisterDocument supplies the reply of [wire.OpenAPIPath]. Package openapi calls it
// from init, so that a program which does not serve the route need not carry it.
func RegisterDocument(build func() (string, error)) { document = build }

func serveDocument(call) (Response, error) {
	body, err := document()
	return Response{Status: http.StatusOK, Headers: jsonHeaders, Body: body}, err
}
