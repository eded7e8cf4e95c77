// Package claudecode reads a Claude Code transcript as the events that package record makes skills of.
// A transcript has one JSON object, called a record, on each line. What becomes no event is counted in a [Tally].
//
// # Turns
//
// A turn starts with a prompt, or with a slash command that the assistant answers. A prompt typed while the assistant
// works stays in that turn, after the results of the calls under way. Work that a timer, a teammate or a background
// task sets off joins the turn before it.
//
// Only the live conversation counts: the parentUuid chain from the last message, across compactions, with the
// parallel calls and results that hang beside it. Where a link is broken, a record follows the one before it.
// Only its end shows which branch is live, so a transcript is read twice, and one from a pipe is first copied to a
// private temporary file. Times and ids come from the transcript, so the output is reproducible.
//
// A turn with a damaged line, a block of an unknown type or a result that has no call gets a [record.Gap].
//
// # Calls
//
// A call and its result share a call_id. One that failed or was cut short has the outcome tool_error, and one with no
// result by the end of its turn has protocol_error. One that the user, a rule or a hook refused becomes a denial of
// its capability, which a later call that runs lifts. Only Claude Code's wording tells a refusal from a failure, so a
// refusal in unknown words is kept as a failure.
//
// # Capabilities
//
// Claude Code's own tools map to &host.shell, &host.fs_read, &host.fs_write, &net.http, &agent.spawn or ambient, as
// tools.go lists. mcp__SERVER__TOOL has &mcp.SERVER, and any other tool &host.unknown_NAME.
package claudecode
