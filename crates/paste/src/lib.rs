//! Finds machine functions in pasted text.
