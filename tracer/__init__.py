"""Simulated photos of sketchbooks, and the training of the two networks that `prepare` traces with.

A scene is a function of each pixel's place on the page, so a window of it costs only its own pixels.
"""
