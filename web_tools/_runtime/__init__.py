"""The loop thread, worker threads and processes, and forks."""
