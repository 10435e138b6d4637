# Tests of the formats and files for code review.
