//! Anonymous rings, whose nodes toss coins.

pub mod bakhshi_expected_delay;
pub mod fokkink_pang;
pub mod herman;
pub mod itai_rodeh;
pub mod itai_rodeh_sync;
pub mod leader_async;
pub mod leader_sync;
pub mod probabilistic_franklin;
