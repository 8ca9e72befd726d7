//! The integration tests, as one binary.

mod agreement;
mod catalog_anonymous;
mod catalog_named;
mod catalog_outside;
mod catalog_practical;
mod catalog_sublinear;
mod certificates;
mod check;
mod check_library;
mod command;
#[cfg(target_os = "linux")]
mod ends;
mod estimate;
mod exact;
mod experiment;
mod explorer;
mod faults_page;
mod formats;
mod goals;
mod help;
mod layers;
mod list;
mod liveness;
mod manual_links;
mod merge;
mod networks;
mod orders;
mod pages;
mod proofs;
mod reproduce;
mod simulate;
mod survey;
mod timers;
mod traces;
mod worst;
