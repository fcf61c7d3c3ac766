"""Users' files and pictures, turned into clean tables and images."""
