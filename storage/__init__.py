"""The results file: its schema, migrations, queue and queries."""
