//! From RediSearch's record of an index, in any version since its 2.0, to the words that define it.
//! So a stored definition passes the same checks as one from a client.

use std::sync::Arc;

use ruddle_search::fields::{Element, GraphOptions, VectorOptions};
use ruddle_search::index::Definition;
use ruddle_search::schema::Schema;
use ruddle_search::text::Synonyms;
use ruddle_search::{Result, Words};

use super::cells::CellsIn;
use super::codes::{self, algorithm, field, index, kind, tag, version};
use crate::engine::keeping::Order;

pub struct StoredIndex<'a> {
    pub name: &'a [u8],
    /// FT.CREATE's words before SCHEMA.
    options: Order,
    /// The words of each apart, since the name of one could pass for an option of the one before.
    fields: Vec<Order>,
    /// Each word, with its groups.
    synonyms: Vec<(&'a [u8], Vec<&'a [u8]>)>,
    pub aliases: Vec<&'a [u8]>,
}

/// Words that are being put together.
#[derive(Default)]
struct Sentence(Order);

impl Sentence {
    fn add(&mut self, word: impl AsRef<[u8]>) -> &mut Self {
        self.0.push(word.as_ref().into());
        self
    }

    /// Adds the keywords whose bits are among `flags`.
    fn flags(&mut self, flags: u64, keywords: &[(u64, &str)]) {
        let present = keywords.iter().filter(|(bit, _)| flags & bit != 0);
        self.0.extend(present.flat_map(|(_, words)| words.split(' ')).map(Vec::from));
    }

    fn list(&mut self, keyword: &str, words: Vec<&[u8]>) {
        self.add(keyword).add(words.len().to_string()).0.extend(words.into_iter().map(Vec::from));
    }
}

fn slices(words: &[Vec<u8>]) -> Vec<&[u8]> {
    words.iter().map(Vec::as_slice).collect()
}

impl<'a> StoredIndex<'a> {
    pub fn read(input: &mut CellsIn<'a>, version: u64) -> Option<Self> {
        let (name, flags) = (input.text()?, input.number()?);
        let fields = input.list(|input| read_field(input, version)).filter(|it| !it.is_empty())?;
        let mut options = Sentence::default();
        options.add("ON").add(input.text()?).list("PREFIX", input.list(CellsIn::text)?);
        for keyword in ["FILTER", "LANGUAGE_FIELD", "SCORE_FIELD", "PAYLOAD_FIELD"] {
            input.optional_text()?.map(|text| options.add(keyword).add(text));
        }
        options.add("SCORE").add(input.double()?.to_string());
        options.add("LANGUAGE").add(input.choice(&Vec::from_iter(codes::languages()))?);
        if version >= version::INDEXALL {
            options.add("INDEXALL").add(input.choice(&["DISABLE", "ENABLE"])?);
        }
        let lacks = [
            (index::OFFSETS, "NOOFFSETS"),
            (index::FIELD_MASKS, "NOFIELDS"),
            (index::FREQUENCIES, "NOFREQS"),
            (index::HIGHLIGHTS, "NOHL"),
        ];
        options.flags(!flags, &lacks);
        options.flags(flags, &[(index::SKIPS_INITIAL_SCAN, "SKIPINITIALSCAN")]);
        if flags & index::FIELD_MASKS != 0 {
            options.flags(flags, &[(index::WIDE_MASKS, "MAXTEXTFIELDS")]);
        }
        if flags & index::OWN_STOP_WORDS != 0 {
            options.list("STOPWORDS", input.list(CellsIn::bytes)?);
        }
        let synonyms = match flags & index::SYNONYMS {
            0 => Vec::new(),
            _ => input.list(|input| Some((input.text()?, input.list(CellsIn::text)?)))?,
        };
        let idle_ms = input.number()?;
        if flags & index::TEMPORARY != 0 {
            options.add("TEMPORARY").add((idle_ms / 1000).to_string());
        }
        let aliases = input.list(CellsIn::text)?;
        Some(Self { name, options: options.0, fields, synonyms, aliases })
    }

    /// All that follows the name in an FT.CREATE of the first field.
    fn beginning(&self) -> Vec<&[u8]> {
        [slices(&self.options), vec![b"SCHEMA"], slices(&self.fields[0])].concat()
    }

    pub fn definition(&self) -> Result<Definition> {
        let mut schema = Schema::parse(Words(&self.beginning()))?;
        for field in &self.fields[1..] {
            schema = schema.with_fields(Words(&slices(field)))?;
        }
        let mut synonyms = Synonyms::default();
        for (word, groups) in &self.synonyms {
            groups.iter().try_for_each(|group| synonyms.add(group, &[word]))?;
        }
        Ok(Definition { schema: Arc::new(schema), synonyms: Arc::new(synonyms) })
    }

    /// Gives the requests that make it, where there are no keys yet.
    pub fn tell(&self, request: &mut dyn FnMut(&[&[u8]])) {
        request(&[vec![b"FT.CREATE", self.name], self.beginning()].concat());
        for field in &self.fields[1..] {
            request(&[vec![b"FT.ALTER", self.name, b"SCHEMA", b"ADD"], slices(field)].concat());
        }
        for (word, groups) in &self.synonyms {
            for group in groups {
                request(&[b"FT.SYNUPDATE", self.name, group, b"SKIPINITIALSCAN", word]);
            }
        }
        self.aliases.iter().for_each(|alias| request(&[b"FT.ALIASADD", alias, self.name]));
    }
}

fn read_field(input: &mut CellsIn, version: u64) -> Option<Order> {
    let (name, mut words) = (input.text()?, Sentence::default());
    let path = if version >= version::PATHS { input.optional_text()? } else { None };
    words.add(path.unwrap_or(name)).add("AS").add(name);
    let (kind, flags, _sort_position) = (input.number()?, input.number()?, input.number()?);
    match kind {
        kind::TEXT => {
            let (_bit, weight) = (input.number()?, input.double()?);
            words.add("TEXT").add("WEIGHT").add(weight.to_string());
            words.flags(flags, &[(field::NOSTEM, "NOSTEM"), (field::PHONETIC, "PHONETIC dm:en")]);
        }
        kind::TAG => {
            words.add("TAG").flags(input.number()?, &[(tag::CASE_SENSITIVE, "CASESENSITIVE")]);
            let separator = Some(input.bytes()?).filter(|&it| it != b"\0");
            separator.map(|separator| words.add("SEPARATOR").add(separator));
        }
        kind::NUMERIC => _ = words.add("NUMERIC"),
        kind::GEO => _ = words.add("GEO"),
        kind::SHAPE if version < version::COORDINATE_SYSTEMS => {
            _ = words.add("GEOSHAPE").add("FLAT")
        }
        kind::SHAPE => _ = words.add("GEOSHAPE").add(input.choice(&["FLAT", "SPHERICAL"])?),
        kind::VECTOR => {
            let options = read_vector(input, version)?;
            words.add("VECTOR").0.extend(options.into_iter().map(String::into_bytes));
        }
        _ => return None,
    }
    let keywords = [
        (field::SUFFIX_TRIE, "WITHSUFFIXTRIE"),
        (field::EMPTY, "INDEXEMPTY"),
        (field::MISSING, "INDEXMISSING"),
        (field::SORTABLE, if flags & field::UNF == 0 { "SORTABLE" } else { "SORTABLE UNF" }),
        (field::NOINDEX, "NOINDEX"),
    ];
    words.flags(flags, &keywords);
    Some(words.0)
}

fn read_vector(input: &mut CellsIn, version: u64) -> Option<Vec<String>> {
    let count = |input: &mut CellsIn| Some(input.number()?.try_into().unwrap_or(usize::MAX));
    let skip = |input: &mut CellsIn, numbers: usize| {
        (0..numbers).try_for_each(|_| input.number().map(drop))
    };
    skip(input, (version >= version::BLOB_LENGTHS).into())?;
    let mut algorithm = input.number()?;
    if algorithm == algorithm::TIERED && version >= version::TIERED_GRAPHS {
        algorithm = input.number()?;
        skip(input, 1)?;
    }
    let (element, dimensions) = (input.choice(&Element::ALL)?, count(input)?);
    let metric = input.choice(&VectorOptions::METRICS)?;
    skip(input, (version >= version::SEVERAL_VECTORS).into())?;
    let has_capacities = version < version::EPSILON;
    let graph = match algorithm {
        algorithm::FLAT => skip(input, 2 * usize::from(has_capacities)).map(|()| None)?,
        algorithm::HNSW => {
            skip(input, has_capacities.into())?;
            let (degree, building_breadth, breadth) = (count(input)?, count(input)?, count(input)?);
            let given = if has_capacities { 0.0 } else { input.double()? };
            let epsilon = if given == 0.0 { GraphOptions::default().epsilon } else { given };
            Some(GraphOptions { degree, building_breadth, breadth, epsilon })
        }
        // Its word is enough for it to be refused by name.
        algorithm::SVS_VAMANA => {
            skip(input, 5)?;
            return input.double().map(|_| vec!["SVS-VAMANA".into()]);
        }
        _ => return None,
    };
    Some(VectorOptions { element, dimensions, metric, graph }.words())
}
