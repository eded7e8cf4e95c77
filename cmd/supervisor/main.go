// Supervisor teaches agent skills across a grid of conditions, and verifies such claims offline.
package main

import (
	"os"

	"github.com/supervisor/supervisor/internal/cli"
)

func main() { os.Exit(cli.Main(os.Args)) }
