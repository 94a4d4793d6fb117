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
          files: ["!**/temporalserver/*.go"]
          deny:
            - pkg: go.temporal.io/server
              desc: only the package temporalserver may import it, so that the slim build can leave it out
    thelper:
      test: {begin: false}
      benchmark: {begin: false}
      tb: {begin: false, name: false}
    usetesting:
      os-mkdir-temp: false # Postgres runs as another user, who cannot enter t.TempDir
  # The cache keeps a finding under the path of the checkout that was linted first. In any other, a rule
  # by path misses it, and so may a nolint comment. So findings are fixed, or excluded by their text.
  exclusions:
    # Closing what was only read, and printing to a terminal, have no errors worth handling.
    presets: [std-error-handling]
    rules:
      # The SDK would have us use Grafana's v2 schema, which the HTTP API for dashboards does not take.
      - linters: [staticcheck]
        text: Prefer using dashboardv2

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/smfarm/smfarm]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
