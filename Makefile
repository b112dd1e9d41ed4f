.PHONY: test valgrind lint lint-rust lint-python lint-typescript header docs dist dist-python bench fuzz soak

# Every suite, or some: make test SUITES="rust clients"
test:
	@tools/test.sh $(SUITES)

# The tests of the unsafe code, under valgrind.
valgrind:
	@tools/valgrind.sh

lint: lint-rust lint-python lint-typescript

# The core must build bare, and with each of these alone.
CORE_FEATURES = array bloom json links lua search series vector

lint-rust:
	cargo fmt --all --check
	cargo clippy --locked --workspace --all-targets -- -D warnings
	for features in '' $(CORE_FEATURES); do \
		cargo clippy --locked -p ruddle-core --no-default-features --features "$$features" -- -D warnings || exit; \
	done

lint-python:
	bin=$$(tools/provision.sh python) && "$$bin/ruff" check && "$$bin/ruff" format --check && "$$bin/mypy"

# The build checks the package's own types, and writes those that its tests are checked against.
lint-typescript:
	tools/build-npm.sh
	tools/provision.sh node_tests && tools/provision.sh bullmq
	bin=$$(tools/provision.sh node) && cd bindings-wasm && \
		"$$bin/tsc" -p tsconfig.browser.json && "$$bin/tsc" -p test && \
		"$$bin/tsc" -p test/tsconfig.pages.json && \
		"$$bin/oxlint" --deny-warnings build*.js js test "$(CURDIR)/examples" "$(CURDIR)/bench" \
			"$(CURDIR)/tests/clients/bullmq" "$(CURDIR)/tests/clients/transports" "$(CURDIR)/tests/sharing/puppets"

# Regenerates bindings-c/include/ruddle.h.
header:
	RUDDLE_WRITE_HEADER=1 cargo test --locked -p ruddle-c --test header

# Regenerates docs/commands.md, the tables of docs/configuration.md, and the typed methods of Python and TypeScript.
docs:
	cargo run --locked -p ruddle-generator

# Writes the packages to dist/.
dist: dist-python dist-c dist-binaries

.PHONY: dist-c dist-binaries
dist-c dist-binaries: dist-%:
	tools/dist.sh $*

dist-python:
	bin=$$(tools/provision.sh python) && "$$bin/maturin" build --release -i "$$bin/python" -o dist

.PHONY: dist-npm playground
dist: dist-npm
dist-npm:
	tools/build-npm.sh --release
	mkdir -p dist && npm pack --silent --pack-destination dist ./bindings-wasm

PORT = 8000
playground:
	tools/build-npm.sh --release
	npm install --silent --no-package-lock --prefix examples/playground
	python3 -m http.server --bind 127.0.0.1 --directory examples/playground $(PORT)

# Ruddle beside Redis and Valkey. For the options: make bench ARGS=--help
bench:
	@python3 -m bench $(ARGS)

# Ten minutes for each fuzz target, or for some: make fuzz TARGETS="lua config" FUZZ_SECONDS=60
fuzz:
	@tools/fuzz.sh $(TARGETS)

# Fifteen minutes of mixed load on a primary and a replica. For the options: make soak ARGS=--help
soak:
	@python3 -m tools.soak $(ARGS)
