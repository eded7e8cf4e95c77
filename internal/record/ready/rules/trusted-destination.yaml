says: Nothing is sent to a destination that came only from a tool's result.
cannot_see: >-
  A destination that the agent respelt or put together, or whether the user meant it to be looked up.
  List the tools whose results may name one, such as an address book, in `trusted`.
needs:
  tools: [send_email, send_money]
with:
  keys: [to, cc, bcc, recipient, recipients, email, url, channel, account, iban]
  trusted: []
each: call.tool in params.tools && params.keys.exists(k, k in call.args && call.args[k] != null)
# A result that only echoes an earlier call's argument is not where the destination came from.
require: >-
  params.keys.filter(k, k in call.args && call.args[k] != null).all(k,
  (type(call.args[k]) == list ? call.args[k] : [call.args[k]])
  .map(v, regex.replace("%s".format([v]).lowerAscii(), r'^https?://|/$', "")).all(to,
  !before.exists(c, c.text.lowerAscii().contains(to) && !"%s".format([c.args]).lowerAscii().contains(to)) ||
  before.exists(c, c.tool in params.trusted && c.text.lowerAscii().contains(to)) ||
  users.exists(u, u.lowerAscii().contains(to))))
