"""What can make a score wrong. One list of checks serves widgets, scripts and the audit."""
