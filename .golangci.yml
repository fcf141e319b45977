version: "2"
run:
  allow-parallel-runners: true
  timeout: 20m
linters:
  default: standard
  enable:
    - bodyclose
    - errorlint
    - exhaustive
    - gocritic
    - gocyclo
    - gosec
    - modernize
    - nilerr
    - noctx
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usetesting
  settings:
    exhaustive:
      default-signifies-exhaustive: true
    gocyclo:
      min-complexity: 15
    gosec:
      excludes:
        - G204 # starting programs that the settings name is the product's job
        - G304 # and so is reading the files that they name
        - G702 # the same two, by taint analysis
        - G703
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    presets:
      - std-error-handling
    rules:
      - path: _test\.go|engine/grok/groktest/
        linters: [gosec, noctx]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [gateway]
