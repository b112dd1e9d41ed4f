use std::ops::Range;

use super::*;
use crate::schema::{Field, FieldKind, Schema};
use crate::{Effort, Result, Words};

/// Document `i` has `n` = i, `third` = i % 3, a `name`, `tags`, and `odd` if it is odd.
struct Documents {
    numbers: Vec<usize>,
    origins: Vec<Origin>,
    loads: usize,
}

impl Source for Documents {
    fn count(&self) -> usize {
        self.numbers.len()
    }

    fn load(
        &mut self,
        place: usize,
        origins: Range<usize>,
        values: &mut Vec<Option<Value>>,
    ) -> Result {
        let n = self.numbers[place];
        self.loads += origins.len();
        values.extend(self.origins[origins].iter().map(|origin| match origin {
            Origin::SortKey(0) => Some(n.into()),
            Origin::Field(1) => Some((n % 3).into()),
            Origin::Field(2) => (n % 2 == 1).then(|| n.into()),
            Origin::Path(path) if **path == *b"name" => Some(Value::text(format!("d{n}"))),
            Origin::Path(path) if **path == *b"tags" => Some(Value::text(["a,b", "b", ""][n % 3])),
            Origin::Everything => Some(Value::Map(["x", "1", "n", "n."].map(Value::text).into())),
            _ => None,
        }));
        Ok(())
    }
}

fn pipeline(command: &str) -> Result<Pipeline> {
    let field = |name: &str| Field {
        name: name.as_bytes().into(),
        path: name.as_bytes().into(),
        kind: FieldKind::Numeric,
        is_sortable: name == "n",
        is_unnormalized: false,
        is_indexed: true,
        indexes_missing: false,
        indexes_empty: false,
        has_suffix_trie: false,
    };
    let schema = &Schema { fields: ["n", "third", "odd"].map(field).into(), ..Schema::default() };
    let words: Vec<_> = command.split(' ').map(str::as_bytes).collect();
    let (mut words, mut steps) = (Words(&words), Steps::default());
    while steps.take(&mut words, Limits { offset: 1000, count: usize::MAX })? {}
    assert!(words.is_empty());
    let setting = Setting {
        schema,
        dialect: 2,
        max_rows: usize::MAX,
        counts_all: true,
        is_cursor: false,
        nearest: None,
        extras: &[],
    };
    Ok(Pipeline::new(Plan::new(&steps, setting)?, 7, None))
}

fn documents(pipeline: &Pipeline, numbers: impl Iterator<Item = usize>) -> Documents {
    Documents { numbers: numbers.collect(), origins: pipeline.plan().origins().into(), loads: 0 }
}

fn show(value: &Value) -> String {
    match value {
        Value::Number(number) => String::from_utf8(number_text(*number)).unwrap(),
        Value::Text(text) => String::from_utf8_lossy(text).into(),
        Value::List(items) => format!("[{}]", items.iter().map(show).collect::<Vec<_>>().join(" ")),
        _ => "null".into(),
    }
}

fn read(pipeline: &mut Pipeline, count: usize, source: &mut dyn Source) -> Result<String> {
    let (rows, total) = pipeline.read(count, source, &Effort::for_ms(500))?;
    let pair = |(name, value): &(Name, Value)| {
        format!("{}={}", String::from_utf8_lossy(name), show(value))
    };
    let rows = rows.iter().map(|row| row.properties.iter().map(pair).collect::<Vec<_>>().join(" "));
    Ok(format!("{total}: {}", rows.collect::<Vec<_>>().join(", ")))
}

fn run(command: &str, count: usize) -> String {
    let result = pipeline(command).and_then(|mut pipeline| {
        let source = &mut documents(&pipeline, 0..count);
        read(&mut pipeline, usize::MAX, source)
    });
    result.unwrap_or_else(|error| error.to_string())
}

#[test]
fn steps_run_in_order() {
    for (command, wanted) in [
        ("LOAD 3 @name AS who FILTER @n>3 APPLY @n*2 AS n", "2: who=d4 n=8, who=d5 n=10"),
        ("SORTBY 2 @odd DESC MAX 4", "6: odd=5, odd=3, odd=1, "),
        ("SORTBY 4 @third DESC @n ASC LIMIT 1 2", "6: third=2 n=5, third=1 n=1"),
        ("LOAD 1 @n LIMIT 4 9", "6: n=4, n=5"),
        ("FILTER @n%2 LIMIT 0 0", "3: "),
        ("LOAD * APPLY 2 AS x SORTBY 1 @n MAX 1", "6: x=2 n=n."),
        ("SORTBY 1 @n MAX 3 GROUPBY 0 REDUCE SUM 1 @n", "1: __generated_aliassumn=3"),
        (
            "LOAD 1 tags APPLY split(@tags) AS t GROUPBY 1 @t REDUCE COUNT 0 AS c",
            "3: t=a c=2, t=b c=4, t=null c=2",
        ),
        ("GROUPBY 1 @third REDUCE MAX 1 n AS m GROUPBY 0 REDUCE TOLIST 1 m AS l", "1: l=[3 4 5]"),
        ("FILTER @third", "SEARCH_PROP_NOT_FOUND Property not loaded nor in pipeline: `third`"),
        (
            "GROUPBY 0 LOAD *",
            "SEARCH_QUERY_BAD LOAD cannot be applied after projectors or reducers",
        ),
    ] {
        assert_eq!(run(command, 6), wanted, "{command}");
    }
}

#[test]
fn each_reducer_passes_over_what_is_missing() {
    for (reducer, wanted) in [
        ("COUNT 0", "10"),
        ("SUM 1 @odd", "25"),
        ("AVG 1 @odd", "5"),
        ("MIN 1 @odd", "1"),
        ("MAX 1 @odd", "9"),
        ("STDDEV 1 @odd", "3.16227766017"),
        ("QUANTILE 2 @odd 0.5", "5"),
        ("QUANTILE 2 @odd 0", "1"),
        ("COUNT_DISTINCT 1 @third", "3"),
        ("COUNT_DISTINCTISH 1 @odd", "5"),
        ("TOLIST 1 @third", "[0 1 2]"),
        ("FIRST_VALUE 1 @odd", "null"),
        ("FIRST_VALUE 3 @n BY @odd", "1"),
        ("FIRST_VALUE 4 @third BY @n DESC", "0"),
    ] {
        assert_eq!(run(&format!("GROUPBY 0 REDUCE {reducer} AS r"), 10), format!("1: r={wanted}"));
    }
}

#[test]
fn an_estimate_is_near_for_values_that_hardly_differ() {
    for (property, count) in [("n", 30), ("name", 30), ("n", 20_000), ("name", 20_000)] {
        let command = format!(
            "LOAD 1 name GROUPBY 0 REDUCE COUNT_DISTINCTISH 1 {property} AS e \
             APPLY abs(@e/{count}-(1))<0.15 AS e"
        );
        assert_eq!(run(&command, count), "1: e=1", "{count} of {property}");
    }
}

#[test]
fn a_sample_is_drawn_from_the_whole_group() {
    let command = "GROUPBY 0 REDUCE RANDOM_SAMPLE 2 @n 200 AS s GROUPBY 1 @s \
                   GROUPBY 0 REDUCE COUNT 0 AS c REDUCE AVG 1 @s AS a APPLY abs(@a-(5000))<600 AS a";
    assert_eq!(run(command, 10_000), "1: c=200 a=1");
}

#[test]
fn a_field_that_is_only_shown_is_loaded_after_the_sort() {
    let mut pipeline = pipeline("LOAD 2 @name @third SORTBY 2 @n DESC MAX 2").unwrap();
    let source = &mut documents(&pipeline, 0..100);
    let rows = read(&mut pipeline, usize::MAX, source).unwrap();
    assert_eq!(rows, "100: name=d99 third=0 n=99, name=d98 third=2 n=98");
    assert_eq!(source.loads, 100 + 2 * 2);
}

#[test]
fn it_stops_and_goes_on_between_rows() {
    let mut pipeline = pipeline("FILTER @n!=1").unwrap();
    let source = &mut documents(&pipeline, 0..4);
    assert_eq!(read(&mut pipeline, 2, source).unwrap(), "2: n=0, n=2");
    assert_eq!(read(&mut pipeline, 2, source).unwrap(), "1: n=3");
}

#[test]
fn too_much_work_is_an_error() {
    let names = (0..40).map(|at| format!("@t{at}")).collect::<Vec<_>>().join(" ");
    let lists: String = (0..40).map(|at| format!("APPLY split('a,b,c') AS t{at} ")).collect();
    assert_eq!(
        run(&format!("{lists}GROUPBY 40 {names}"), 1),
        "SEARCH_TIMEOUT Timeout limit was reached"
    );
    let doubling = " APPLY format('%s%s',@t,@t) AS t".repeat(40);
    assert!(run(&format!("APPLY 'x' AS t{doubling}"), 1).starts_with("SEARCH_"));
}

#[test]
fn shards_together_give_what_one_would() {
    let reducers = "REDUCE COUNT 0 REDUCE AVG 1 @odd REDUCE STDDEV 1 @n REDUCE MIN 1 @odd \
                    REDUCE QUANTILE 2 @n 0.9 REDUCE COUNT_DISTINCT 1 @odd REDUCE TOLIST 1 @odd \
                    REDUCE COUNT_DISTINCTISH 1 @n REDUCE FIRST_VALUE 4 @n BY @odd DESC";
    for command in [
        &format!("FILTER @n>2 GROUPBY 1 @third {reducers} SORTBY 1 @third"),
        "GROUPBY 0 REDUCE RANDOM_SAMPLE 2 @n 100 AS s GROUPBY 1 @s SORTBY 1 @s MAX 100",
        "FILTER @n%5 SORTBY 2 @n DESC LIMIT 3 4 LOAD 2 name odd FILTER exists(@odd)",
        "SORTBY 1 @n MAX 20 GROUPBY 1 @third REDUCE SUM 1 @n SORTBY 1 @third",
        "FILTER @n>7 LIMIT 0 0",
        "APPLY 1 AS one LIMIT 2 3",
    ] {
        let (mut whole, mut gathered) = (pipeline(command).unwrap(), Gathered::default());
        for shard in 0..4 {
            let mut own = pipeline(command).unwrap();
            let source = &mut documents(&own, (0..60).filter(|n| n * n % 7 % 4 == shard));
            let mut bytes = Vec::new();
            own.own_part(source, &Effort::for_ms(500)).unwrap().encode(&mut bytes);
            assert_eq!(Value::decode(&bytes[..bytes.len() - 1]), Err(MALFORMED));
            whole.add_part(&Value::decode(&bytes).unwrap(), &mut gathered).unwrap();
        }
        assert_eq!(
            read(&mut whole, usize::MAX, &mut gathered).unwrap(),
            run(command, 60),
            "{command}"
        );
    }
}

#[test]
fn rankings_are_fused_within_their_window() {
    let rankings: [&[_]; 2] = [&[(5, 2.0), (1, 1.0), (9, 0.5)], &[(1, 0.5)]];
    let scores = |method| {
        let fused = Fusion { method, window: 2 }.fuse(rankings);
        fused.iter().map(|it| (it.document, it.score)).collect::<Vec<_>>()
    };
    assert_eq!(scores(Method::Ranks(0.0)), [(1, 1.5), (5, 1.0)]);
    assert_eq!(scores(Method::Linear([1.0, 4.0])), [(1, 3.0), (5, 2.0)]);
}
