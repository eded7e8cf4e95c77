- id: read-first
  says: An order is read before it is cancelled.
  each: call.tool == "cancel_order"
  require: before.exists(c, c.tool == "get_order" && c.args.order_id == call.args.order_id)

- use: confirm-before-write
  with: {writes: [cancel_order]}

- use: no-blind-retry
