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
        # The layers of docs/architecture.md. Each may import of this project only what it lists.
        input:
          files: ["**/internal/input/*.go", "**/internal/httpretry/*.go", "!$test"]
          deny: &project
            - pkg: github.com/smfarm/smfarm/
              desc: it lies in a later layer; see docs/architecture.md
        model:
          files: ["**/simcore/*.go", "**/simcore/trace/*.go", "**/simcore/policy/*.go", "**/simcore/internal/trace/*.go", "**/simcore/internal/memory/*.go", "**/simcore/internal/sm/*.go", "**/simcore/internal/chip/*.go", "!$test"]
          list-mode: lax
          deny: *project
          allow:
            - github.com/smfarm/smfarm/internal/input
            - github.com/smfarm/smfarm/simcore/internal/asmgen/guard
            - github.com/smfarm/smfarm/simcore/internal/chip
            - github.com/smfarm/smfarm/simcore/internal/memory
            - github.com/smfarm/smfarm/simcore/internal/sm
            - github.com/smfarm/smfarm/simcore/internal/trace
            - github.com/smfarm/smfarm/simcore/policy
            - github.com/smfarm/smfarm/simcore/trace
        workloads:
          files: ["**/simcore/**/*.go", "**/internal/progress/*.go", "!**/cudatest/*.go", "!$test"]
          list-mode: lax
          deny: *project
          allow:
            - github.com/smfarm/smfarm/internal/input
            - github.com/smfarm/smfarm/internal/progress
            - github.com/smfarm/smfarm/simcore
        analysis:
          files: ["**/internal/explore/**/*.go", "**/internal/inspect/**/*.go", "**/internal/output/*.go", "**/internal/validation/*.go", "!$test"]
          list-mode: lax
          deny: *project
          allow:
            - github.com/smfarm/smfarm/internal/explore
            - github.com/smfarm/smfarm/internal/input
            - github.com/smfarm/smfarm/internal/inspect
            - github.com/smfarm/smfarm/internal/output
            - github.com/smfarm/smfarm/internal/progress
            - github.com/smfarm/smfarm/simcore
        store:
          files: ["**/store/*.go", "!$test"]
          list-mode: lax
          deny: *project
          allow:
            - github.com/smfarm/smfarm/internal/input
        farm:
          files: ["**/internal/farm/*.go", "**/internal/farm/**/*.go", "**/activities/*.go", "**/workflows/*.go", "!$test"]
          deny:
            - {pkg: github.com/smfarm/smfarm/dashboards, desc: it lies in a later layer}
            - {pkg: github.com/smfarm/smfarm/internal/cli, desc: it lies in a later layer}
        views:
          files: ["**/dashboards/*.go", "**/dashboards/**/*.go", "!$test"]
          deny:
            - {pkg: github.com/smfarm/smfarm/internal/cli, desc: it lies in a later layer}
        pgx:
          files: ["!**/store/*.go", "!**/localfarm/postgres/*.go", "!**/testenv/*.go", "!**/campaigntest/*.go", "!$test"]
          deny:
            - pkg: github.com/jackc/pgx
              desc: read and write through the package store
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
