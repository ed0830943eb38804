"""Where a course fails its learners: the inbox of gaps, and charts of what is asked and cited."""
