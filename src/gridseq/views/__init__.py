"""Progress, terminal output, figures and HTML pages."""
