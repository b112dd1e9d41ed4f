//! Why a snapshot or a payload was refused.

use std::fmt;

#[derive(Clone, Debug, PartialEq)]
pub struct LoadError {
    /// Where the record or element that could not be read begins, from the start of the file.
    pub offset: u64,
    pub cause: Cause,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Cause {
    NotRdb,
    CutShort,
    WrongChecksum,
    /// Names the rule of the format that is broken.
    Damaged(&'static str),
    /// The file may well be sound. Names what it holds: a version, a type or a module's data.
    Unsupported(String),
    /// The index of a database beyond the `databases` setting.
    NoSuchDatabase(u64),
    /// A payload would expand past what `maxmemory` leaves.
    NoRoom,
}

impl fmt::Display for Cause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NotRdb => f.write_str("it is not an RDB file"),
            Self::CutShort => f.write_str("it is cut short"),
            Self::WrongChecksum => f.write_str("its checksum does not match"),
            Self::Damaged(rule) => write!(f, "it is damaged: {rule}"),
            Self::Unsupported(what) => write!(f, "Ruddle cannot read {what}"),
            Self::NoRoom => f.write_str("it does not fit in memory"),
            Self::NoSuchDatabase(index) => {
                write!(f, "it uses database {index}, so `databases` must be above that")
            }
        }
    }
}

impl fmt::Display for LoadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} (at offset {})", self.cause, self.offset)
    }
}
