//! Makes a function smaller while its finding remains.
