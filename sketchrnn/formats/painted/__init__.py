"""From the shapes that an SVG or a PDF paints to the ink that one sees on the page."""
