"""Signing in with a hospital's own accounts, by OpenID Connect."""
