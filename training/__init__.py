"""Recipes, and the stages that train a model from one."""
