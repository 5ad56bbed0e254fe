"""Results to take away: predictions, tables, a script and a report."""
