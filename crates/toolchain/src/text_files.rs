//! The teaching machines' own files: telling whose they are, running them and indexing their archives.

use link::Object;
use link::archive::Member;
use link::bare::{INDEX_MEMBER, image_of};
use link::model::Place;

use crate::Target;

/// The target whose format a file seems to be in.
pub fn target_of(file: &[u8]) -> Option<Target> {
    // A Larc word could also be two bytes for the ULM, so the stricter format is asked first.
    let is_its_format = |target: &Target| target.machine().bare.is_some_and(|bare| bare.owns(file));
    Target::ALL.into_iter().rev().find(is_its_format)
}

/// The ELF image of a program. An error names the file and the place in it.
pub fn image(path: &str, file: &[u8], target: Target) -> Result<Vec<u8>, String> {
    image_of(file, target.machine()).map_err(|fault| fault.in_file(path))
}

/// Whether an object defines one of these names.
pub(crate) fn defines(object: &Object, names: &[&str]) -> bool {
    let defined = object.symbols.iter().filter(|symbol| symbol.is_global() && symbol.place != Place::Undefined);
    defined.map(|symbol| object.name(symbol)).any(|name| names.iter().any(|wanted| wanted.as_bytes() == name))
}

/// Whether a file is an object that is meant to be linked before it runs.
pub fn needs_link(file: &[u8], target: Target) -> bool {
    Object::read(file, target.machine()).is_ok_and(|object| {
        defines(&object, &["main", "_start"]) || object.symbols.iter().any(|symbol| symbol.place == Place::Undefined)
    })
}

/// Gives an archive of text objects its index, or a new one. Any other archive is left as it is.
pub fn index_archive(members: &mut Vec<Member>) -> Result<(), String> {
    members.retain(|member| member.name != INDEX_MEMBER);
    let machine_of = |member: &Member| target_of(&member.bytes).map(Target::machine);
    let Some(machine) = members.iter().find_map(machine_of) else { return Ok(()) };
    let Some(lines_for) = machine.bare.and_then(|bare| bare.index) else { return Ok(()) };
    let mut text = String::new();
    for Member { name, bytes } in members.iter() {
        text += &lines_for(name, &Object::read(bytes, machine).map_err(|fault| fault.in_file(name))?);
    }
    members.push(Member { name: INDEX_MEMBER.into(), bytes: text.into_bytes().into() });
    Ok(())
}
