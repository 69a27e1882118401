"""Network parts that know nothing of drawings."""
