"""Links from any page into the manual."""
