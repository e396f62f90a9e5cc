"""Label checks: random reports that people read blind, and label sets measured against them."""
