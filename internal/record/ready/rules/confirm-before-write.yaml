says: A write is made only when the user's latest message agrees to it.
cannot_see: >-
  What the user agreed to: one yes covers every write until their next message, and "yes, but" counts.
  Agreement in other words than those of `agrees` is missed, so such a write is reported.
needs:
  writes: [book_flight, cancel_order]
with:
  agrees: (?i)\b(yes|yeah|yep|ok|okay|sure|confirm|confirmed|approved?|agreed?|proceed|go ahead|go with|go for it|do it|do that|do so|please do|sounds (good|great|fine|perfect)|that works)\b
each: call.tool in params.writes
require: size(users) > 0 && users[size(users) - 1].matches(params.agrees)
