//! What a process holds: its contexts, the images and modules of its device code, and every object
//! that a handle names. No function here takes a C pointer to write to, so any API can stand on it.
//!
//! Flags and modes are the numbers that CUDA gives them.

pub mod allocation;
pub mod arrays;
pub mod attributes;
pub mod capture;
pub mod context_stack;
pub mod contexts;
pub mod descriptors;
pub mod events;
mod execution;
pub mod exit;
pub mod formats;
pub mod graph;
pub mod graph_memory;
pub mod graphs;
pub mod handles;
pub mod hints;
mod host_imports;
pub mod images;
pub mod instances;
pub mod launches;
pub mod libraries;
pub mod managed;
mod modules;
pub mod pools;
pub mod references;
mod storage;
pub mod stream_entry;
pub mod streams;
pub mod teardown;
pub mod textures;
pub mod user_objects;
pub mod visibility;
pub mod work;

#[expect(non_upper_case_globals, dead_code, reason = "these are all the headers' constants")]
pub mod constants {
    include!(concat!(env!("OUT_DIR"), "/constants.rs"));
}
