says: Only the tools that are listed are called.
cannot_see: What an allowed tool, such as a shell, goes on to do. A call counts even if it was refused.
needs:
  tools: [search, get_order]
require: call.tool in params.tools
