//! A row of the command table: everything about a command but its code.
//!
//! Rows drive dispatch, prefetching, COMMAND, the reference in the docs and the differential test.

use super::Args;
use super::args::is_keyword;
use crate::text::parse_int;

/// Defines one-bit constants, and a function that gives Redis's names for a union of them.
macro_rules! bits {
    ($names:ident: $($constant:ident = $bit:literal $name:literal,)*) => {
        $(pub const $constant: u32 = 1 << $bit;)*

        pub fn $names(bits: u32) -> Vec<&'static str> {
            let all = [$(($constant, $name)),*].into_iter();
            all.filter(|(bit, _)| bits & bit != 0).map(|(_, name)| name).collect()
        }
    };
}

bits! { flag_names:
    WRITE = 0 "write",
    READONLY = 1 "readonly",
    DENY_OOM = 2 "denyoom",
    ADMIN = 3 "admin",
    PUBSUB = 4 "pubsub",
    NO_SCRIPT = 5 "noscript",
    BLOCKING = 6 "blocking",
    LOADING = 7 "loading",
    STALE = 8 "stale",
    SKIP_MONITOR = 9 "skip_monitor",
    SKIP_SLOWLOG = 10 "skip_slowlog",
    FAST = 11 "fast",
    NO_AUTH = 12 "no_auth",
    NO_MANDATORY_KEYS = 13 "no_mandatory_keys",
    NO_ASYNC_LOADING = 14 "no_async_loading",
    NO_MULTI = 15 "no_multi",
    MOVABLE_KEYS = 16 "movablekeys",
    ALLOW_BUSY = 17 "allow_busy",
    ASKING = 18 "asking",
}

/// Its flags put it in neither `@read` nor `@write`, as with some commands of Redis's modules.
pub const NO_CATEGORY: u32 = 1 << 28;
/// No write, yet replicas may have to hear of it.
pub const MAY_REPLICATE: u32 = 1 << 29;
/// Runs at once inside MULTI, instead of being queued.
pub const NOT_QUEUED: u32 = 1 << 30;
/// Allowed on a RESP2 connection that has subscriptions.
pub const WHILE_SUBSCRIBED: u32 = 1 << 31;

bits! { key_flag_names:
    RO = 0 "RO",
    RW = 1 "RW",
    OW = 2 "OW",
    RM = 3 "RM",
    ACCESS = 4 "access",
    UPDATE = 5 "update",
    INSERT = 6 "insert",
    DELETE = 7 "delete",
    NOT_KEY = 8 "not_key",
    INCOMPLETE = 9 "incomplete",
    VARIABLE_FLAGS = 10 "variable_flags",
}

/// ACL categories.
pub mod acl {
    bits! { names:
        KEYSPACE = 0 "@keyspace",
        READ = 1 "@read",
        WRITE = 2 "@write",
        SET = 3 "@set",
        SORTED_SET = 4 "@sortedset",
        LIST = 5 "@list",
        HASH = 6 "@hash",
        STRING = 7 "@string",
        BITMAP = 8 "@bitmap",
        HYPERLOGLOG = 9 "@hyperloglog",
        GEO = 10 "@geo",
        STREAM = 11 "@stream",
        PUBSUB = 12 "@pubsub",
        ADMIN = 13 "@admin",
        FAST = 14 "@fast",
        SLOW = 15 "@slow",
        BLOCKING = 16 "@blocking",
        DANGEROUS = 17 "@dangerous",
        CONNECTION = 18 "@connection",
        TRANSACTION = 19 "@transaction",
        SCRIPTING = 20 "@scripting",
    }

    /// Puts an extension's category where Redis lists it: a module's last, and that of arrays after
    /// those up to `@string`.
    pub fn insert_extension(list: &mut Vec<&'static str>, category: &'static str) {
        let earlier = names(BITMAP - 1);
        let at = match category {
            "@array" => list.iter().take_while(|name| earlier.contains(name)).count(),
            _ => list.len(),
        };
        list.insert(at, category);
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Family {
    String,
    List,
    Hash,
    Set,
    SortedSet,
    Stream,
    Bitmap,
    HyperLogLog,
    Geo,
    Throttle,
    Generic,
    PubSub,
    Transactions,
    Scripting,
    Connection,
    Server,
    Cluster,
    /// Only a sentinel has these.
    Sentinel,
    Extension(&'static ExtensionFamily),
}

/// The commands of a type beyond the classic six.
#[derive(Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ExtensionFamily {
    /// The group that COMMAND DOCS reports.
    pub name: &'static str,
    /// Its heading in the manual.
    pub title: &'static str,
    /// With its `@`. It goes by name, and takes none of the bits of the other categories.
    pub acl_category: &'static str,
}

impl Family {
    /// The group that COMMAND DOCS reports.
    pub fn name(self) -> &'static str {
        self.facts().0
    }

    pub(crate) fn extension_category(self) -> Option<&'static str> {
        if let Self::Extension(family) = self { Some(family.acl_category) } else { None }
    }

    /// Its name, and the ACL category of its commands unless they say otherwise.
    fn facts(self) -> (&'static str, u32) {
        match self {
            Self::String => ("string", acl::STRING),
            Self::List => ("list", acl::LIST),
            Self::Hash => ("hash", acl::HASH),
            Self::Set => ("set", acl::SET),
            Self::SortedSet => ("sorted-set", acl::SORTED_SET),
            Self::Stream => ("stream", acl::STREAM),
            Self::Bitmap => ("bitmap", acl::BITMAP),
            Self::HyperLogLog => ("hyperloglog", acl::HYPERLOGLOG),
            Self::Geo => ("geo", acl::GEO),
            Self::Throttle => ("throttle", acl::STRING),
            Self::Generic => ("generic", acl::KEYSPACE),
            Self::PubSub => ("pubsub", acl::PUBSUB),
            Self::Transactions => ("transactions", acl::TRANSACTION),
            Self::Scripting => ("scripting", acl::SCRIPTING),
            Self::Connection => ("connection", acl::CONNECTION),
            Self::Server => ("server", 0),
            Self::Cluster => ("cluster", 0),
            Self::Sentinel => ("sentinel", 0),
            Self::Extension(family) => (family.name, 0),
        }
    }
}

/// Where the search for some keys starts.
#[derive(Clone, Copy)]
pub enum KeyStart {
    Index(usize),
    /// After this keyword, looked for from that index on. One that is negative counts from the end,
    /// and needs the command to have a finder.
    After(&'static str, isize),
    /// Only the command's own finder can tell.
    Unknown,
}

/// Which arguments from the start are keys.
#[derive(Clone, Copy)]
pub enum KeyExtent {
    /// Up to `last` further arguments, or if negative up to that far from the end. A `limit` of 2
    /// keeps to the first half of the arguments that remain.
    Range {
        last: isize,
        step: usize,
        limit: usize,
    },
    /// The argument at the start counts the keys that follow it.
    Counted {
        step: usize,
    },
    Unknown,
}

#[derive(Clone, Copy)]
pub struct KeySpec {
    pub start: KeyStart,
    pub extent: KeyExtent,
    pub flags: u32,
}

impl KeySpec {
    pub const ONE: KeyExtent = KeyExtent::Range { last: 0, step: 1, limit: 0 };

    /// `None` when the arguments do not fit.
    fn positions(&self, args: Args) -> Option<Vec<usize>> {
        let first = match self.start {
            KeyStart::Index(index) => index,
            KeyStart::After(keyword, from) => {
                match (usize::try_from(from).ok()?..args.len() - 1)
                    .find(|&at| is_keyword(args[at], keyword))
                {
                    Some(at) => at + 1,
                    None => return Some(Vec::new()),
                }
            }
            KeyStart::Unknown => return None,
        };
        let (first, end, step) = match self.extent {
            KeyExtent::Range { last: last @ 0.., step, .. } => {
                (first, first + last as usize + 1, step)
            }
            KeyExtent::Range { last, step, limit } => {
                let len = args.len().checked_sub(first)? / limit.max(1);
                (first, (first + len + 1).checked_add_signed(last)?, step)
            }
            KeyExtent::Counted { step } => {
                let count = usize::try_from(parse_int(args.get(first)?)?).ok()?;
                (first + 1, count.checked_mul(step)?.checked_add(first + 1)?, step)
            }
            KeyExtent::Unknown => return None,
        };
        (first < end && end <= args.len()).then(|| (first..end).step_by(step).collect())
    }
}

/// Gives the index and the flags of each key in a request.
pub type KeyFinder = fn(Args) -> Vec<(usize, u32)>;

#[derive(Clone, Copy)]
pub struct Spec {
    /// In lower case. A subcommand is `parent|name`.
    pub name: &'static str,
    /// How many words a request has, its name included. A negative number is a minimum.
    pub arity: i32,
    /// The arguments, in the notation of [`syntax`](super::syntax).
    pub syntax: &'static str,
    pub summary: &'static str,
    pub flags: u32,
    categories: Option<u32>,
    key_specs: [Option<KeySpec>; 3],
    key_finder: Option<KeyFinder>,
}

pub struct Row<H> {
    pub spec: Spec,
    pub handler: H,
}

/// Starts a row. Finish it with [`Spec::run`].
pub const fn command(name: &'static str, arity: i32, flags: u32) -> Spec {
    let (syntax, summary, key_specs) = ("", "", [None; 3]);
    Spec { name, arity, syntax, summary, flags, categories: None, key_specs, key_finder: None }
}

impl Spec {
    pub const fn syntax(self, syntax: &'static str) -> Self {
        Self { syntax, ..self }
    }

    /// The `small` build has no COMMAND DOCS, and its HELP gives only the usage.
    pub const fn summary(self, summary: &'static str) -> Self {
        if cfg!(feature = "small") { self } else { Self { summary, ..self } }
    }

    /// ACL categories in place of the family's. Those that follow from the flags are added.
    pub const fn categories(self, categories: u32) -> Self {
        Self { categories: Some(categories), ..self }
    }

    pub const fn key(self, index: usize, flags: u32) -> Self {
        self.key_spec(KeyStart::Index(index), KeySpec::ONE, flags)
    }

    /// Keys from `first` on. `last` and `step` are as in [`KeyExtent::Range`].
    pub const fn keys(self, first: usize, last: isize, step: usize, flags: u32) -> Self {
        self.key_spec(KeyStart::Index(first), KeyExtent::Range { last, step, limit: 0 }, flags)
    }

    pub const fn counted_keys(self, count_index: usize, step: usize, flags: u32) -> Self {
        self.key_spec(KeyStart::Index(count_index), KeyExtent::Counted { step }, flags)
    }

    pub const fn key_spec(mut self, start: KeyStart, extent: KeyExtent, flags: u32) -> Self {
        let mut free = 0;
        while self.key_specs[free].is_some() {
            free += 1;
        }
        self.key_specs[free] = Some(KeySpec { start, extent, flags });
        if !matches!((start, extent), (KeyStart::Index(_), KeyExtent::Range { .. })) {
            self.flags |= MOVABLE_KEYS;
        }
        self
    }

    /// For a command whose keys, or their flags, its key specs cannot describe.
    pub const fn key_finder(self, finder: KeyFinder) -> Self {
        Self { key_finder: Some(finder), ..self }
    }

    pub const fn run<H>(self, handler: H) -> Row<H> {
        Row { spec: self, handler }
    }

    #[inline]
    pub fn accepts(&self, word_count: usize) -> bool {
        let needed = self.arity.unsigned_abs() as usize;
        word_count == needed || self.arity < 0 && word_count > needed
    }

    pub fn key_specs(&self) -> impl Iterator<Item = &KeySpec> {
        self.key_specs.iter().flatten()
    }

    /// The keys of a request with the right arity, or `None` when its arguments do not fit.
    pub fn find_keys(&self, args: Args) -> Option<Vec<(usize, u32)>> {
        if let Some(finder) = self.key_finder {
            return Some(finder(args));
        }
        let mut keys = Vec::new();
        for spec in self.key_specs().filter(|spec| spec.flags & NOT_KEY == 0) {
            keys.extend(spec.positions(args)?.into_iter().map(|at| (at, spec.flags)));
        }
        Some(keys)
    }

    /// The names of all its ACL categories.
    pub fn category_names(&self, family: Family) -> Vec<&'static str> {
        let mut names = acl::names(self.acl_categories(family));
        if let Some(own) = family.extension_category() {
            acl::insert_extension(&mut names, own);
        }
        names
    }

    /// All but an extension's own.
    pub fn acl_categories(&self, family: Family) -> u32 {
        let implied = [
            (WRITE, acl::WRITE),
            (READONLY, acl::READ),
            (ADMIN, acl::ADMIN | acl::DANGEROUS),
            (PUBSUB, acl::PUBSUB),
            (BLOCKING, acl::BLOCKING),
        ];
        let speed = if self.flags & FAST == 0 { acl::SLOW } else { acl::FAST };
        let own = self.categories.unwrap_or(family.facts().1) | speed;
        // EVAL_RO and its like are read-only, yet not among the commands that read.
        let flags = if family == Family::Scripting { self.flags & !READONLY } else { self.flags };
        let flags = if flags & NO_CATEGORY == 0 { flags } else { flags & !(READONLY | WRITE) };
        implied.iter().filter(|(flag, _)| flags & flag != 0).fold(own, |all, (_, more)| all | more)
    }
}
