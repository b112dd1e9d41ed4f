//! The npm package's typed methods.
//!
//! A command's grammar gives a signature, and a *form*, which `js/commands/form.ts` reads and
//! describes. Values become parameters, and optional keywords the properties of a last one.

use std::fmt::Write;
use std::slice;

use ruddle_core::syntax::{Argument, Shape, ValueKind};
use ruddle_core::{Command, Family, commands};

const INTRODUCTION: &str = r#"// `make docs` writes this file from the command table.

import type { Argument as A } from "../request.js";
import type * as T from "./types.js";

/** A method for each command. `S` is what a stored string becomes, and `M` how a reply arrives. */
export interface Commands<S, M extends T.Mode> {
"#;

/// The families of the data commands.
const FAMILIES: &[Family] = &[
    Family::String,
    Family::List,
    Family::Hash,
    Family::Set,
    Family::SortedSet,
    Family::Stream,
    Family::Bitmap,
    Family::HyperLogLog,
    Family::Geo,
    Family::Throttle,
    Family::Generic,
    Family::PubSub,
    Family::Scripting,
];
/// The commands about the connection or the server that get a method. `call` runs the others, and
/// `watch` is written by hand.
const ALSO: &str = "ping echo select unwatch info time config|get config|set memory|usage";
/// How the names begin of those that get none, although their family does. JSON's and search's are written by hand.
const EXCEPT: &str = "json. ft. _ft. wait migrate restore- pfdebug pfselftest script|debug script|kill function|kill";

/// The table does not describe replies, so their types are here, each with its methods. After a
/// colon is an option or parameter whose presence gives that type, or `bigint` for such an amount.
/// Any other has `Reply`.
const REPLIES: &[(&str, &str)] = &[
    (
        "number",
        "append delex msetex msetnx setnx setrange strlen linsert llen lpush lpushx lrem rpush \
         rpushx hdel hexists hlen hset hsetex hsetnx hstrlen sadd scard sdiffstore sintercard \
         sinterstore sismember smove srem sunionstore zadd zcard zcount zdiffstore zincrby \
         zintercard zinterstore zlexcount zrangestore zrem zremrangebylex zremrangebyrank \
         zremrangebyscore zunionstore xack xdel xgroupCreateconsumer xgroupDelconsumer \
         xgroupDestroy xlen xtrim bitcount bitop bitpos getbit setbit pfadd pfcount geoadd \
         geosearchstore bfCard copy dbsize del exists expire expireat expiretime move persist \
         pexpire pexpireat pexpiretime pttl renamenx touch ttl unlink publish spublish \
         pubsubNumpat lcs:len sort:store",
    ),
    ("number", "tsAdd tsDecrby tsDel tsIncrby"),
    ("[time: number, value: number] | []", "tsGet"),
    ("[time: number, ...values: number[]][]", "tsRange tsRevrange"),
    ("number", "arset armset arring arseek ardel ardelrange arcount xnack"),
    // Only a count beyond 2^53 is a bigint, which the caller who adds bigints is the one to expect.
    ("number", "decr decrby incr incrby hincrby"),
    ("number | bigint", "decrby:bigint incrby:bigint hincrby:bigint"),
    (
        "number | null",
        "lpos zadd:incr zrank zrevrank zscore objectFreq objectIdletime objectRefcount memoryUsage",
    ),
    (
        "number[]",
        "lpos:count hexpire hexpireat hexpiretime hpersist hpexpire hpexpireat hpexpiretime hpttl \
         httl smismember xackdel xdelex clThrottle scriptExists",
    ),
    // An index from 2^63 on is a big number, which arrives as its digits.
    ("number | bigint | S", "arinsert arlen"),
    ("number | bigint | S | null", "arnext arop"),
    ("(number | bigint | S)[]", "argrep"),
    ("[index: number | bigint | S, value: S][]", "arscan argrep:withvalues"),
    ("[value: number | bigint, added: number | bigint]", "increx"),
    ("[value: number, added: number]", "increx:byfloat"),
    ("(number | null)[]", "zmscore"),
    ("(number | bigint | null)[]", "bitfield bitfieldRo"),
    ("boolean", "bfAdd bfExists vadd vrem vsetattr vismember"),
    ("number", "vcard vdim"),
    ("number[] | null", "vemb"),
    ("[encoding: string, bytes: Uint8Array, length: number, largest?: number] | null", "vemb:raw"),
    ("S | null", "vgetattr vrandmember"),
    ("S[]", "vsim vrange vrandmember:count"),
    ("T.Scored<S>[]", "vsim:withscores"),
    ("[element: S, attributes: S | null][]", "vsim:withattribs"),
    ("[element: S, [score: number, attributes: S | null]][]", "vsim:withscores+withattribs"),
    ("S[][] | null", "vlinks"),
    ("Record<string, number>[] | null", "vlinks:withscores"),
    ("Record<string, string | number> | null", "vinfo"),
    ("boolean[]", "bfMexists cfInsert cfMexists topkQuery"),
    ("boolean", "cfAdd cfAddnx cfDel cfExists"),
    ("number", "cfCount tdigestMax tdigestMin tdigestTrimmedMean"),
    (
        "number[]",
        "cfInsertnx cmsIncrby cmsQuery topkCount tdigestByrank tdigestByrevrank tdigestCdf \
         tdigestQuantile tdigestRank tdigestRevrank",
    ),
    ("(S | null)[]", "topkAdd topkIncrby"),
    ("S[]", "topkList"),
    ("(S | number)[]", "topkList:withcount"),
    ("Record<string, number>", "cfInfo cmsInfo tdigestInfo topkInfo"),
    ("[iterator: number, data: Uint8Array]", "bfScandump"),
    ("[iterator: number, data: Uint8Array | null]", "cfScandump"),
    (
        "\"OK\"",
        "bfLoadchunk cfCompact cfLoadchunk cfReserve cmsInitbydim cmsInitbyprob cmsMerge \
         tdigestAdd tdigestCreate tdigestMerge tdigestReset topkReserve",
    ),
    (
        "\"OK\"",
        "mset psetex setex lset ltrim hmset xgroupCreate xgroupSetid xsetid pfmerge bfReserve \
         xcfgset xidmprecord \
         flushall flushdb rename restore swapdb unwatch select configSet scriptFlush \
         functionDelete functionFlush functionRestore",
    ),
    ("\"OK\" | null", "set"),
    ("string", "type info"),
    ("S", "getrange substr incrbyfloat hincrbyfloat lcs echo scriptLoad functionLoad"),
    ("S | \"PONG\"", "ping"),
    (
        "S | null",
        "digest get getdel getex getset set:get blmove brpoplpush lindex lmove lpop rpop rpoplpush \
         hget hrandfield spop srandmember xadd geodist objectEncoding randomkey zrandmember arget",
    ),
    (
        "S[]",
        "lrange hkeys hvals hrandfield:count sdiff sinter smembers spop:count srandmember:count \
         sunion zdiff zinter zrandmember:count zrange zrangebylex zrangebyscore zrevrange \
         zrevrangebylex zrevrangebyscore zunion keys pubsubChannels pubsubShardchannels \
         xclaim:justid",
    ),
    ("S[] | null", "lpop:count rpop:count"),
    ("(S | null)[]", "mget hmget hgetdel hgetex geohash sort sortRo armget argetrange arlastitems"),
    ("[S, S]", "time"),
    ("[key: S, element: S] | null", "blpop brpop"),
    ("[key: S, elements: S[]] | null", "lmpop blmpop"),
    ("[cursor: S, items: S[]]", "scan hscan sscan zscan"),
    ("[field: S, value: S][]", "hrandfield:withvalues"),
    ("Record<string, S>", "hgetall configGet"),
    (
        "T.Scored<S>[]",
        "zdiff:withscores zinter:withscores zunion:withscores zrange:withscores \
         zrangebyscore:withscores zrevrange:withscores zrevrangebyscore:withscores \
         zrandmember:withscores zpopmax:count zpopmin:count",
    ),
    ("T.Scored<S> | []", "zpopmax zpopmin"),
    ("[rank: number, score: number] | null", "zrank:withscore zrevrank:withscore"),
    ("[key: S, ...T.Scored<S>] | null", "bzpopmax bzpopmin"),
    ("[key: S, members: T.Scored<S>[]] | null", "zmpop bzmpop"),
    ("T.Entry<S>[]", "xrange xrevrange xclaim"),
    ("Record<string, T.Entry<S>[]> | null", "xread xread:block"),
    ("Record<string, T.Entry<S, null>[]> | null", "xreadgroup xreadgroup:block"),
    (
        "Record<string, [...T.Entry<S>, idleMs: number, deliveries: number][]> | null",
        "xreadgroup:claim",
    ),
    ("([longitude: number, latitude: number] | null)[]", "geopos"),
    (
        "T.Reply<S>[]",
        "geosearch georadiusRo georadiusbymemberRo xpending xautoclaim bfMadd bfInsert",
    ),
    ("Record<string, T.Reply<S>>", "xinfoStream arinfo lcs:idx"),
    ("Record<string, T.Reply<S>>[]", "xinfoGroups xinfoConsumers functionList"),
    ("Uint8Array | null", "dump"),
    ("Uint8Array", "functionDump"),
];

#[derive(Default)]
struct Method {
    form: Vec<String>,
    parameters: Vec<Parameter>,
    /// Names and types.
    options: Vec<(String, String)>,
}

struct Parameter {
    name: String,
    kind: String,
    /// Its type as the last parameter, if it may then be spread.
    spread: Option<String>,
    is_optional: bool,
}

fn has_method(command: &&Command) -> bool {
    let name = command.name();
    let is_excepted = name.ends_with("|help")
        || name.ends_with("subscribe")
        || EXCEPT.split(' ').any(|start| name.starts_with(start));
    let family = command.family();
    let is_data = FAMILIES.contains(&family) || matches!(family, Family::Extension(_));
    ALSO.split(' ').any(|also| also == name) || is_data && !is_excepted
}

pub fn camel_case(name: &str) -> String {
    let mut parts = name.split(['|', '.', '_', '-']).filter(|part| !part.is_empty());
    let first = parts.next().unwrap_or_default().to_owned();
    parts.fold(first, |name, part| name + &part[..1].to_uppercase() + &part[1..])
}

fn keyword(argument: &Argument) -> Option<&'static str> {
    if let Shape::Keyword(word) = argument.shape { Some(word) } else { None }
}

fn parts(argument: &Argument) -> &[Argument] {
    if let Shape::Sequence(parts) = &argument.shape { parts } else { slice::from_ref(argument) }
}

fn starts_any(choices: &[Argument], word: &str) -> bool {
    choices.iter().any(|choice| keyword(&parts(choice)[0]) == Some(word))
}

/// The type of one word.
fn word_type(argument: &Argument) -> String {
    match &argument.shape {
        Shape::Keyword(word) => format!("T.Word<\"{word}\">"),
        Shape::Value { name: "cursor", .. } => "A".into(),
        Shape::Value { kind: ValueKind::Integer | ValueKind::UnixTime, .. } => "T.Int".into(),
        Shape::Value { kind: ValueKind::Float, .. } => "T.Float".into(),
        Shape::OneOf(choices) => {
            let quoted = |choice| Some(format!("\"{}\"", keyword(choice)?));
            let words: Option<Vec<_>> = choices.iter().map(quoted).collect();
            words.map_or("A".into(), |words| format!("T.Word<{}>", words.join(" | ")))
        }
        _ => "A".into(),
    }
}

fn name_of(argument: &Argument) -> String {
    match &argument.shape {
        Shape::Value { name: "function", .. } => "name".into(),
        // Its plural is reserved in a module.
        Shape::Value { name: "argument", .. } => "arg".into(),
        Shape::Value { name, .. } => camel_case(name),
        Shape::OneOf(choices) if choices.iter().any(|it| keyword(it) == Some("KM")) => {
            "unit".into()
        }
        Shape::OneOf(choices) => {
            choices.iter().find(|it| keyword(it).is_none()).map_or("choice".into(), name_of)
        }
        _ => "choice".into(),
    }
}

/// The type of what follows an option's keyword: a word, or an array of several.
fn option_type(values: &[Argument]) -> String {
    let tuple = |values: &[&Argument]| match values {
        [] => "boolean".to_owned(),
        [value] if value.repeats => format!("T.List<{}>", word_type(value)),
        [value] => word_type(value),
        _ => {
            let words: Vec<_> = values.iter().map(|value| word_type(value)).collect();
            format!("readonly [{}]", words.join(", "))
        }
    };
    let required: Vec<_> = values.iter().filter(|value| !value.is_optional).collect();
    let all: Vec<_> = values.iter().flat_map(parts).collect();
    let mut kinds = vec![tuple(&required), tuple(&all)];
    kinds.dedup();
    kinds.join(" | ")
}

impl Method {
    fn add(&mut self, argument: &Argument, is_optional: bool) {
        let is_optional = is_optional || argument.is_optional;
        match &argument.shape {
            Shape::Value { kind: ValueKind::Count, .. } => self.form.push("#".into()),
            Shape::Keyword(word) if !is_optional => self.form.push((*word).into()),
            _ if is_optional && keyword(&parts(argument)[0]).is_some() => self.add_option(argument),
            _ if argument.repeats => self.add_list(argument, is_optional),
            Shape::Sequence(parts) => parts.iter().for_each(|part| self.add(part, is_optional)),
            Shape::OneOf(choices) if starts_any(choices, "FP32") => {
                let (sign, kind) = match starts_any(choices, "ELE") {
                    true => ("e", "T.Vector | string".into()),
                    false => ("v", "T.Vector".into()),
                };
                self.form.push(sign.into());
                let name = "vector".into();
                self.parameters.push(Parameter { name, kind, spread: None, is_optional });
            }
            Shape::OneOf(choices) => {
                let is_word = |choice: &Argument| parts(choice).len() == 1;
                let is_unit = choices.iter().any(|it| matches!(keyword(it), Some("KM" | "BIT")));
                if choices.iter().all(is_word) && (!is_optional || is_unit) {
                    self.add_value(argument, is_optional);
                } else {
                    choices.iter().for_each(|choice| self.add(choice, true));
                }
            }
            _ => self.add_value(argument, is_optional),
        }
    }

    fn add_value(&mut self, argument: &Argument, is_optional: bool) {
        self.form.push(if is_optional { "?" } else { "." }.into());
        let mut name = name_of(argument);
        if self.parameters.iter().any(|earlier| earlier.name == name) {
            name += "2";
        }
        let kind = word_type(argument);
        self.parameters.push(Parameter { name, kind, spread: None, is_optional });
    }

    fn add_list(&mut self, argument: &Argument, is_optional: bool) {
        let (width, name, kind, spread) = match parts(argument) {
            [score, _] if name_of(score) == "score" => {
                ("z", "scores".into(), "Scores".into(), "T.Spread<Scores>".into())
            }
            [first, _] => ("2", name_of(first) + "s", "Pairs".into(), "T.Spread<Pairs>".into()),
            [_, _, _] => ("3", "places".into(), "T.Places".into(), "T.Spread<T.Places>".into()),
            _ => {
                let is_value = matches!(argument.shape, Shape::Value { .. });
                let name = if is_value { name_of(argument) + "s" } else { "words".into() };
                ("1", name, "T.List<A>".into(), "T.Spread<readonly A[]>".into())
            }
        };
        self.form.push(format!("{width}{}", if is_optional { "?" } else { "" }));
        self.parameters.push(Parameter { name, kind, spread: Some(spread), is_optional });
    }

    fn add_option(&mut self, argument: &Argument) {
        let [first, values @ ..] = parts(argument) else { unreachable!() };
        let name = keyword(first).unwrap().to_lowercase();
        let (sign, kind) = match values {
            [] => ('-', "boolean".into()),
            [_] if argument.repeats => ('+', format!("T.List<{}>", option_type(values))),
            _ if argument.repeats => ('+', format!("readonly ({})[]", option_type(values))),
            _ if values.iter().all(|value| value.is_optional) => ('-', option_type(values)),
            _ => ('=', option_type(values)),
        };
        self.form.push(format!("{sign}{name}"));
        self.options.push((camel_case(&name), kind));
    }

    /// An interface has no index signature, so the type of an object of pairs has to be inferred.
    fn type_parameters(&self) -> &'static str {
        let has = |kind| self.parameters.iter().any(|parameter| parameter.kind == kind);
        match (has("Pairs"), has("Scores")) {
            (false, false) => "",
            (true, false) => "<Pairs extends T.Pairs<Pairs>>",
            (false, true) => "<Scores extends T.Scores<Scores>>",
            (true, true) => "<Pairs extends T.Pairs<Pairs>, Scores extends T.Scores<Scores>>",
        }
    }

    /// The parameters, for calls that give the option or parameter `present`, or all that `+` joins.
    fn signature(&self, present: &str) -> String {
        let is_present = |name: &String| present.split('+').any(|given| given == name);
        let option = |(name, kind): &(String, String)| match (is_present(name), &**kind) {
            (true, "boolean") => format!("{name}: true"),
            (true, _) => format!("{name}: {kind}"),
            (false, _) => format!("{name}?: {kind}"),
        };
        let options = self.options.iter().map(option).collect::<Vec<_>>().join("; ");
        let needs_options = self.options.iter().any(|(name, _)| is_present(name));
        let lists = self.parameters.iter().filter(|parameter| parameter.spread.is_some()).count();
        let mut list = Vec::new();
        for (at, Parameter { name, kind, spread, is_optional }) in
            self.parameters.iter().enumerate()
        {
            if let Some(spread) =
                spread.as_ref().filter(|_| lists == 1 && at + 1 == self.parameters.len())
            {
                list.push(match (options.is_empty(), needs_options) {
                    (true, _) => format!("...{name}: {spread}"),
                    (_, true) => format!("...{name}: [...{spread}, {{ {options} }}]"),
                    (_, false) => format!("...{name}: T.Then<{spread}, {{ {options} }}>"),
                });
                return list.join(", ");
            }
            let mark = if *is_optional && name != present && !needs_options { "?" } else { "" };
            let kind = if present == "bigint" && kind == "T.Int" { present } else { kind };
            list.push(format!("{name}{mark}: {kind}"));
        }
        if !options.is_empty() {
            list.push(format!("options{}: {{ {options} }}", if needs_options { "" } else { "?" }));
        }
        list.join(", ")
    }
}

/// What selects each overload of a method, and its reply. The plain one comes last.
fn overloads(name: &str) -> Vec<(&'static str, &'static str)> {
    let all = REPLIES.iter().flat_map(|(reply, names)| names.split(' ').map(|it| (it, *reply)));
    let mut found: Vec<_> = all
        .map(|(entry, reply)| (entry.split_once(':').unwrap_or((entry, "")), reply))
        .filter_map(|((method, present), reply)| (method == name).then_some((present, reply)))
        .collect();
    found.sort_by_key(|(present, _)| usize::MAX - present.len());
    if found.is_empty() { vec![("", "T.Reply<S>")] } else { found }
}

pub fn table() -> String {
    let (mut types, mut forms) = (String::from(INTRODUCTION), String::new());
    for command in commands().iter().flat_map(Command::runnable).filter(has_method) {
        let (name, mut method) = (camel_case(command.name()), Method::default());
        method.form.extend(command.name().split('|').map(str::to_uppercase));
        command.arguments().iter().for_each(|argument| method.add(argument, false));
        let blocks = method.parameters.iter().any(|parameter| parameter.name == "timeout");
        if blocks || method.options.iter().any(|(name, _)| name == "block") {
            method.options.push(("signal".into(), "AbortSignal".into()));
            method.form.push("!signal".into());
        }
        for (present, reply) in overloads(&name) {
            let arrival = if blocks || present == "block" { "Later" } else { "Now" };
            let (summary, signature) = (command.summary(), method.signature(present));
            writeln!(types, "  /** {summary} */").unwrap();
            let generics = method.type_parameters();
            writeln!(types, "  {name}{generics}({signature}): T.{arrival}<M, {reply}>;").unwrap();
        }
        method.form.extend(blocks.then(|| "&".into()));
        method.form.extend(overloads(&name)[0].1.contains("Uint8Array").then(|| "$".into()));
        writeln!(forms, "  {name}: \"{}\",", method.form.join(" ")).unwrap();
    }
    format!("{types}}}\n\nexport const FORMS: Readonly<Record<string, string>> = {{\n{forms}}};\n")
}

#[test]
fn every_reply_type_belongs_to_a_method() {
    let table = table();
    for entry in REPLIES.iter().flat_map(|(_, names)| names.split(' ')) {
        let (name, present) = entry.split_once(':').unwrap_or((entry, ""));
        let is_its = |line: &&str| line.split(['(', '<']).next() == Some(&format!("  {name}"));
        let line = table.lines().find(is_its).unwrap_or_else(|| panic!("no method {name}"));
        assert!(present.split('+').all(|it| line.contains(it)), "{name} has no {present}");
    }
}
