version: "2"

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - errorlint
    - gocritic
    - intrange
    - nilerr
    - nolintlint
    - revive
    - unconvert
    - usetesting
  disable:
    - govet # make lint runs the toolchain's own
  exclusions:
    generated: disable # the notebooks' code is linted through its generated copy
    presets:
      - std-error-handling
    rules:
      # Formulas read better without the prefix, and GoMLX is designed to be imported so.
      - linters: [revive, staticcheck]
        source: '^\s*\. "github.com/gomlx/gomlx/core/graph"$'
      # Every cell is handed the lab, whether it needs it or not.
      - path: ^reproduce/cells/[^/]+/cells\.go$
        text: "unused-parameter: parameter 'lab'"

formatters:
  enable:
    - gofmt
  exclusions:
    generated: disable

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

run:
  allow-serial-runners: true
