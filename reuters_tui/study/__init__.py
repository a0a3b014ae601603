"""Study files, planning, winners and the tables of results."""
