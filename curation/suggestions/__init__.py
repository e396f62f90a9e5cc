"""The machine's proposals for sentences, which a worker stores for pages to show."""
