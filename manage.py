#!/usr/bin/env python
from tutor.site.cli import main

if __name__ == "__main__":
    main()
