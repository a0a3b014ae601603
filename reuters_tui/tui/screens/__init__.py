"""The main screen, the pages that are one key away from it, and the dialogs."""
