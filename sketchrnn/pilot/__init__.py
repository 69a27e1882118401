"""Pilots: small trials that tell a real gain from noise."""
