"""Runs pytest so that a crash ends the process. Wine would open a debugger, and wait forever."""

import ctypes
import sys

import pytest

ctypes.windll.kernel32.SetUnhandledExceptionFilter(ctypes.cdll.ucrtbase.abort)
sys.exit(pytest.main())
