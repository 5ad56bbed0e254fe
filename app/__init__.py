"""The window. This folder is installed as `logreg_lab`, so its own imports are relative."""
