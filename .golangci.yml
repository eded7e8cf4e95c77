version: "2"
linters:
  default: standard
  enable: [bodyclose, errorlint, gocritic, lll, nilerr, revive, unconvert, unparam, usestdlibvars]
  settings:
    errorlint:
      comparison: false # io.EOF is compared directly, as package io asks
    lll:
      line-length: 120
    revive:
      rules:
        - name: exported
        - name: package-comments
        - name: context-as-argument
        - name: error-return
        - name: indent-error-flow
        - name: redefines-builtin-id
        - name: var-naming
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt]
