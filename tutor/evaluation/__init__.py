"""Golden questions, and what they show about search and answers. See docs/evaluation.md."""
