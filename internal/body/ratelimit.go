package body

import "errors"

// ErrRateLimited says that a server turned a request away for coming too soon, which shows no fault in the server.
var ErrRateLimited = errors.New("it limits the rate of requests")
