"""The output of OSU and IMB as result rows."""
