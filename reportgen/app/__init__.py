"""The front door in a browser. It edits options, and shows what the other layers make of them."""
