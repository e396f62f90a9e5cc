"""The demo's synthetic reports, drawn phantoms and simulated people."""
