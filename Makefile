# Written for make 3.81, which macOS has. Paths stay relative, since the checkout's may hold spaces.

# Any Go from 1.21 on fetches the version that go.mod names.
export GOTOOLCHAIN := go$(shell sed -n 's/^go //p' go.mod)
# Without SIMD the Go backend is about 18 times slower.
export GOEXPERIMENT := simd
# XLA needs a C compiler; without one, the Go backend is built alone.
ifndef CGO_ENABLED
CGO_ENABLED := $(shell cd / && set -- $$(GOTOOLCHAIN=local GOEXPERIMENT= go env CC) && command -v "$$1" >/dev/null && echo 1 || echo 0)
endif
export CGO_ENABLED

# The store and its scheduler are tested under the race detector, which also needs one.
RACE := $(if $(filter 1,$(CGO_ENABLED)),-race)

DIST := .dist
BENCH_MODELS := laptop base
PEERS_MODEL := results/model
BENCH_RUNS := 5
QEMU := qemu-aarch64
# NEON alone, and with SME. GoMLX's SME kernels assume vectors of 64 bytes, and go wrong on qemu's default of 32.
ARM_CPUS := neoverse-n1 max,sme-default-vector-length=64
NOTEBOOKS := $(sort $(wildcard notebooks/*.ipynb))
NAMES = $(basename $(notdir $(NOTEBOOKS)))
# These need the Hugging Face Hub and hours, so their committed results are from the smoke scale. SMOKE= runs them in earnest.
SMOKE := 10-public-parent
PYTHON_FILES := $(shell find lib reproduce -name '*.py')
LINT_VERSION := v2.15.0
LINTER := .tools/golangci-lint-$(LINT_VERSION)-$(GOTOOLCHAIN)
GOPLS_VERSION := v0.23.0
GOPLS := .tools/gopls-$(GOPLS_VERSION)-$(GOTOOLCHAIN)
# GoNB logs warnings and errors when all is well, so its log is shown only on failure.
QUIETLY := 2>.tools/gonb.log || { cat .tools/gonb.log >&2; exit 1; }

.PHONY: quickstart build test lab reproduce notebooks lint install dist help bench bench-translate site tune test-peers test-slurm test-big gpu-check build-arm test-arm
.PHONY: kernel completion jupyter mathjax linter python-linters peers

quickstart: build ## the default: run 00-quickstart into results/ and print its table
	bin/heirloom reproduce 00-quickstart --out results

build: ## build bin/heirloom
	go build -o bin/heirloom ./reproduce/heirloom

build-arm: ## build the command for Arm Macs and Arm Linux into .dist/, with the Go backend alone
	@set -ex; for os in darwin linux; do \
		CGO_ENABLED=0 GOOS=$$os GOARCH=arm64 go build -o "$(DIST)/heirloom-$$os-arm64.bin" ./reproduce/heirloom; \
	done

test: build kernel completion jupyter ## run all tests, with every notebook under the real kernel at smoke scale
	HEIRLOOM_JUPYTER="$$PWD/.tools/jupyter" go test -count=1 -vet=off -timeout=30m $$(go list ./... | grep -v /lib/stage$$)
	go test -count=1 -vet=off $(RACE) ./lib/stage

test-peers: peers $(if $(PEERS_MODEL),quickstart) ## check the model, and its import and export, against PyTorch, Transformers and CTranslate2
	HEIRLOOM_PEERS="$$PWD/.tools/peers/bin/python" HEIRLOOM_QUICKSTART="$(if $(PEERS_MODEL),$$PWD/$(PEERS_MODEL))" \
		go test -count=1 -vet=off -timeout=30m -run Peers ./reproduce/bench ./lib/exchange

test-slurm: ## start a Slurm of one node on loopback, and run the notebooks through it
	reproduce/scripts/with-slurm go test -count=1 -vet=off -timeout=20m -run Slurm ./reproduce

test-arm: ## run the model's and the search's tests for linux/arm64, under qemu-user
	@command -v $(QEMU) >/dev/null || { echo "$(QEMU) is not on PATH: install qemu-user, or set QEMU." >&2; exit 1; }
	@set -ex; for cpu in $(ARM_CPUS); do \
		CGO_ENABLED=0 GOOS=linux GOARCH=arm64 go test -count=1 -vet=off -exec "$(QEMU) -cpu $$cpu" ./lib/transformer ./lib/search; \
	done

test-big: ## train the papers' big model for three steps, with a checkpoint, a resume and a decode
	HEIRLOOM_TEST_BIG=1 go test -count=1 -vet=off -timeout=60m -v -run TheBigModel ./lib/experiment

# A terminal opens in the folder where JupyterLab was started.
lab: build kernel completion jupyter ## open the notebooks in JupyterLab
	cd notebooks && ../.tools/jupyter lab --allow-root $(LAB_FLAGS)

reproduce: ## run every notebook, headless, into its folder in figures/, and print the time
	go run ./reproduce/internal/figures -smoke '$(SMOKE)' $(NAMES)
	go run ./reproduce/internal/gallery

notebooks: kernel jupyter ## execute the notebooks in place at laptop scale, and copy their cells
	go generate ./reproduce/cells
	@set -e; for notebook in $(NOTEBOOKS); do \
		case " $(SMOKE) " in *" $$(basename "$$notebook" .ipynb) "*) scale=smoke;; *) scale=laptop;; esac; \
		echo "Executing $$notebook at $$scale scale"; \
		HEIRLOOM_SCALE=$$scale .tools/jupyter execute --kernel_name=gonb --output="$$PWD/.tools/executed.ipynb" \
			"$$notebook" $(QUIETLY); \
		go run ./reproduce/internal/tidy .tools/executed.ipynb "$$notebook"; \
	done

site: jupyter mathjax ## render the notebooks with their outputs as static HTML, into .dist/site
	@reproduce/scripts/site "$(DIST)/site"

tune: ## train the grids from which the laptop scale's dropout and Adafactor's settings were chosen
	go run ./reproduce/internal/figures tune
	go run ./reproduce/internal/gallery

bench: build peers ## time training and decoding in turn with PyTorch, Transformers and CTranslate2
	@set -e; for model in $(BENCH_MODELS); do \
		bin/heirloom bench --model $$model --runs $(BENCH_RUNS) --peers .tools/peers/bin/python; \
	done

bench-translate: quickstart peers ## time heirloom translate in turn with CTranslate2, on the quick start's model
	bin/heirloom bench --translate results/model --runs $(BENCH_RUNS) --peers .tools/peers/bin/python

gpu-check: ## pack into .dist/ a bundle that checks and times a GPU, with no Go and no network
	@test "$(CGO_ENABLED)" = 1 || { echo "The GPU needs XLA, and XLA needs a C compiler." >&2; exit 1; }
	@set -e; dir="$(DIST)/heirloom-gpu-check"; rm -rf "$$dir"; mkdir -p "$$dir"; \
	go build -ldflags='-s -w' -o "$$dir/" ./reproduce/heirloom; \
	go run ./reproduce/internal/fetch "$$dir/corpora" et fi; rm -f "$$dir"/corpora/*.deb; \
	cp LICENSE "$$dir"; cp reproduce/scripts/gpu-check "$$dir/run"; \
	tar -czf "$$dir.tar.gz" -C "$(DIST)" heirloom-gpu-check; \
	echo "Packed $$dir.tar.gz. On the GPU machine, unpack it and start heirloom-gpu-check/run"

lint: linter python-linters ## run gofmt, go vet and golangci-lint, and ruff and mypy on any Python
	@files=$$("$$(go env GOROOT)/bin/gofmt" -l $(wildcard *.go data lib reproduce)) && test -z "$$files" || \
		{ echo "gofmt would change: $$files" >&2; exit 1; }
	go vet ./...
	.tools/bin/golangci-lint run
ifneq ($(PYTHON_FILES),)
	.tools/python-linters/bin/ruff check $(PYTHON_FILES)
	.tools/python-linters/bin/ruff format --diff $(PYTHON_FILES)
	.tools/python-linters/bin/python -m mypy --ignore-missing-imports --disallow-untyped-defs $(PYTHON_FILES)
endif

install: ## install heirloom in $GOBIN, by default ~/go/bin
	go install ./reproduce/heirloom
	@go list -f 'Installed {{.Target}}' ./reproduce/heirloom

dist: ## pack a stripped binary, the licence and the README into .dist/
	@set -e; name=heirloom-$$(go env GOOS)-$$(go env GOARCH); \
	rm -rf "$(DIST)/$$name"; mkdir -p "$(DIST)/$$name"; \
	go build -ldflags='-s -w' -o "$(DIST)/$$name/" ./reproduce/heirloom; \
	cp LICENSE README.md "$(DIST)/$$name"; \
	tar -czf "$(DIST)/$$name.tar.gz" -C "$(DIST)" "$$name"; \
	echo "Packed $(DIST)/$$name.tar.gz"

help: ## list these targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "make %-15s %s\n", $$1, $$2 }' Makefile

# The rest set up tools under .tools/.

kernel:
	GOBIN="$$PWD/.tools/bin" go install tool
	@JUPYTER_DATA_DIR="$$PWD/.tools/share" .tools/bin/gonb --install --raw_error --force_deps $(QUIETLY)

completion: $(GOPLS)

# GoNB asks it for completions and contextual help. Its dependencies are too many for go.mod.
$(GOPLS):
	GOBIN="$$PWD/.tools/bin" go install golang.org/x/tools/gopls@$(GOPLS_VERSION)
	@touch $@

jupyter:
	@mkdir -p .tools
	@reproduce/scripts/setup-jupyter

mathjax:
	@reproduce/scripts/python-env .tools/mathjax jupyter-server-mathjax

peers:
	@reproduce/scripts/python-env .tools/peers pytorch-cpu transformers
	@.tools/peers/bin/python -m pip install --quiet --root-user-action=ignore sentencepiece ctranslate2 # conda-forge lacks the second

linter: $(LINTER)

# Built here because it cannot check code for a newer Go than the one that built it.
$(LINTER):
	GOBIN="$$PWD/.tools/bin" go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(LINT_VERSION)
	@touch $@

python-linters:
ifneq ($(PYTHON_FILES),)
	@reproduce/scripts/python-env .tools/python-linters ruff mypy
endif
