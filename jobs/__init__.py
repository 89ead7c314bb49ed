"""Rows in, records out: batching, resuming and sharding, for every command and the server."""
