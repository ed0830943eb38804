"""Documents, passages, the index and search. Knows collections and audiences, not people or chats."""
