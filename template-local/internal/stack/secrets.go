package stack

import (
	"encoding/json/v2"
	"io/fs"
	"net/http"
)

const getSecretValue = "secretsmanager.GetSecretValue"

// serveSecret reads the file at each call, so that a secret can be added while the stack runs.
func (s *Stack) serveSecret(w http.ResponseWriter, r *http.Request) {
	var request struct {
		SecretID string `json:"SecretId"`
	}
	if json.UnmarshalRead(http.MaxBytesReader(w, r.Body, maxPayload), &request) != nil {
		refuseAs(w, http.StatusBadRequest, "InvalidRequestException", "The body is not JSON")
		return
	}
	value, err := []byte(nil), fs.ErrNotExist
	if s.secrets != nil {
		value, err = fs.ReadFile(s.secrets, request.SecretID)
	}
	if err != nil {
		s.log.Printf("secrets: %v; the secret %q must be a file of that name under the directory given with -secrets",
			err, request.SecretID)
		refuseAs(w, http.StatusBadRequest, "ResourceNotFoundException",
			"Secrets Manager can't find the specified secret.")
		return
	}
	reply(w, http.StatusOK, map[string]string{"Name": request.SecretID, "SecretString": string(value)})
}
