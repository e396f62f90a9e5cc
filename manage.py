#!/usr/bin/env python
from readroom.console import main

if __name__ == "__main__":
    main()
