"""Speed, measured beside other tools. Nothing here is a test."""
