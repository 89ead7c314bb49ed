"""The metric, and the reports and leaderboard built on it."""
