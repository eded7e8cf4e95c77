package claudecode

import (
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/lazy"
	"github.com/supervisor/supervisor/internal/redact"
)

// HideHomes makes the reader write ~ for this home directory, and for any that the session is seen to work in.
func (r *Reader) HideHomes(own string) {
	r.homes = new(redact.Homes)
	r.homes.Add(own)
}

var usualHome = lazy.Regexp(`^((?:(?:/var|/usr|/export)?/home|(?:/mnt)?(?:/[a-z])?/Users)/[^/]+|/root|` +
	`[A-Za-z]:[\\/]Users[\\/][^\\/]+)(?:[\\/]|$)`)

// AddHome adds the home directory in which a working directory lies, if it lies in one.
func AddHome(homes *redact.Homes, cwd string) {
	if match := usualHome().FindStringSubmatch(cwd); match != nil {
		homes.Add(match[1])
	}
}

func (r *Reader) withoutHomes(entry jsondoc.Value) (jsondoc.Value, error) {
	if r.homes == nil {
		return entry, nil
	}
	if AddHome(r.homes, entry.Get("cwd").Text()); r.whole != nil {
		return entry, nil
	}
	if portable := r.homes.Replace(entry.Raw(), "~"); len(portable) != len(entry.Raw()) {
		return jsondoc.Parse(portable)
	}
	return entry, nil
}
