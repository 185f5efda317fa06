"""Runs pytest so that a crash ends the process. Wine would open a debugger, and wait forever."""

import ctypes
import sys

import pytest

SEM_NOGPFAULTERRORBOX = 2

ctypes.windll.kernel32.SetErrorMode(SEM_NOGPFAULTERRORBOX)
sys.exit(pytest.main())
