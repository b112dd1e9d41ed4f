//! Search, with the commands of RediSearch.

use crate::engine::Part;

pub static PART: Part = Part { ..Part::NONE };
