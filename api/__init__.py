"""`/api/v1/`: the shapes and addresses of operations, over the functions that pages call."""
