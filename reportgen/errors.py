class ReportgenError(Exception):
    """Input that stops a report. The message gives the cause and the remedy."""


class NoPdfLibrary(ReportgenError):
    """It stops only the PDF."""


class MissingFont(UserWarning):
    """The PDF shows boxes in place of some characters."""
