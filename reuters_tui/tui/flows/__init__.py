"""What each command does: ask the user, call the core, say what happened."""
