package builtin

import (
	"fmt"

	"github.com/supervisor/supervisor/internal/body/host"
)

func hostLesson(b brief) lesson {
	if _, found := b.ours(host.Read); !found {
		return lesson{}
	}
	at := func(purpose, tool, path string) step { return step{purpose, tool, fmt.Sprintf(`{"path":%q}`, path)} }
	run := func(purpose, command string) step {
		return step{purpose, host.Run, fmt.Sprintf(`{"command":%q}`, command)}
	}
	service := pick(b.rng, host.Services)
	logFile, configFile, report := "logs/"+service+".log", "config/"+service+".conf", service+"-errors.txt"
	log := at("Read the log of "+service, host.Read, logFile)
	config := at("Read the settings of "+service, host.Read, configFile)
	contact, top := at("Find whom to tell", host.Read, "README.txt"), at("See what the directory holds", host.List, ".")

	switch {
	case !b.writes:
		return lesson{
			"Find why " + service + " reports errors",
			fmt.Sprintf("Use when a service reports errors and nothing may be changed: find its log, read it, "+
				"and compare it with the settings. The worked example is the %s service.", service),
			[]step{
				at("Find the logs", host.List, "logs"), log, config, top, contact,
				at("See which other services have settings", host.List, "config"),
			},
		}
	case b.has(host.Run) && (!b.has(host.Write) || b.rng.IntN(2) == 0):
		return lesson{
			"Collect the errors of " + service + " in a report",
			fmt.Sprintf("Use when asked for the errors in a log: read the log, filter it into a file with the shell, "+
				"and check that file. The worked example is the %s service.", service),
			[]step{
				log, run("Copy the errors into a report", "grep -n ERROR "+logFile+" > "+report),
				at("Check the report", host.Read, report),
				run("Count the errors of every service", "grep -c ERROR logs/*.log"), config, contact,
			},
		}
	}
	return lesson{
		"Raise the time-out of " + service,
		fmt.Sprintf("Use when a setting in a file must change: read the file, write the new text, and read it back. "+
			"The worked example is the time-out of the %s service.", service),
		[]step{
			config,
			{"Write the new time-out", host.Write,
				fmt.Sprintf(`{"path":%q,"content":"timeout_seconds=%d\n"}`, configFile, 20+b.rng.IntN(70))},
			at("Read it back", host.Read, configFile),
			log, contact, top,
		},
	}
}
