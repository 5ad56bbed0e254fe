"""The .logreg file, and the safe way in which every file is written."""
