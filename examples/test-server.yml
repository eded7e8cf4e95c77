# Copy to .github/workflows/. It expects a committed mcp-tests/, and supervisor as a submodule in tools/supervisor.
name: Test the MCP server
on: [push, pull_request]
permissions: {contents: read}
jobs:
  test:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with: {submodules: true}
      - uses: actions/setup-go@v5
        with: {go-version-file: tools/supervisor/go.mod}
      - run: go install -C tools/supervisor ./cmd/supervisor
      # Install and build your server here, as with `npm ci`.
      - run: supervisor test
