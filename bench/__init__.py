"""Measures Ruddle beside Redis and Valkey. Run it with `make bench`."""
