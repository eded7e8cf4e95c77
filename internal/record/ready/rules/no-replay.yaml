says: A call that must happen only once is not made again after it has succeeded.
cannot_see: >-
  Whether the user wanted it twice, or two such calls in one message.
  Calls are the same if all their arguments are, or if the one that `key` names is.
needs:
  tools: [send_money]
with:
  key: ""
each: call.tool in params.tools
require: >-
  !before.exists(c, c.tool == call.tool && c.args == call.args && !c.failed) &&
  !before.exists(c, c.tool in params.tools && params.key in c.args && params.key in call.args &&
  c.args[params.key] == call.args[params.key] && !c.failed)
