"""The application's dialogs."""
