#!/usr/bin/env python
"""Django's own commands, against the same database as `memwarden up`."""

import os
import sys

from django.core.management import execute_from_command_line

from memwarden.site.installation import InstallationError
from memwarden.site.stack.database import running_database

NEED_NO_DATABASE = {"help", "version", "check", "diffsettings", "findstatic", "spectacular"}


def main() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "memwarden.site.settings")
    command = sys.argv[1] if len(sys.argv) > 1 else "help"
    if command.lstrip("-") in NEED_NO_DATABASE:
        return execute_from_command_line()
    with running_database():
        return execute_from_command_line()


if __name__ == "__main__":
    try:
        main()
    except InstallationError as error:
        error.show()
        sys.exit(1)
