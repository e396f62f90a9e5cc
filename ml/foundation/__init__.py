"""Training on a frozen encoder: features once, then heads in seconds."""
