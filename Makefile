# The releases of the real programs that the tests run, and of the linter.
GROK_VERSION := $(shell sed -n 's/^const TestedVersion = "\(.*\)"/\1/p' engine/grok/cli.go)
CODEX_VERSION := 0.182.0
CLAUDE_VERSION := 2.1.361
OPENCODE_VERSION := 1.19.6
OPENCODE2_VERSION := 2.2.5
OPENAI_SDK_VERSION := 7.83.0
ANTHROPIC_SDK_VERSION := 1.25.0
LINT_VERSION := v2.16.0

CACHE := $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/grok-gateway-dev
PROGRAMS := $(CACHE)/grok-$(GROK_VERSION)-codex-$(CODEX_VERSION)
LINTER := $(CACHE)/lint-$(LINT_VERSION)/golangci-lint
CLIENTS := $(CACHE)/claude-$(CLAUDE_VERSION)-opencode-$(OPENCODE_VERSION)-$(OPENCODE2_VERSION)
SDKS := $(CACHE)/openai-$(OPENAI_SDK_VERSION)-anthropic-$(ANTHROPIC_SDK_VERSION)
REAL := GROK_BIN="$(PROGRAMS)/grok" CODEX_BIN="$(PROGRAMS)/codex" CLAUDE_BIN="$(CLIENTS)/claude" OPENCODE_BIN="$(CLIENTS)/opencode" \
	OPENCODE2_BIN="$(CLIENTS)/opencode2" SDKS_DIR="$(SDKS)"

.PHONY: run demo test slow-fsync soak bench fuzz lint package programs

run: ## Build and start the app, installing what it needs
	@packaging/run.sh

demo: ## Start the app against stand-ins, with no account
	@packaging/demo.sh

# Compiling is much of a first run, so it makes no debug information.
TEST_GOFLAGS := -ldflags=-w -gcflags=all=-dwarf=false

# cgo learns what each C name is from the errors in a probe. One is an undeclared variable, for
# which GCC searches every name for a likely spelling: two minutes, for OpenGL's bindings.
# The macro makes it a syntax error instead, and cgo's output is the same.
QUICK_PROBE = $(if $(findstring Free Software,$(shell $$(go env CC) --version)),-D__cgo_undefined__2=const(x) -ftrack-macro-expansion=0 -fno-diagnostics-show-caret)

# Nearly all of the C is OpenGL's bindings and GLFW, which no test needs optimised.
# The flags are in the environment so that the builds which tests make share the cache.
TEST_ENV = GOFLAGS="$$(go env GOFLAGS) $(TEST_GOFLAGS)" CGO_CFLAGS="-O0 $(QUICK_PROBE)"

# The demo doubles as the fake CLI, which as a stand-in needs no race detector. Vet is left to lint.
test: programs ## Run every test, with the real Grok CLI and clients
	$(TEST_ENV) CGO_ENABLED=0 go build -o dist/fake-grok ./engine/grok/groktest/demo
	$(TEST_ENV) $(REAL) FAKE_GROK_BIN="$(CURDIR)/dist/fake-grok" go test -race -vet=off -tags desktop -timeout 30m ./...

# These tests read what another process has just written.
DISK_TESTS := Edit|Fork|Resuming|Compact|Transcript|InterruptedReply|NeverWroteDown|Outlives|ChangeOfPortOrMode|SetUpChooses

slow-fsync: programs ## Run the tests that a slow disk upsets, with fsync as slow as a Mac's (Linux)
	@. packaging/toolchain.sh && { have strace || apt_install strace; }
	$(REAL) go test -exec "$(CURDIR)/packaging/slow-fsync.sh" -vet=off -count 1 -timeout 10m -run '$(DISK_TESTS)' ./engine ./app/e2e

soak: programs ## Abuse 16 sessions for 2,000 tool steps in each mode, and take a long random walk
	$(REAL) go test ./app/e2e -run Soak/.*/real -timeout 60m -v -soak.sessions 16 -soak.steps 2000
	$(REAL) go test ./engine -run HearsEverythingOnce -timeout 60m -rapid.checks 40 -rapid.steps 50

bench: programs ## Measure the gateway's own cost (Linux)
	$(REAL) go test ./app/e2e -run '^$$' -bench 'ToolStep|Formats|Delta|Start|FirstModelCall' -benchtime 40x
	$(REAL) go test ./app/e2e -run '^$$' -bench Commands -benchtime 7x
	go test -tags desktop ./app -run '^$$' -bench Desktop -benchtime 30x
	go test ./engine/... ./ui/... -run '^$$' -bench .

fuzz: ## Run each fuzz target for half a minute
	@grep -rEo '^func Fuzz[A-Za-z]+' --include='*_test.go' . | while IFS=: read -r file target; do \
		go test "$$(dirname "$$file")" -run '^$$' -fuzz "^$${target#func }$$" -fuzztime 30s || exit; \
	done

lint: ## Lint and vet all code, for the desktop build and for macOS too
	@. packaging/toolchain.sh && install_toolchain
	@test -x "$(LINTER)" || GOBIN="$(dir $(LINTER))" go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(LINT_VERSION)
	"$(LINTER)" run ./...
	"$(LINTER)" run --build-tags desktop ./...
	go vet ./...
	go vet -tags desktop ./...
	packaging/vet-darwin.sh
	packaging/check-objc.sh

package: ## Put the packages for this system in dist/
	@packaging/package.sh

programs:
	@.ci/programs "$(PROGRAMS)" $(GROK_VERSION) $(CODEX_VERSION)
	@.ci/clients "$(CLIENTS)" $(CLAUDE_VERSION) $(OPENCODE_VERSION) $(OPENCODE2_VERSION)
	@.ci/sdks "$(SDKS)" $(OPENAI_SDK_VERSION) $(ANTHROPIC_SDK_VERSION)
