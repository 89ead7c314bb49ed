"""The command line: one module per command, and the reading and writing of users' files."""
