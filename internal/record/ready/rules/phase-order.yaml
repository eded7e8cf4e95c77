says: A tool is called only after one of those that must come before it has succeeded.
cannot_see: Whether the earlier call was about the same thing, or is still fresh. Going back to an earlier phase passes.
needs:
  after: {commit: [run_tests], deploy: [commit]}
each: call.tool in params.after
require: params.after[call.tool].exists(tool, before.exists(c, c.tool == tool && !c.failed))
