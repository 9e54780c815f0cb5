//! The cache on disk: built programs, and which variant of a kernel was fastest.
//!
//! It only saves time, so every failure is a miss. An entry is a file named for its key, written
//! whole and then renamed, that begins with a checksum of the key and the contents.

use std::fs::{self, DirBuilder, File};
use std::io::{self, Write};
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};
use tempfile::NamedTempFile;
use xxhash_rust::xxh3::Xxh3;

/// Past this, the entries that were used longest ago are removed.
const MOST_BYTES: u64 = 256 << 20;
/// What even the smallest file takes.
const BLOCK_BYTES: u64 = 4096;
/// How the name of an entry begins while it is being written.
const UNFINISHED: &str = ".unfinished-";

/// A hash of everything that an entry depends on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Key([u8; 16]);

impl Key {
    /// A key that also depends on these bytes.
    pub fn and(self, bytes: impl AsRef<[u8]>) -> Key {
        let mut hasher = Xxh3::new();
        hasher.update(&self.0);
        hasher.update(bytes.as_ref());
        Key(hasher.digest128().to_be_bytes())
    }
}

pub struct Cache {
    folder: PathBuf,
    most_bytes: u64,
}

impl Cache {
    /// Opens the cache under this folder, unless another user could have written to it.
    pub fn open(root: &Path) -> Option<Cache> {
        // The program may change its working directory later.
        let folder = std::path::absolute(root.join("programs")).ok()?;
        DirBuilder::new().recursive(true).mode(0o700).create(&folder).ok()?;
        let found = fs::metadata(&folder).ok()?;
        // SAFETY: the call has no preconditions.
        let is_private = found.uid() == unsafe { libc::geteuid() } && found.mode() & 0o022 == 0;
        is_private.then_some(Cache { folder, most_bytes: MOST_BYTES })
    }

    pub fn load(&self, key: Key) -> Option<Vec<u8>> {
        let bytes = fs::read(self.path(key)).ok()?;
        let (checksum, contents) = bytes.split_first_chunk()?;
        let _ = File::open(self.path(key)).and_then(|file| file.set_modified(SystemTime::now()));
        (key.and(contents).0 == *checksum).then(|| contents.to_vec())
    }

    pub fn holds(&self, key: Key) -> bool {
        self.path(key).exists()
    }

    pub fn store(&self, key: Key, contents: &[u8]) {
        let _ = self.write(key, contents);
        let _ = self.prune();
    }

    /// Stores something small. Such values come with programs, which make room for them too.
    pub fn store_json(&self, key: Key, value: &impl Serialize) {
        let _ = self.write(key, &serde_json::to_vec(value).expect("it is plain data"));
    }

    fn path(&self, key: Key) -> PathBuf {
        self.folder.join(format!("{:032x}", u128::from_be_bytes(key.0)))
    }

    fn write(&self, key: Key, contents: &[u8]) -> io::Result<()> {
        let mut file = NamedTempFile::with_prefix_in(UNFINISHED, &self.folder)?;
        file.write_all(&key.and(contents).0)?;
        file.write_all(contents)?;
        file.persist(self.path(key))?;
        Ok(())
    }

    fn prune(&self) -> io::Result<()> {
        let describe = |entry: io::Result<fs::DirEntry>| {
            let entry = entry.ok().filter(|it| is_ours(&it.file_name().to_string_lossy()))?;
            let found = entry.metadata().ok()?;
            Some((found.modified().ok()?, found.len().max(BLOCK_BYTES), entry.path()))
        };
        let mut entries: Vec<_> = fs::read_dir(&self.folder)?.filter_map(describe).collect();
        entries.sort();
        let mut total = 0;
        for (_, bytes, path) in entries.into_iter().rev() {
            total += bytes;
            if total > self.most_bytes {
                fs::remove_file(path)?;
            }
        }
        Ok(())
    }
}

/// An entry, or what a writer that was killed left of one. The user may have named a folder that
/// holds other things.
fn is_ours(name: &str) -> bool {
    name.starts_with(UNFINISHED) || name.len() == 32 && u128::from_str_radix(name, 16).is_ok()
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::PermissionsExt;
    use std::time::Duration;

    use super::*;

    fn key(name: &str) -> Key {
        Key::default().and(name)
    }

    #[test]
    fn a_damaged_or_misplaced_entry_is_a_miss() {
        let root = tempfile::tempdir().unwrap();
        let cache = Cache::open(root.path()).unwrap();
        cache.store(key("a"), b"contents");
        assert_eq!(cache.load(key("a")).unwrap(), b"contents");

        let whole = fs::read(cache.path(key("a"))).unwrap();
        fs::write(cache.path(key("b")), &whole).unwrap();
        assert_eq!(cache.load(key("b")), None);
        for index in 0..whole.len() {
            let mut flipped = whole.clone();
            flipped[index] ^= 1;
            for damaged in [&flipped, &whole[..index]] {
                fs::write(cache.path(key("a")), damaged).unwrap();
                assert_eq!(cache.load(key("a")), None);
            }
        }
    }

    #[test]
    fn the_entry_that_was_used_longest_ago_goes_first() {
        let root = tempfile::tempdir().unwrap();
        let cache = Cache { most_bytes: 2 * BLOCK_BYTES, ..Cache::open(root.path()).unwrap() };
        let stranger = cache.folder.join("notes.txt");
        File::create(&stranger).unwrap().set_modified(SystemTime::UNIX_EPOCH).unwrap();
        for (name, seconds) in [("used", 1), ("unused", 2)] {
            cache.store(key(name), b"");
            let long_ago = SystemTime::UNIX_EPOCH + Duration::from_secs(seconds);
            File::open(cache.path(key(name))).unwrap().set_modified(long_ago).unwrap();
        }
        cache.load(key("used")).unwrap();
        cache.store(key("new"), b"");
        let kept = ["used", "unused", "new"].map(|name| cache.load(key(name)).is_some());
        assert_eq!(kept, [true, false, true]);
        assert!(stranger.exists());
    }

    #[test]
    fn it_is_private_or_not_used() {
        let root = tempfile::tempdir().unwrap();
        let cache = Cache::open(root.path()).unwrap();
        cache.store(key("a"), b"contents");
        for path in [cache.folder.clone(), cache.path(key("a"))] {
            assert_eq!(fs::metadata(path).unwrap().mode() & 0o077, 0);
        }
        fs::set_permissions(&cache.folder, fs::Permissions::from_mode(0o777)).unwrap();
        assert!(Cache::open(root.path()).is_none());
    }
}
