package main

import _ "github.com/codegen/codegen/internal/api/openapi" // Supplies the API's OpenAPI document.
