//! Elections for any connected graph, with identities.

pub mod echo_extinction;
pub mod flood_max;
pub mod gallager;
