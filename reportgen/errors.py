class ReportgenError(Exception):
    """Input that stops a report. The message gives the cause and the remedy."""
