"""One fetch: the pipeline, escalation, hosts, revalidation and the store."""
