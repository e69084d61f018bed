"""What may leave the user's folders: `masking` hides secrets in text, and `files` chooses the files to share."""
