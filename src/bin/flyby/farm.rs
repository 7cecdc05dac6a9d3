//! `flyby farm`: writes two job scripts, and hands them to Slurm.

use std::path::{Path, absolute};
use std::process::{Command, Stdio};

use clap::ValueEnum;

use crate::claim::Claim;
use crate::options::Farm;
use crate::video::Format;
use crate::{Result, draft, log, print, report};

fn text(path: &Path) -> Result<String> {
    absolute(path)?
        .into_os_string()
        .into_string()
        .map_err(|_| format!("{} is not a UTF-8 name; rename it", path.display()).into())
}

/// Words for a shell, each of which stays one word whatever is in it.
fn quoted(words: &[String]) -> Result<String> {
    Ok(shlex::try_join(words.iter().map(String::as_str))?)
}

/// The script of each shard, and of the job that follows them.
fn scripts(Farm { job, out, storage, video, .. }: &Farm, frames: (u32, u32), shards: u32) -> Result<[String; 2]> {
    let program = text(&std::env::current_exe()?)?;
    let line = |task: &str, path: &Path, more: Vec<String>| -> Result<String> {
        let common = [
            program.clone(),
            task.into(),
            text(path)?,
            format!("--prefix={}", storage.prefix),
            format!("--frames={}..{}", frames.0, frames.1),
        ];
        Ok(quoted(&[&common[..], &more].concat())? + r#" --threads="${SLURM_CPUS_PER_TASK:-1}""#)
    };
    let mut options = vec![format!("--out={}", text(out)?), format!("--depth={}", storage.depth)];
    options.extend(storage.alpha.map(|alpha| format!("--alpha={alpha}")));
    options.extend(job.look.size.map(|(width, height)| format!("--size={width}x{height}")));
    options.extend(job.look.line_test.then(|| "--line-test".into()));
    options.extend(job.look.gpu.then(|| "--gpu".into()));
    options.extend(job.look.separation.as_ref().map(|name| format!("--separation={name}")));
    options.extend(job.look.version.set.iter().map(|(name, value)| format!("--set={name}={value}")));
    options.extend(
        job.look.subtitles.and_then(|way| way.to_possible_value()).map(|way| format!("--subtitles={}", way.get_name())),
    );

    let render =
        format!("#!/bin/sh\nexec {} --shard=\"$SLURM_ARRAY_TASK_ID/{shards}\"\n", line("render", &job.film, options)?);
    let mut finish = format!("#!/bin/sh\nset -e\n{}\n", line("verify", out, Vec::new())?);
    if let Some(video) = video {
        Format::of(video)?;
        finish += &(line("assemble", out, vec![format!("--out={}", text(video)?)])? + "\n");
    }
    Ok([render, finish])
}

/// Returns the job's number.
fn submit(words: &[String]) -> Result<String> {
    let output = Command::new("sbatch").args(words).stderr(Stdio::inherit()).output();
    let output =
        output.map_err(|error| format!("cannot run sbatch ({error}); use a machine with Slurm, or --dry-run"))?;
    let answer = String::from_utf8_lossy(&output.stdout);
    let number = answer.trim().split(';').next().filter(|_| output.status.success());
    Ok(number.ok_or("sbatch refused the job; give it what it asks for with --sbatch")?.into())
}

pub fn run(options: &Farm) -> Result<()> {
    let Farm { job, out, .. } = options;
    if job.film == Path::new("-") {
        return Err("the nodes cannot read standard input; save the film where they can reach it".into());
    }
    let (_, range, _) = job.start()?;
    let shards = options.shards.min(range.end() - range.start() + 1);
    let [render, finish] = scripts(options, range.into_inner(), shards)?;
    // The shards find this run in the log, and so know that their options are the folder's.
    Claim::of(job, out, &options.storage, false)?.start((0, shards as usize))?;

    let folder = out.join(log::FOLDER);
    std::fs::create_dir_all(&folder).map_err(|error| format!("cannot write to {}: {error}", out.display()))?;
    let request = |name: &str, script: &str, own: &[String]| -> Result<Vec<String>> {
        let path = folder.join(format!("{name}.sh"));
        draft::save(&path, script.as_bytes())?;
        let threads = job.part.threads.unwrap_or(1);
        let common = [
            "--parsable".into(),
            format!("--job-name=flyby-{name}"),
            format!("--chdir={}", text(&folder)?),
            format!("--cpus-per-task={threads}"),
        ];
        Ok([&common[..], own, &options.sbatch, &[text(&path)?]].concat())
    };
    let mut own = vec![format!("--array=1-{shards}"), "--output=render-%a.txt".into()];
    let names_cards =
        options.sbatch.iter().any(|word| ["--gres", "--gpus", "-G"].iter().any(|flag| word.starts_with(flag)));
    own.extend((job.look.gpu && !names_cards).then(|| "--gres=gpu:1".into()));
    let array = request("render", &render, &own)?;
    let first = if options.dry_run { "JOB".into() } else { submit(&array)? };
    // With afterok, a failed shard would leave it waiting for ever.
    let last = request("finish", &finish, &[format!("--dependency=afterany:{first}"), "--output=finish.txt".into()])?;
    if options.dry_run {
        return print(&format!("sbatch {}\nsbatch {}\n", quoted(&array)?, quoted(&last)?));
    }
    let second = submit(&last)?;
    report(format_args!(
        "job {first} renders {shards} shards; job {second} then reports in {}",
        folder.join("finish.txt").display()
    ));
    print(&format!("{second}\n"))
}
