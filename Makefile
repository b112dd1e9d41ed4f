.PHONY: test lint lint-rust lint-python header bench

# Every suite, or some: make test SUITES="rust clients"
test:
	@tools/test.sh $(SUITES)

lint: lint-rust lint-python

lint-rust:
	cargo fmt --all --check
	cargo clippy --locked --workspace --all-targets -- -D warnings

lint-python:
	bin=$$(tools/provision.sh python) && "$$bin/ruff" check && "$$bin/ruff" format --check && "$$bin/mypy"

# Regenerates bindings-c/include/ruddle.h.
header:
	RUDDLE_WRITE_HEADER=1 cargo test --locked -p ruddle-c --test header

# Ruddle beside Redis and Valkey. For the options: make bench ARGS=--help
bench:
	@python3 -m bench $(ARGS)
