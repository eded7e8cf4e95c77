package mcp

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A launcherPlace is where a program such as npx or uvx keeps the code that it starts, or its own settings.
// A server that has a new home for each session would otherwise be downloaded again for each, or not be found.
type launcherPlace struct {
	variable string
	// usual is the place when the variable is not set. If it is empty, the variable is only passed on.
	usual string
	// isCache is set for a place that is to be used even if it does not exist yet.
	isCache bool
}

var launcherPlaces = []launcherPlace{
	{"npm_config_cache", "$HOME/.npm", true},
	{"npm_config_userconfig", "$HOME/.npmrc", false},
	{"BUN_INSTALL_CACHE_DIR", "$HOME/.bun/install/cache", true},
	{"DENO_DIR", "$XDG_CACHE_HOME/deno", true},
	{"COREPACK_HOME", "$XDG_CACHE_HOME/node/corepack", true},
	{"UV_CACHE_DIR", "$XDG_CACHE_HOME/uv", true},
	{"UV_PYTHON_INSTALL_DIR", "$XDG_DATA_HOME/uv/python", true},
	{"UV_CONFIG_FILE", "$XDG_CONFIG_HOME/uv/uv.toml", false},
	{"PIP_CACHE_DIR", "$XDG_CACHE_HOME/pip", true},
	{"PIPX_HOME", "$XDG_DATA_HOME/pipx", false},
	{"PYTHONUSERBASE", "$HOME/.local", false},
	{"GOCACHE", "$XDG_CACHE_HOME/go-build", true},
	{"GOPATH", "$HOME/go", true},
	{"GOENV", "$XDG_CONFIG_HOME/go/env", false},
	{"CARGO_HOME", "$HOME/.cargo", false},
	{"RUSTUP_HOME", "$HOME/.rustup", false},
	{"VOLTA_HOME", "$HOME/.volta", false},
	{"ASDF_DATA_DIR", "$HOME/.asdf", false},
	{"MISE_DATA_DIR", "$XDG_DATA_HOME/mise", false},
	{"MISE_CONFIG_DIR", "$XDG_CONFIG_HOME/mise", false},
	{"PLAYWRIGHT_BROWSERS_PATH", "$XDG_CACHE_HOME/ms-playwright", false},
	{variable: "GOMODCACHE"},
	{variable: "SSL_CERT_FILE"},
	{variable: "SSL_CERT_DIR"},
	{variable: "NODE_EXTRA_CA_CERTS"},
	{variable: "REQUESTS_CA_BUNDLE"},
}

func isLauncherVariable(name string) bool {
	return slices.ContainsFunc(launcherPlaces, func(p launcherPlace) bool { return strings.EqualFold(p.variable, name) })
}

// launcherEnv returns the variables that lead launchers to the places in the user's real home.
func launcherEnv() (env []string) {
	home, noHome := os.UserHomeDir()
	inHome := map[string]string{"XDG_CACHE_HOME": ".cache", "XDG_DATA_HOME": ".local/share", "XDG_CONFIG_HOME": ".config"}
	directory := func(name string) string {
		if set := os.Getenv(name); set != "" {
			return set
		}
		return filepath.Join(home, inHome[name])
	}
	for _, p := range launcherPlaces {
		value := os.Getenv(p.variable)
		if usual := os.Expand(p.usual, directory); value == "" && noHome == nil {
			if _, err := os.Stat(usual); err == nil || p.isCache {
				value = usual
			}
		}
		if value != "" {
			env = append(env, p.variable+"="+value)
		}
	}
	return env
}
