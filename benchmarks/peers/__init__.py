"""Other ways to do the same work, written as a careful user of each library would."""
