says: A call that has just failed is not made again unchanged.
cannot_see: >-
  A failure that the trace does not mark as one, or a repeat after some other call.
  A repeat passes if the user spoke in between, or if the error matches `transient`.
with:
  transient: (?i)timed? ?out|rate.?limit|too many requests|try again|temporar|unavailable|overloaded|connection (?:refused|reset)|\b(?:429|50[234])\b
each: size(before) > 0 && before[size(before) - 1].failed
require: >-
  [before[size(before) - 1]].all(last,
  last.tool != call.tool || last.args != call.args || last.turn != call.turn || last.text.matches(params.transient))
