"""`python -m ruddle` is the program ruddle-server, with the same arguments."""

from ruddle._programs import server

if __name__ == "__main__":
    server()
