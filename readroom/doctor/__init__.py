"""`readroom doctor`: whether a site and a machine work, and what to do where they do not."""
