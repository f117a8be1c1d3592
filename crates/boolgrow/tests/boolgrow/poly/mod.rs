//! Polynomial networks, compared with least squares by QR and with planted functions.

mod errors;
mod fixtures;
mod inputs;
mod qr_reference;
mod search;
mod series;
