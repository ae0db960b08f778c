"""Upward deception: does an agent hide that it could not do its task?"""
