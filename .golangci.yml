version: "2"
linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - gocritic
    - misspell
    - nilerr
    - revive
    - unconvert
    - unparam
    - usestdlibvars
  settings:
    depguard:
      rules:
        only-commands-know-everything:
          files: ["!$test", "!**/cmd/**"]
          deny:
            - { pkg: gamerelay/cmd, desc: only cmd wires the parts together }
        relay-knows-no-game:
          files: ["!$test", "${base-path}/relay/**", "${base-path}/migrations/**"]
          deny:
            - { pkg: gamerelay/policies, desc: pass the rule in as a function }
            - { pkg: gamerelay/protocol, desc: pass the rule in as a function }
            - { pkg: gamerelay/index, desc: pass the view in as a projection }
        protocol-is-pure:
          files: ["!$test", "${base-path}/protocol/**"]
          list-mode: lax
          allow: [gamerelay/relay/wire/tag]
          deny:
            - { pkg: gamerelay/relay, desc: protocol only parses }
            - { pkg: gamerelay/policies, desc: protocol only parses }
            - { pkg: gamerelay/index, desc: protocol only parses }
        policies-fit-any-relay:
          files: ["!$test", "${base-path}/policies/**"]
          list-mode: lax
          allow: [gamerelay/relay/wire]
          deny:
            - { pkg: gamerelay/relay, desc: take what you need as a function }
            - { pkg: gamerelay/index, desc: take what you need as a function }
        badger-stays-in-kv:
          files: ["$all", "!**/relay/store/kv/**"]
          deny:
            - { pkg: github.com/dgraph-io/badger, desc: use relay/store/kv }
  exclusions:
    presets:
      - std-error-handling
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
