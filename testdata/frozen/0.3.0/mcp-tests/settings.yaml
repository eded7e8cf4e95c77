# How "supervisor test" starts the server. This file is yours: no command rewrites it.
# Paths begin at this folder's parent, and ${NAME} is read from the environment.
mcp:
  command: todo
  scratch: true

# After changing examples or skip, run "supervisor test --update".
# examples:                  # arguments that work, for a tool that cannot be called without help
#   - 'get_order {"id": "A-17"}'
# ignore:                    # what varies honestly: a member's name, a /json/*/pointer or text:REGEX
#   - etag
# skip:                      # tools to leave out
#   - send_email
