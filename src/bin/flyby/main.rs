//! The command line: the studio's core on threads, for batch work.

mod bench;
mod claim;
mod disk;
mod draft;
mod farm;
mod frames;
mod log;
mod options;
mod render;
mod survey;
mod video;
mod work;

use std::io::{
    Write, {self},
};
use std::path::Path;
use std::process::ExitCode;

use clap::Parser;
use options::{Options, Task};

type Result<T, E = Box<dyn std::error::Error + Send + Sync>> = std::result::Result<T, E>;

/// Scripts nest formulas and blocks as deep as the limits allow, which the stack that Windows gives would not hold.
const STACK_BYTES: usize = 64 << 20;

fn main() -> ExitCode {
    let options = match Options::try_parse() {
        Ok(options) => options,
        Err(error) => {
            error.print().ok();
            return ExitCode::from(u8::from(error.use_stderr()));
        }
    };
    let worker = std::thread::Builder::new().stack_size(STACK_BYTES).spawn(|| perform(options.task));
    match worker.map(|worker| worker.join()) {
        Ok(Ok(Ok(()))) => return ExitCode::SUCCESS,
        Ok(Ok(Err(error))) => report(format_args!("{error:#}")),
        Ok(Err(_)) => return ExitCode::from(101),
        Err(error) => report(error),
    }
    ExitCode::FAILURE
}

fn perform(task: Task) -> Result<()> {
    match task {
        Task::Render(options) => render::run(&options),
        Task::Verify(rendered) => survey::verify(&rendered),
        Task::Assemble { rendered, out } => survey::assemble(&rendered, &out),
        Task::Farm(options) => farm::run(&options),
        Task::Bench(options) => bench::run(&options),
        Task::Run { film, debug, version } => {
            let project = disk::load_version(&film, &version.set, true)?;
            print(project.output())?;
            let mut project = disk::checked(project)?;
            if debug { observe(&mut project) } else { Ok(()) }
        }
        Task::Dump { film, frame } => print(&disk::open(&film)?.frame(frame)?.dump()?),
        Task::Svg { film, name, frame } => {
            print(&disk::open(&film)?.command(&format!("svg {} {frame}", serde_json::Value::from(name)))?.output)
        }
        Task::Pack { film, out, set } => {
            let mut project = disk::open(&film)?;
            // A project keeps every file that it has read, and packing reads the sounds too.
            let mut bytes = project.pack()?;
            for version in set.chunks(1) {
                bytes = project.set_version(version, true).and_then(|()| project.pack())?;
            }
            draft::save_as("flyby", &out, &bytes)
        }
        Task::Info { file, json } => {
            let (folder, name) = disk::around(&file)?;
            let info = flyby::Info::of(folder, &name)?;
            print(&if json { format!("{}\n", info.to_json()) } else { info.to_string() })
        }
        Task::Compile { model, out } => compile(&model, &out.unwrap_or_else(|| model.with_extension("flym"))),
        Task::Reference => print(&flyby::reference()),
    }
}

fn compile(model: &Path, out: &Path) -> Result<()> {
    if model.is_dir() {
        return Err(format!("{} is a folder; name the model or the script in it", model.display()).into());
    }
    let (folder, name) = disk::around(model)?;
    let compiled = flyby::Compiled::of(folder, &name)?;
    draft::save_as("flym", out, &compiled.bytes)?;
    compiled.skipped.iter().for_each(|what| report(format_args!("warning: {name} is compiled without {what}")));
    report(format_args!("{}, {} kB", out.display(), compiled.bytes.len().div_ceil(1000)));
    Ok(())
}

fn observe(project: &mut flyby::Project) -> Result<()> {
    for frame in project.playback() {
        let observation = project.observe(frame)?;
        let watched: String = observation.watched.iter().map(|(label, value)| format!("  {label} = {value}")).collect();
        print(&observation.output)?;
        if !watched.is_empty() {
            print(&format!("frame {frame}:{watched}\n"))?;
        }
    }
    Ok(())
}

/// Writes to standard output. A reader that stops early, as `head` does, is no error.
fn print(text: &str) -> Result<()> {
    match io::stdout().write_all(text.as_bytes()).and_then(|()| io::stdout().flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(format!("cannot write the output: {error}").into())
        }
        _ => Ok(()),
    }
}

fn report(message: impl std::fmt::Display) {
    writeln!(io::stderr(), "{message}").ok();
}
