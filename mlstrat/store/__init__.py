"""The project on disk: an append-only log, immutable snapshots, and the state they add up to."""
