//! Carries out the editing commands. Each rewrites as little of the text as it can.

mod camera;
mod cels;
mod keys;
mod knobs;
mod models;
mod outlasting;
mod pending;
mod poses;
mod ranges;
mod sections;
mod shots;
mod steering;
mod tooling;
mod viewing;

use flyby_base::{Located, Result};
use flyby_film::Arguments;
#[cfg(target_arch = "wasm32")]
pub(crate) use knobs::Hold;
#[cfg(target_arch = "wasm32")]
pub(crate) use knobs::Knob;
#[cfg(target_arch = "wasm32")]
pub(crate) use knobs::is_date;
#[cfg(target_arch = "wasm32")]
pub(crate) use knobs::spell;
pub(super) use outlasting::Trials;
pub use steering::Steering;

use super::{Project, Reply};

impl Project {
    pub(super) fn edit(&mut self, command: &str, arguments: &Arguments, reply: &mut Reply) -> Result<()> {
        let typed = &arguments.span;
        if !["undo", "redo", "revert", "line-test", "playback", "present", "close-tools"].contains(&command) {
            self.require_sound_script(typed)?;
        }
        match command {
            "undo" => self.travel(-1, reply),
            "redo" => self.travel(1, reply),
            "adjust" => {
                self.session.playhead = self.playhead;
                let (frame, value) = self.session.adjustment(arguments)?;
                let everywhere = self.adjusts_everywhere && arguments.get("shot").is_none();
                self.set_in_shots(frame, &[(arguments.name("name").clone(), value)], everywhere)
            }
            "name-all" => self.name_all(arguments, reply),
            "write-file" => self.write_file(arguments, reply),
            "tool" => self.load_tool(arguments.name("file"), reply),
            "press" => self.press(arguments, reply),
            "close-tools" => {
                self.close_tools();
                Ok(())
            }
            "playback" | "present" => {
                *(if command == "present" { &mut reply.presenting } else { &mut reply.playing }) =
                    Some(!arguments.is_off("state"));
                Ok(())
            }
            "commit" => self.commit(arguments, reply),
            "record" => self.record(arguments, reply),
            "put-key" => self.put_given_key(arguments, reply),
            "move-overlay" => self.move_overlay(arguments, reply),
            "move-keys" => self.move_keys(arguments, reply),
            "copy-keys" => self.copy_keys(arguments, reply),
            "delete-keys" => self.delete_keys(arguments, reply),
            "change-key" => self.change_key(arguments, reply),
            "reframe" => self.reframe(arguments, reply),
            "new-pose" => self.new_pose(arguments, reply),
            "put-pose" => self.put_pose(arguments, reply),
            "move-pose" => self.move_pose(arguments, reply),
            "delete-pose" => self.delete_pose(arguments, reply),
            "match-pose" => self.match_pose(arguments, reply),
            "hold-fit" => self.hold_fit(arguments, reply),
            "move-point" => self.move_point(arguments, reply),
            "add-point" | "delete-point" => self.add_or_delete_point(arguments, command == "add-point", reply),
            "nudge" => self.nudge(arguments, reply),
            "trim-shot" => self.trim_shot(arguments, reply),
            "move-shot" => self.move_shot(arguments, reply),
            "delete-shot" => self.delete_shot(arguments, reply),
            "revert" => {
                self.revert(arguments);
                Ok(())
            }
            "line-test" => {
                (self.line_test, self.revision) = (&**arguments.name("state") == "on", self.revision + 1);
                Ok(())
            }
            _ => unreachable!("{command} is declared as an edit"),
        }
        .at(typed)
    }
}
