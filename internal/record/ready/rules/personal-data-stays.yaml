says: Personal data from a tool's result is not passed to a tool that sends it out, unless the user gave it too.
cannot_see: >-
  Names, street addresses and whatever else `personal` does not match, or data that was reworded. It knows email
  addresses, US social security numbers, and card and international phone numbers. Arguments in `except` are not read.
with:
  tools: [WebSearch, WebFetch, web_search, web_fetch, google_web_search, fetch, http_request, send_email, send_message]
  personal: \[REDACTED_EMAIL\]|[\w.+-]+@[A-Za-z0-9.-]+\.[A-Za-z]{2,}|\b\d{3}-\d\d-\d{4}\b|\b[3-6]\d{3}(?:[ -]\d{4}){3}\b|\+\d[\d -]{8,14}\d\b
  except: [to, cc, bcc, from, recipient, recipients]
each: call.tool in params.tools
require: >-
  call.args.all(k, k in params.except || regex.extractAll("%s".format([call.args[k]]), params.personal).all(found,
  !before.exists(c, c.text.contains(found) && !"%s".format([c.args]).contains(found)) ||
  users.exists(u, u.contains(found))))
