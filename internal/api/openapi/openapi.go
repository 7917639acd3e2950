// Package openapi describes the API in OpenAPI 3.1, from its route table, its
// error codes and the Go types of its bodies. Importing it makes package api
// serve the document.
package openapi

import (
	"encoding/json/v2"
	"fmt"
	"net/http"
	"reflect"
	"strconv"
	"strings"
	"sync"

	"github.com/codegen/codegen/internal/api"
	"github.com/codegen/codegen/pkg/codegen"
)

func init() {
	core := API{
		Title:      "codegen",
		Purpose:    "Issues business numbers, and accounts for each.",
		Routes:     api.Routes(),
		Operations: operations,
		Numbers:    numericParameters,
	}
	api.RegisterDocument(sync.OnceValues(core.Document))
}

type object = map[string]any

const conventions = " Times are epoch milliseconds. " +
	"In a request, a null field or an empty query parameter counts as absent, and an unknown one is refused."

// API is a set of routes, with the descriptions that a route table lacks.
type API struct {
	Title, Purpose string
	Routes         []api.Route
	// Operations is keyed by path.
	Operations map[string]Operation
	// Numbers holds the schemas of the query parameters that are not text.
	Numbers map[string]object
}

// Document returns the API's description, as JSON.
func (a API) Document() (string, error) {
	schemas := components{}
	paths := map[string]object{}
	for _, route := range a.Routes {
		described, known := a.Operations[route.Path]
		if !known {
			return "", fmt.Errorf("package openapi does not describe %s", route.Path)
		}
		paths[route.Path] = object{strings.ToLower(route.Method): described.document(route, a.Numbers, schemas)}
	}
	failures := errorResponses(schemas)
	document, err := json.Marshal(object{
		"openapi": "3.1.0",
		"info":    object{"title": a.Title, "version": "1", "description": a.Purpose + conventions},
		"paths":   paths,
		// The empty requirement is a server on loopback with no token.
		"security": []object{{"token": []string{}}, {"sigv4": []string{}}, {}},
		"components": object{"schemas": schemas, "responses": failures, "securitySchemes": object{
			"token": object{"type": "http", "scheme": "bearer", "description": "The server's token, or a JWT"},
			"sigv4": object{
				"type": "apiKey", "in": "header", "name": "Authorization",
				"description":                  "AWS Signature Version 4, for the service execute-api",
				"x-amazon-apigateway-authtype": "awsSigv4",
			},
		}},
	}, json.Deterministic(true))
	return string(document), err
}

func (o Operation) document(route api.Route, numbers map[string]object, schemas components) object {
	responses := object{"200": o.success(schemas), "default": reference("responses", "Gateway")}
	for status := range errorsByStatus() {
		responses[strconv.Itoa(status)] = reference("responses", responseName(status))
	}
	described := object{
		"operationId": o.id, "summary": o.summary, "tags": []api.Right{route.Right},
		"parameters": o.parameters(route, numbers), "responses": responses,
	}
	if o.body != nil {
		body := schemas.of(o.body, input)
		if len(o.required) > 0 {
			body = object{"allOf": []object{body, {"required": o.required}}}
		}
		described["requestBody"] = object{"required": true, "content": content("application/json", body)}
	}
	return described
}

func (o Operation) success(schemas components) object {
	if o.bare != nil {
		return o.bare
	}
	data := schemas.of(o.data, output)
	body := envelope(object{"type": "integer", "const": 0}, data)
	return object{"description": "Success", "content": content("application/json", body)}
}

func envelope(code, data object) object {
	return object{
		"type":       "object",
		"required":   []string{"code", "msg", "data"},
		"properties": object{"code": code, "msg": typed("string"), "data": data},
	}
}

func content(mediaType string, schema object) object {
	return object{mediaType: object{"schema": schema}}
}

func errorsByStatus() map[int][]codegen.ErrorCode {
	const highestCode = 599
	byStatus := map[int][]codegen.ErrorCode{}
	for code := range codegen.ErrorCode(highestCode + 1) {
		if code.Name() != "" {
			status := api.Failure(code.Errorf("")).Status
			byStatus[status] = append(byStatus[status], code)
		}
	}
	return byStatus
}

func responseName(status int) string { return strings.ReplaceAll(http.StatusText(status), " ", "") }

func errorResponses(schemas components) object {
	schemas["GatewayError"] = object{
		"description": "API Gateway's own reply, such as to a missing identity or throttling",
		"type":        "object", "required": []string{"message"}, "properties": object{"message": typed("string")},
	}
	gateway := reference("schemas", "GatewayError")
	responses := object{
		"Gateway": object{"description": "An error from API Gateway", "content": content("application/json", gateway)},
	}
	for status, codes := range errorsByStatus() {
		var names, meanings []string
		data := typed("null")
		for _, code := range codes {
			names = append(names, code.Name())
			meanings = append(meanings, fmt.Sprintf("%d: %s", int(code), code.Name()))
			if code == codegen.ErrMayRepeat {
				data = schemas.of(reflect.TypeFor[*codegen.Collision](), output)
			}
		}
		failure := envelope(object{"type": "integer", "enum": codes, "x-enum-varnames": names}, data)
		responses[responseName(status)] = object{
			"description": strings.Join(meanings, "; "),
			"content":     content("application/json", object{"anyOf": []object{failure, gateway}}),
		}
	}
	return responses
}
