"""The metric, and the evaluation, reports and leaderboard built on it."""
