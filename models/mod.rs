//! The algorithms that come with hustings, a folder for each family and a file for each algorithm.
//! They use only the public API. Their states and messages are implementation details, and may
//! change.
//!
//! The models of Xu and Jeavons's and of Lavault's algorithms follow the original papers. The
//! others follow secondary sources.

// A saved trace has states, messages and coins as `Debug` prints them, so their names must stay.

pub(crate) mod anonymous;
pub(crate) mod beeping;
pub(crate) mod complete;
pub(crate) mod graph;
pub(crate) mod parts;
pub(crate) mod practical;
pub(crate) mod ring;

pub use anonymous::bakhshi_expected_delay::BakhshiExpectedDelay;
pub use anonymous::fokkink_pang::FokkinkPang;
pub use anonymous::herman::Herman;
pub use anonymous::itai_rodeh::ItaiRodeh;
pub use anonymous::itai_rodeh_sync::ItaiRodehSync;
pub use anonymous::leader_async::LeaderAsync;
pub use anonymous::leader_sync::LeaderSync;
pub use anonymous::probabilistic_franklin::ProbabilisticFranklin;
pub use beeping::beep_feedback::BeepFeedback;
pub use beeping::beep_fixed::BeepFixed;
pub use beeping::beep_ring::BeepRing;
pub use beeping::beep_sweep::BeepSweep;
pub use complete::kutten::Kutten;
pub use graph::echo_extinction::EchoExtinction;
pub use graph::flood_max::FloodMax;
pub use graph::gallager::Gallager;
pub use practical::bully::Bully;
pub use practical::lease::Lease;
pub use practical::raft::Raft;
pub use ring::algorithm_d::AlgorithmD;
pub use ring::algorithm_p::AlgorithmP;
pub use ring::chang_roberts::ChangRoberts;
pub use ring::dolev_klawe_rodeh::DolevKlaweRodeh;
pub use ring::franklin::Franklin;
pub use ring::higham_przytycka::HighamPrzytycka;
pub use ring::hirschberg_sinclair::HirschbergSinclair;
pub use ring::korach_rotem_santoro::KorachRotemSantoro;
pub use ring::le_lann::LeLann;
pub use ring::peterson::Peterson;
pub use ring::peterson_improved::PetersonImproved;
