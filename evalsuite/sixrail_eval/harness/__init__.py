"""Label-free evaluation of a learning layer: a teacher corrects a student, sparsely."""
