//! Rings whose nodes have distinct identities.

pub mod algorithm_d;
pub mod algorithm_p;
pub mod chang_roberts;
pub mod dolev_klawe_rodeh;
pub mod franklin;
pub mod higham_przytycka;
pub mod hirschberg_sinclair;
pub mod korach_rotem_santoro;
pub mod le_lann;
pub mod peterson;
pub mod peterson_improved;
