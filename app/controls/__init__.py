"""The widgets that change the session: its data, settings, selection and run."""
