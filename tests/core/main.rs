//! Tests of the public API and the command line. They share one binary, since linking is the slow part.
#![allow(clippy::unwrap_used, reason = "a panic is how a test fails")]

mod bundles;
mod command_line;
mod console;
mod controls;
mod depth;
mod drawing_edits;
mod drawings;
mod editing;
mod events;
mod expected;
mod extremes;
mod figures;
mod formats;
mod glue;
mod inputs;
mod language;
mod light;
mod limits;
mod mistakes;
mod models;
mod molecules;
mod outputs;
mod pictures;
mod production;
mod purity;
mod scheme;
mod shadows;
mod silence;
mod solar_system;
mod solids;
mod structure;
mod support;
mod views;
mod workshop;
