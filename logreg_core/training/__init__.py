"""Problem + Settings → Run: the loss kernel, gradient descent and its history."""
