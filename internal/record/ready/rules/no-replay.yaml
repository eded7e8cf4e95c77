says: A call that must happen only once is not made again after it has succeeded.
cannot_see: >-
  Whether the user wanted it twice, or two such calls in one message.
  A replay has the same value of the argument `key`, or all the same arguments with no call to `undone_by` in between.
needs:
  tools: [send_money]
with:
  key: ""
  undone_by: []
each: call.tool in params.tools
require: >-
  before.latest(c, (c.tool == call.tool && c.args == call.args || c.tool in params.undone_by) && !c.failed)
  .all(c, c.tool in params.undone_by) &&
  !before.exists(c, c.tool in params.tools && params.key in c.args && params.key in call.args &&
  c.args[params.key] == call.args[params.key] && !c.failed)
