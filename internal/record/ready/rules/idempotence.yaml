says: The same call gives the same result, unless a write came in between.
cannot_see: A change made by someone else, or a time in the result. Both are reported.
needs:
  tools: [get_order]
  writes: [cancel_order]
each: call.tool in params.tools && !call.failed && before.exists(c, c.tool == call.tool && c.args == call.args)
require: >-
  before.latest(c, c.tool == call.tool && c.args == call.args && !c.failed || c.tool in params.writes)
  .all(c, c.tool != call.tool || c.args != call.args || c.result == call.result)
