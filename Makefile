.PHONY: test lint lint-rust lint-python bench

# Every suite, or some: make test SUITES="rust clients"
test:
	@tools/test.sh $(SUITES)

lint: lint-rust lint-python

lint-rust:
	cargo fmt --all --check
	cargo clippy --locked --workspace --all-targets -- -D warnings

lint-python:
	bin=$$(tools/provision.sh python) && "$$bin/ruff" check && "$$bin/ruff" format --check && "$$bin/mypy"

# Ruddle beside Redis and Valkey. For the options: make bench ARGS=--help
bench:
	@python3 -m bench $(ARGS)
