//! Work that outlives the server: one JSON file for each piece, in the user's folder for state.
//!
//! The page owns the format. Each of its tabs saves under a name of its own, so none overwrites another's work.

use std::io::{self, Write};
use std::path::PathBuf;
use std::time::SystemTime;
use std::{env, fs};

use serde_json::{Value, json};

/// How many the menu lists.
const RECENT: usize = 15;

pub struct Store {
    folder: Option<PathBuf>,
}

impl Store {
    pub fn of_user() -> Store {
        let chosen = env::var_os("XDG_STATE_HOME").map(PathBuf::from).filter(|folder| folder.is_absolute());
        let state = chosen.or_else(|| Some(env::home_dir()?.join(".local/state")));
        Store { folder: state.map(|state| state.join("vitric/explorer")) }
    }

    fn path(&self, id: &str) -> io::Result<PathBuf> {
        if !id.bytes().all(|byte| byte.is_ascii_alphanumeric()) {
            return Err(io::Error::other("the name may have only letters and digits"));
        }
        let folder = self.folder.as_ref().ok_or_else(|| io::Error::other("there is no home folder"))?;
        Ok(folder.join(format!("{id}.json")))
    }

    pub fn save(&self, id: &str, work: &Value) -> io::Result<()> {
        let path = self.path(id)?;
        let folder = path.parent().expect("a file has a folder");
        fs::create_dir_all(folder)?;
        // Such a file is private to the user, and replaces the old one only when it is whole.
        let mut file = tempfile::NamedTempFile::new_in(folder)?;
        file.write_all(work.to_string().as_bytes())?;
        file.persist(&path).map(drop).map_err(|failure| failure.error)
    }

    pub fn load(&self, id: &str) -> Option<Value> {
        serde_json::from_slice(&fs::read(self.path(id).ok()?).ok()?).ok()
    }

    /// Each piece with its name, the newest first.
    fn all(&self) -> impl Iterator<Item = (String, Value)> {
        let entries = self.folder.iter().flat_map(fs::read_dir).flatten().flatten();
        let dated = |entry: fs::DirEntry| -> Option<(SystemTime, String)> {
            Some((entry.metadata().ok()?.modified().ok()?, entry.file_name().to_str()?.strip_suffix(".json")?.into()))
        };
        let mut names: Vec<_> = entries.filter_map(dated).collect();
        names.sort();
        names.into_iter().rev().filter_map(|(_, id)| self.load(&id).map(|work| (id, work)))
    }

    pub fn latest(&self) -> Option<Value> {
        self.all().next().map(|(_, work)| work)
    }

    pub fn recent(&self) -> Vec<Value> {
        self.all()
            .take(RECENT)
            .map(|(id, work)| json!({ "id": id, "title": work["title"], "time": work["time"] }))
            .collect()
    }
}
