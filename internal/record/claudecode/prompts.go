package claudecode

import (
	"bytes"
	"slices"
	"strings"

	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/lazy"
	"github.com/supervisor/supervisor/internal/record"
)

func (r *Reader) promptOf(entry jsondoc.Value, blocks []block) record.Prompt {
	session, id := record.FirstLine(entry.Get("sessionId")), record.FirstLine(entry.Get("uuid"))
	prompt := record.Prompt{At: r.at, Origin: "transcript:" + session + ":" + id}
	if branch := record.FirstLine(entry.Get("gitBranch")); branch != "" {
		prompt.Preconditions = []string{"git branch: " + branch}
	}
	for _, b := range blocks {
		if b.kind == textBlock {
			prompt.Texts = append(prompt.Texts, b.value)
		} else {
			r.Tally.Excluded.OtherBlocks++
		}
	}
	return prompt
}

func (r *Reader) startTurn(prompt record.Prompt) {
	r.Tally.Turns++
	r.command = nil
	clear(r.messages)
	r.emit(prompt)
}

// queued reads a prompt that was typed while the assistant was working.
func (r *Reader) queued(entry jsondoc.Value) {
	attachment := entry.Get("attachment")
	blocks := blocksOf(attachment.Get("prompt"))
	if mode := attachment.Get("commandMode"); mode.IsGiven() && !mode.Is("prompt") ||
		r.isFromOthers(entry) || r.isFromOthers(attachment) {
		r.Tally.Excluded.Meta++
		return
	}
	if len(blocks) == 0 {
		r.Tally.Excluded.Empty++
	}
	if blocks = r.withoutNoise(entry, blocks); len(blocks) == 0 {
		return
	}
	r.startCommand()
	prompt := r.promptOf(entry, blocks)
	if r.Tally.Turns == 0 {
		r.startTurn(prompt)
		return
	}
	for _, text := range prompt.Texts {
		r.emit(record.UserText{At: r.at, Text: text})
	}
}

// isFromOthers reports whether Claude Code or another agent wrote what is filed as the user's.
// In a subagent's own file, another agent is the user.
func (r *Reader) isFromOthers(entry jsondoc.Value) bool {
	origin := entry.Get("origin", "kind")
	return entry.Get("isMeta").IsTrue() || !r.isSubagents() && (isDelegated(entry) ||
		entry.Get("teamName").Text() != "" || origin.IsGiven() && !origin.Is("human"))
}

// These tags wrap what Claude Code writes in the user's name.
const (
	commandTags = `command-(name|message|args|contents)|skill-format`
	// eventTags mark a command's own output, or news to which the assistant may answer.
	eventTags = `local-command-(stdout|stderr)|bash-(input|stdout|stderr)|task-notification|tick|teammate-message`
	noiseTags = commandTags + "|" + eventTags
)

var (
	opensNoise  = lazy.Regexp(`^<(` + noiseTags + `)[ >]`)
	closesNoise = lazy.Regexp(`^</(` + noiseTags + `)>$`)
	opensEvent  = lazy.Regexp(`^<(` + eventTags + `)[ >]`)
	opensCall   = lazy.Regexp(`^<(` + commandTags + `)>`)
	commandName = lazy.Regexp(`<command-name>\s*/?([^<\s]+)\s*</command-name>`)
	commandArgs = lazy.Regexp(`(?s)<command-args>(.*)</command-args>`)
)

func isNoise(text []byte) bool {
	return bytes.HasPrefix(text, []byte("<tick>")) ||
		opensNoise().Match(text) && closesNoise().Match(text[bytes.LastIndexByte(text, '<'):])
}

// withoutNoise returns the blocks that the user or a tool wrote, and counts the others.
// It keeps a slash command aside, until it is clear whether the assistant answers it.
func (r *Reader) withoutNoise(entry jsondoc.Value, blocks []block) []block {
	for n, b := range blocks {
		if b.kind == textBlock {
			blocks[n].value = record.Typed(b.value)
		}
	}
	return slices.DeleteFunc(blocks, func(b block) bool {
		text := bytes.TrimSpace(b.value.TextBytes())
		switch {
		case bytes.HasPrefix(text, []byte("[Request interrupted by user")) && bytes.IndexByte(text, ']') == len(text)-1:
			r.Tally.Excluded.Interruptions++
		case !b.value.Exists() || isNoise(text):
			r.Tally.Excluded.CommandNoise++
			if name := commandName().FindSubmatch(text); name != nil && opensCall().Match(text) {
				prompt := r.promptOf(entry, []block{{textBlock, asTyped(name[1], text)}})
				r.command = &prompt
			} else if opensEvent().Match(text) {
				r.dropCommand()
			}
		default:
			return false
		}
		return true
	})
}

// asTyped returns a slash command as the user wrote it, as a JSON string.
func asTyped(name, tagged []byte) jsondoc.Value {
	typed := "/" + string(name)
	if arguments := commandArgs().FindSubmatch(tagged); arguments != nil {
		typed += " " + string(arguments[1])
	}
	text, _ := jsondoc.From(strings.TrimSpace(typed)) // a string always encodes
	return text
}

// startCommand opens a turn with the slash command that was kept aside, if there is one.
func (r *Reader) startCommand() {
	if r.command != nil {
		r.Tally.Excluded.CommandNoise--
		r.startTurn(*r.command)
	}
}

// dropCommand forgets a slash command that Claude Code dealt with itself, such as /cost.
// Before the first turn it stays, since work that follows can have no other cause.
func (r *Reader) dropCommand() {
	if r.Tally.Turns > 0 {
		r.command = nil
	}
}
