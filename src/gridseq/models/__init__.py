"""Codecs and networks, joined behind one interface, and the folders that hold them."""
