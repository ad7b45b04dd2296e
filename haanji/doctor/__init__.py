"""`haanji doctor`: checks of a set-up, a test call, and a report of both that is safe to share."""

from haanji.doctor.checks import examine

__all__ = ["examine"]
