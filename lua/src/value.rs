//! Values, in eight bytes.
//!
//! A number is its own bits. Everything else is a NaN that arithmetic never makes: a tag in the
//! high half, and a handle in the low half. So an instruction can add or compare two values without
//! looking at them, and needs to look only if the outcome is NaN or unordered.

const SINGLETON: u32 = u32::MAX;
const STRING: u32 = SINGLETON - 1;
const TABLE: u32 = SINGLETON - 2;
const FUNCTION: u32 = SINGLETON - 3;
const THREAD: u32 = SINGLETON - 4;
/// A variable that closures share. Only a closure holds one, and no program sees it.
const CELL: u32 = SINGLETON - 5;

/// `==` compares bits. Lua's own equality is [`Lua::raw_equal`](crate::Lua::raw_equal).
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Value(u64);

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct StrRef(pub(crate) u32);

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct TableRef(pub(crate) u32);

/// A value in a form to match on.
#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Unpacked {
    Nil,
    Bool(bool),
    Number(f64),
    String(StrRef),
    Table(TableRef),
    Function,
    Thread,
    Null,
}

impl Value {
    pub const NIL: Self = Self(u64::MAX);
    pub const FALSE: Self = Self(u64::MAX - 1);
    pub const TRUE: Self = Self(u64::MAX - 2);
    /// The only userdata: a null pointer, for hosts that need a nil which tables can hold.
    pub const NULL: Self = Self(u64::MAX - 3);
    /// Stands in a table for a key that has been collected.
    pub(crate) const DEAD_KEY: Self = Self(u64::MAX - 4);

    #[inline(always)]
    const fn tagged(tag: u32, handle: u32) -> Self {
        Self((tag as u64) << 32 | handle as u64)
    }

    #[inline(always)]
    fn tag(self) -> u32 {
        (self.0 >> 32) as u32
    }

    #[inline(always)]
    pub(crate) fn handle(self) -> u32 {
        self.0 as u32
    }

    #[inline(always)]
    fn handle_if(self, tag: u32) -> Option<u32> {
        (self.tag() == tag).then_some(self.handle())
    }

    /// For a number that is known not to be NaN.
    #[inline(always)]
    pub(crate) fn real(number: f64) -> Self {
        Self(number.to_bits())
    }

    /// NaN unless it is a number.
    #[inline(always)]
    pub(crate) fn float(self) -> f64 {
        f64::from_bits(self.0)
    }

    #[inline(always)]
    pub(crate) fn function(handle: u32) -> Self {
        Self::tagged(FUNCTION, handle)
    }

    pub(crate) fn thread(handle: u32) -> Self {
        Self::tagged(THREAD, handle)
    }

    pub(crate) fn cell(handle: u32) -> Self {
        Self::tagged(CELL, handle)
    }

    #[inline(always)]
    pub fn is_nil(self) -> bool {
        self == Self::NIL
    }

    #[inline(always)]
    pub fn is_truthy(self) -> bool {
        self.0 < Self::FALSE.0
    }

    #[inline(always)]
    pub fn is_number(self) -> bool {
        self.tag() < CELL
    }

    #[inline(always)]
    pub fn is_string(self) -> bool {
        self.tag() == STRING
    }

    /// Whether it is a string or a number, which Lua takes wherever it wants a string.
    #[inline(always)]
    pub fn is_text(self) -> bool {
        self.is_string() || self.is_number()
    }

    #[inline(always)]
    pub fn is_function(self) -> bool {
        self.tag() == FUNCTION
    }

    #[inline(always)]
    pub(crate) fn is_object(self) -> bool {
        (CELL..SINGLETON).contains(&self.tag())
    }

    #[inline(always)]
    pub fn as_number(self) -> Option<f64> {
        self.is_number().then_some(self.float())
    }

    #[inline(always)]
    pub fn as_string(self) -> Option<StrRef> {
        self.handle_if(STRING).map(StrRef)
    }

    #[inline(always)]
    pub fn as_table(self) -> Option<TableRef> {
        self.handle_if(TABLE).map(TableRef)
    }

    #[inline(always)]
    pub(crate) fn as_function(self) -> Option<u32> {
        self.handle_if(FUNCTION)
    }

    pub(crate) fn as_thread(self) -> Option<u32> {
        self.handle_if(THREAD)
    }

    #[inline(always)]
    pub(crate) fn as_cell(self) -> Option<u32> {
        self.handle_if(CELL)
    }

    /// Where it would lie in an array, as a key. Any other key gives an offset beyond every array.
    #[inline(always)]
    pub(crate) fn array_offset(self) -> usize {
        // The sum leaves a small integer in the low bits, sooner than a saturating cast would.
        let index = (self.float() + (1u64 << 52) as f64).to_bits() as u32;
        if f64::from(index) == self.float() { index.wrapping_sub(1) as usize } else { usize::MAX }
    }

    #[inline]
    pub fn unpack(self) -> Unpacked {
        match self.tag() {
            STRING => Unpacked::String(StrRef(self.handle())),
            TABLE => Unpacked::Table(TableRef(self.handle())),
            FUNCTION => Unpacked::Function,
            THREAD => Unpacked::Thread,
            SINGLETON | CELL => match self {
                Self::TRUE => Unpacked::Bool(true),
                Self::FALSE => Unpacked::Bool(false),
                Self::NULL => Unpacked::Null,
                _ => Unpacked::Nil,
            },
            _ => Unpacked::Number(self.float()),
        }
    }

    pub(crate) const TYPE_NAMES: [&str; 8] =
        ["nil", "boolean", "number", "string", "table", "function", "thread", "userdata"];

    #[inline]
    pub(crate) fn type_index(self) -> usize {
        match self.unpack() {
            Unpacked::Nil => 0,
            Unpacked::Bool(_) => 1,
            Unpacked::Number(_) => 2,
            Unpacked::String(_) => 3,
            Unpacked::Table(_) => 4,
            Unpacked::Function => 5,
            Unpacked::Thread => 6,
            Unpacked::Null => 7,
        }
    }

    pub fn type_name(self) -> &'static str {
        Self::TYPE_NAMES[self.type_index()]
    }
}

impl Default for Value {
    fn default() -> Self {
        Self::NIL
    }
}

/// A NaN keeps only its sign, since its other bits could spell a handle.
impl From<f64> for Value {
    #[inline(always)]
    fn from(number: f64) -> Self {
        const QUIET_NAN: u64 = 0x7ff8 << 48;
        if number.is_nan() {
            Self(number.to_bits() & 1 << 63 | QUIET_NAN)
        } else {
            Self::real(number)
        }
    }
}

impl From<usize> for Value {
    #[inline(always)]
    fn from(count: usize) -> Self {
        Self::real(count as i64 as f64)
    }
}

impl From<i32> for Value {
    #[inline(always)]
    fn from(integer: i32) -> Self {
        Self::real(integer.into())
    }
}

impl From<bool> for Value {
    #[inline(always)]
    fn from(is_true: bool) -> Self {
        Self(Self::FALSE.0 - u64::from(is_true))
    }
}

impl From<StrRef> for Value {
    #[inline(always)]
    fn from(string: StrRef) -> Self {
        Self::tagged(STRING, string.0)
    }
}

impl From<TableRef> for Value {
    #[inline(always)]
    fn from(table: TableRef) -> Self {
        Self::tagged(TABLE, table.0)
    }
}
