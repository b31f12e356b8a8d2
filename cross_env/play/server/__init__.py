"""The web server: its routes and connections, the tables that it keeps, and the page in `static/`."""
