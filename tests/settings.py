"""The product's settings, on a data directory that lasts for one run."""

import atexit
import os
import shutil
import tempfile

_data = tempfile.mkdtemp(prefix="memwarden-tests-")
atexit.register(shutil.rmtree, _data, ignore_errors=True)
os.environ["MEMWARDEN_DATA"] = _data
# Tests run jobs themselves, so wake-ups go nowhere.
os.environ["MEMWARDEN_BROKER_URL"] = "memory://"

from memwarden.site.settings import *  # noqa: E402, F403

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
