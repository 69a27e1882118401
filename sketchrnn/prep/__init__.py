"""From pages to drawings fit to train on. Distances are for a page scaled to 200 units."""
