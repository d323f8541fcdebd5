"""Petersen and Poon (2011): clustering short texts through a small background."""
