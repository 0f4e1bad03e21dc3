//! Reading and writing files and the standard streams.

use std::io::{self, IsTerminal, Read, Seek, Write};

use lanescope_mir::MAX_TEXT_BYTES;

use crate::error::Error;

/// An input's name for messages, and its text.
pub struct File {
    pub name: String,
    pub text: String,
}

/// With no paths, standard input, as `llc` reads it.
pub fn read_all(paths: &[String]) -> Result<Vec<File>, Error> {
    if !paths.is_empty() {
        return paths.iter().map(|path| read(path)).collect();
    }
    let piped = if io::stdin().is_terminal() { None } else { Some(read("-")?) };
    match piped {
        Some(file) if !file.text.is_empty() => Ok(vec![file]),
        _ => Err("no input: name a MIR file, or pipe one in (see -help)".to_owned().into()),
    }
}

fn read(path: &str) -> Result<File, Error> {
    let name = if path == "-" { "<stdin>" } else { path }.to_owned();
    let bytes = read_bytes(path).map_err(|error| format!("cannot read {name}: {error}"))?;
    let bytes = match String::from_utf8(bytes) {
        Ok(text) if !text.starts_with('\u{feff}') => return Ok(File { name, text }),
        Ok(text) => text.into_bytes(),
        Err(error) => error.into_bytes(),
    };
    let (text, _, is_damaged) = encoding_rs::UTF_8.decode(&bytes);
    if is_damaged {
        note(&format!("warning: {name} has bytes that are not UTF-8, and each is read as U+FFFD\n"));
    }
    Ok(File { name, text: text.into_owned() })
}

fn read_bytes(path: &str) -> io::Result<Vec<u8>> {
    let too_long = || io::Error::other(format!("it is longer than the limit of {} MiB", MAX_TEXT_BYTES >> 20));
    let (stream, length): (Box<dyn Read>, u64) = match path {
        "-" => (Box::new(io::stdin()), 0),
        _ => (Box::new(std::fs::File::open(path)?), std::fs::metadata(path)?.len()),
    };
    if length > MAX_TEXT_BYTES as u64 {
        return Err(too_long());
    }
    let mut bytes = Vec::with_capacity(length as usize + 1);
    if stream.take(MAX_TEXT_BYTES as u64 + 1).read_to_end(&mut bytes)? > MAX_TEXT_BYTES {
        return Err(too_long());
    }
    Ok(bytes)
}

pub fn write_output(path: Option<&str>, text: &str) -> Result<(), Error> {
    write_parts(path, &[text])
}

pub fn write_parts(path: Option<&str>, parts: &[impl AsRef<[u8]>]) -> Result<(), Error> {
    let write = |out: &mut dyn Write| parts.iter().try_for_each(|part| out.write_all(part.as_ref()));
    let written = match path {
        Some(path) => overwrite(path, write),
        None => write(&mut io::stdout()),
    };
    match written {
        // A reader such as `head` has seen enough.
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(format!("cannot write {}: {error}", path.unwrap_or("the output")).into())
        }
        _ => Ok(()),
    }
}

/// An older file is cut to length afterwards. Emptying it first, as `File::create` does, makes ext4 flush it when it is
/// closed, which takes a tenth of a short run.
fn overwrite(path: &str, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let mut file = std::fs::File::options().write(true).create(true).truncate(false).open(path)?;
    let written = write(&mut file);
    if file.metadata()?.is_file() {
        let length = file.stream_position()?;
        file.set_len(length)?;
    }
    written
}

/// Writes to standard error. Unlike `eprint!`, it does not panic when nobody is reading.
pub fn note(text: &str) {
    _ = io::stderr().write_all(text.as_bytes());
}
