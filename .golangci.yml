version: "2"

run:
  timeout: 30m # a cold run analyses the Temporal server too

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errname
    - errorlint
    - gocheckcompilerdirectives
    - gocritic
    - intrange
    - makezero
    - misspell
    - modernize
    - nilerr
    - nolintlint
    - revive
    - thelper
    - unconvert
    - unparam
    - usestdlibvars
    - usetesting
    - wastedassign
  settings:
    depguard:
      rules:
        temporal-server:
          files: ["!**/internal/localfarm/*.go"]
          deny:
            - pkg: go.temporal.io/server
              desc: only internal/localfarm may import it, so that the slim build can leave it out
    nolintlint:
      require-explanation: true
      require-specific: true
    thelper:
      test: {begin: false}
      benchmark: {begin: false}
      tb: {begin: false, name: false}
  exclusions:
    # Closing what was only read, and printing to a terminal, have no errors worth handling.
    presets: [std-error-handling]
    rules:
      # The SDK would have us use Grafana's v2 schema, which the HTTP API for dashboards does not take.
      - path: ^dashboards/
        linters: [staticcheck]
        text: Prefer using dashboardv2

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/smfarm/smfarm]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
