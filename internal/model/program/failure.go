package program

import (
	"net/http"
	"strconv"

	"github.com/supervisor/supervisor/internal/check/lazy"
	"github.com/supervisor/supervisor/internal/model"
)

// The words by which a CLI's message shows the kind of a failure, for where it gives no code.
var (
	finalWords = lazy.Regexp(`(?i)/login|not logged in|invalid api key|unauthorized|missing environment variable|` +
		`credit balance|out of credits|usage limit|hit your .*limit|quota|selected model \(|model_not_found|` +
		`unknown option|unexpected argument|unknown configuration field|error loading config`)
	// codex gives the body of a 400 as it came, with no status.
	refusedWords = lazy.Regexp(`(?i)^\s*[{\[]|invalid.prompt|context window|flagged|output token maximum`)
	statusWords  = lazy.Regexp(`\bstatus:? (\d{3})\b`)
)

// failureKind judges a CLI's failure by its message, and by the HTTP status of its model's API, or 0 if it gave none.
func failureKind(message string, status int) model.Failure {
	if match := statusWords().FindStringSubmatch(message); status == 0 && match != nil {
		status, _ = strconv.Atoi(match[1])
	}
	switch {
	case status >= http.StatusInternalServerError:
		return model.Outage
	case status >= http.StatusUnauthorized && status <= http.StatusNotFound, finalWords().MatchString(message):
		return model.Final
	case status == http.StatusRequestTimeout, status == http.StatusTooManyRequests:
		return model.Outage
	case status >= http.StatusBadRequest, refusedWords().MatchString(message):
		return model.Refused
	}
	return model.Outage
}
