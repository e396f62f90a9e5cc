"""Rules that decide many sentences at once: proposing, approving and applying them."""
