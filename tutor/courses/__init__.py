"""Courses, enrolments, and who may see which document."""
