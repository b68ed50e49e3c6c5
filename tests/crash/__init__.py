"""What the tests of exactly-once need: jobs that show any repetition, and ways to disturb them."""
