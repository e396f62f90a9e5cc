"""Users, datasets, roles and permissions, sign-in, API tokens and the audit log."""
