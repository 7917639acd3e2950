GOLANGCI_LINT_VERSION := v2.16.0
EMULATOR_VERSION := v0.0.0-20261030222936-bef5c4ba774d
DYNAMODB_LOCAL_PORT ?= 8000

GOLANGCI_LINT := bin/golangci-lint-$(GOLANGCI_LINT_VERSION)/golangci-lint
COMPOSE := DYNAMODB_LOCAL_PORT=$(DYNAMODB_LOCAL_PORT) docker compose -f template-local/compose.yaml

NODE_TOOLS := tools/node_modules/.package-lock.json
VENDURE := tools/vendure/node_modules/.package-lock.json

# Tests and benchmarks must never find real credentials or the metadata service.
OFFLINE_AWS := AWS_EC2_METADATA_DISABLED=true AWS_ACCESS_KEY_ID=local AWS_SECRET_ACCESS_KEY=local \
	AWS_SESSION_TOKEN= AWS_REGION=us-east-1

# -count=1, because Go's test cache cannot see a change in a server or a built binary.
GO_TEST := $(OFFLINE_AWS) go test -count=1

QUICK_TREES := ./pkg/... ./internal/... ./docs/... ./test/release
NOT_QUICK := /(dynamostore|testkit/.*|workflow/.*)$$

# Without cgo, the app shares its compiled CDK with the tests.
CDK := CGO_ENABLED=0 CDK_DISABLE_CLI_TELEMETRY=true CDK_DISABLE_VERSION_CHECK=true \
	tools/node_modules/.bin/cdk --no-notices
CDK_SETTINGS = $(if $(TIME_ZONE),-c timeZone=$(TIME_ZONE)) $(if $(STAGE),-c stage=$(STAGE)) $(CDK_FLAGS)

VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo unknown)
PLATFORMS ?= $(foreach system,linux darwin windows,$(system)_amd64 $(system)_arm64)
DIST ?= dist

.PHONY: dist dist-host
.PHONY: synth bootstrap deploy
.PHONY: run-stack demo-billing demo-pull emulator vendure lint-vendure
.PHONY: build run test test-quick test-all test-extra test-dynamodb-local bench lint lint-console moto

build:
	CGO_ENABLED=0 go build -o bin/codegen ./cmd/codegen

# Writes an archive for each platform, and SHA256SUMS. Those for Windows need zip.
dist:
	mkdir -p "$(DIST)" && rm -rf "$(DIST)"/codegen_*
	set -e; for platform in $(PLATFORMS); do \
		name=codegen_$(VERSION)_$$platform; \
		CGO_ENABLED=0 GOOS=$${platform%_*} GOARCH=$${platform#*_} go build -trimpath -o "$(DIST)/$$name/" \
			-ldflags "-s -w -X $$(go list ./internal/cli).version=$(VERSION)" ./cmd/codegen; \
		cp README.md docs/reference/cli.md "$(DIST)/$$name"; \
		(cd "$(DIST)" && case $$platform in \
			windows_*) zip -qr $$name.zip $$name ;; \
			*) tar -czf $$name.tar.gz $$name ;; \
		esac && rm -r $$name); \
	done
	cd "$(DIST)" && shasum -a 256 codegen_* > SHA256SUMS

dist-host:
	$(MAKE) dist PLATFORMS=$$(go env GOHOSTOS)_$$(go env GOHOSTARCH)

# exec, so that make's signals reach the server and it can drain.
run: build
	exec bin/codegen serve --data data --samples

# WORKFLOWS='billing orderPull' turns those on, with waits of seconds for minutes.
QUICK_WORKFLOWS = $(foreach name,$(WORKFLOWS),-c $(name)=true -c $(name)FirstRetry=2s) -c billingDelay=0s
run-stack: CDK_DEFAULTS = $(if $(WORKFLOWS),$(QUICK_WORKFLOWS))
run-stack: synth emulator
	CGO_ENABLED=0 go build -o bin/run-stack ./template-local/run-stack
	exec bin/run-stack $(if $(WORKFLOWS),-tick 2s) $(STACK_FLAGS)

demo-pull: $(VENDURE)
demo-billing demo-pull: demo-%: $(NODE_TOOLS) emulator
	CGO_ENABLED=0 go build -o bin/demo ./template-local/demo
	exec bin/demo $*

test: $(NODE_TOOLS) emulator
	CGO_ENABLED=0 $(GO_TEST) ./...

# The packages whose tests need neither Node.js nor the CDK, less those of the
# optional workflows. Many tests wait on a clock, so more run than there are cores.
# A package whose code and files have not changed is not run again.
test-quick:
	CGO_ENABLED=0 GOGC=400 $(OFFLINE_AWS) go test -short -vet=off -p 6 \
		$$(go list $(QUICK_TREES) | grep -Ev '$(NOT_QUICK)')

test-all: test test-extra

# Every test again under the race detector, with those tagged "extra". Needs a C
# compiler, Chromium, and moto or micromamba.
test-extra: $(NODE_TOOLS) emulator moto vendure
	PATH="$(CURDIR)/bin/moto/bin:$$PATH" CGO_ENABLED=1 $(GO_TEST) -race -short -tags extra -timeout 30m ./...
	CGO_ENABLED=1 $(GO_TEST) -race ./pkg/codegen -run TestSimulatedSchedules -schedules 600

test-dynamodb-local:
	trap '$(COMPOSE) down' EXIT; trap 'exit 130' INT TERM; \
	$(COMPOSE) up --detach && \
	curl --silent --show-error --output /dev/null --retry 60 --retry-delay 1 --retry-all-errors \
		http://127.0.0.1:$(DYNAMODB_LOCAL_PORT) && \
	$(MAKE) test DYNAMODB_ENDPOINT=http://127.0.0.1:$(DYNAMODB_LOCAL_PORT)

bench: $(NODE_TOOLS)
	$(OFFLINE_AWS) go run ./test/bench

# Writes cdk.out/ with the example and a sample zone, which deploy never uses. cdk
# asks AWS for the account even here, so it gets an endpoint where nothing listens.
synth: TIME_ZONE ?= Asia/Shanghai
synth: $(NODE_TOOLS)
	$(OFFLINE_AWS) AWS_PROFILE= AWS_ENDPOINT_URL=http://127.0.0.1:0 \
		$(CDK) synth --quiet --no-lookups -c example=true $(CDK_DEFAULTS) $(CDK_SETTINGS)

# Once for each account and region.
bootstrap: $(NODE_TOOLS)
	$(CDK) bootstrap $(CDK_SETTINGS)

deploy: $(NODE_TOOLS)
	$(CDK) deploy $(CDK_SETTINGS)

lint: $(GOLANGCI_LINT) lint-console lint-vendure
	go vet -tags extra ./...
	$(GOLANGCI_LINT) run ./...

lint-console: $(NODE_TOOLS)
	tools/node_modules/.bin/eslint --config tools/console/eslint.config.mjs internal/console/assets tools/console
	tools/node_modules/.bin/tsc --project tools/console

lint-vendure: $(NODE_TOOLS)
	tools/node_modules/.bin/eslint --config tools/console/eslint.config.mjs tools/vendure
	tools/node_modules/.bin/tsc --project tools/vendure

# Installs a real shop for test-extra: 170 MB.
vendure: $(VENDURE)

$(NODE_TOOLS) $(VENDURE): %/node_modules/.package-lock.json: %/package.json %/package-lock.json
	npm ci --prefix $* --ignore-scripts --no-audit --no-fund

$(GOLANGCI_LINT):
	GOBIN="$(CURDIR)/$(@D)" go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(GOLANGCI_LINT_VERSION)

# Installs Lambda's Runtime Interface Emulator as bin/aws-lambda-rie.
emulator: bin/.emulator-$(EMULATOR_VERSION)

bin/.emulator-$(EMULATOR_VERSION):
	GOBIN="$(CURDIR)/bin" CGO_ENABLED=0 go install github.com/aws/aws-lambda-runtime-interface-emulator/cmd/aws-lambda-rie@$(EMULATOR_VERSION)
	rm -f bin/.emulator-* && touch $@

# Installs moto in bin/moto, unless a working one is there or on PATH.
moto:
	@PATH="$(CURDIR)/bin/moto/bin:$$PATH" moto_server --help >/dev/null 2>&1 || \
	micromamba create --yes --quiet --prefix "$(CURDIR)/bin/moto" --override-channels --channel conda-forge \
		moto antlr4-python3-runtime jsonpath-ng docker-py || \
	{ echo "moto is needed: put moto_server or micromamba on PATH" >&2; exit 1; }
