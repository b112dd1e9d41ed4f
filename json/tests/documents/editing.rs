use fastrand::Rng;
use ruddle_json::{Change, Document, Number, Precision};
use serde_json::Value;

use crate::random::{self, assert_same};
use crate::{SEED, parse};

fn descend<'a>(rng: &mut Rng, model: &'a mut Value, location: &mut Vec<usize>) -> &'a mut Value {
    let len = model.as_array().map_or(model.as_object().map_or(0, |it| it.len()), Vec::len);
    if len == 0 || rng.u8(..3) == 0 {
        return model;
    }
    let position = rng.usize(..len);
    location.push(position);
    let inner = match model {
        Value::Object(members) => members.values_mut().nth(position).unwrap(),
        array => &mut array[position],
    };
    descend(rng, inner, location)
}

fn change_both(rng: &mut Rng, document: &mut Document, model: &mut Value) {
    let mut location = Vec::new();
    let target = descend(rng, model, &mut location);
    let size = if rng.u8(..20) == 0 { 400 } else { rng.usize(..6) };
    let (new, text) = (random::value(rng, size), random::text(rng));
    let copies = vec![parse(&new.to_string()); if size < 2 { rng.usize(1..200) } else { 1 }];
    let change = match (target, rng.u8(..20)) {
        (Value::Array(elements), choice @ 1..) => {
            let start = rng.usize(..=elements.len());
            let range = start..rng.usize(start..=elements.len());
            if choice < 14 {
                elements.splice(start..start, vec![new; copies.len()]);
                Change::Insert(start, &copies)
            } else if choice < 19 {
                elements.drain(range.clone());
                Change::RemoveElements(range)
            } else {
                *elements = elements[range.clone()].to_vec();
                Change::KeepElements(range)
            }
        }
        (Value::Object(members), 1..) => {
            let found = document.value().at(&location).unwrap().member(text.as_bytes());
            let position = members.keys().position(|name| *name == text);
            assert_eq!(found.map(|(position, _)| position), position);
            if let Some(position) = position {
                members.swap_remove(&text);
                Change::RemoveMember(position)
            } else {
                members.insert(text.clone(), new);
                Change::AddMember(text.as_bytes(), copies[0].value())
            }
        }
        (Value::String(old), 5..) => {
            old.push_str(&text);
            Change::AppendText(text.as_bytes())
        }
        _ if location.is_empty() => return,
        (target, _) => {
            *target = new;
            Change::replace(copies[0].clone())
        }
    };
    document.apply(&location, &change, SEED);
}

#[test]
fn edits_do_what_they_do_to_a_plain_tree_and_leave_clones_alone() {
    for seed in 0..40 {
        let mut rng = Rng::with_seed(seed);
        let mut model = random::value(&mut rng, [5, 40, 600][seed as usize % 3]);
        let mut document = parse(&model.to_string());
        for _ in 0..8 {
            let (clone, clone_model) = (document.clone(), model.clone());
            (0..20).for_each(|_| change_both(&mut rng, &mut document, &mut model));
            assert_same(&document, &model);
            assert_same(&clone, &clone_model);
        }
        assert!(document.value().is_identical(parse(&model.to_string()).value()));
    }
}

#[test]
fn a_large_object_finds_each_member_as_it_grows_and_is_packed_again_as_it_empties() {
    let (mut rng, mut names, mut object) =
        (Rng::with_seed(1), Vec::new(), Document::empty_object());
    for n in 0..20_000 {
        names.push(n.to_string());
        let value = Document::from(Number::Int(n));
        object.apply(&[], &Change::AddMember(n.to_string().as_bytes(), value.value()), SEED);
    }
    while names.len() > 3 {
        let position = rng.usize(..names.len());
        let name = names.swap_remove(position);
        let (found, value) = object.value().member(name.as_bytes()).unwrap();
        assert_eq!((found, value.to_string()), (position, name.clone()));
        object.apply(&[], &Change::RemoveMember(position), SEED);
        assert!(object.value().member(name.as_bytes()).is_none());
    }
    assert!(object.value().as_packed().is_some());
}

/// The examples of RFC 7396.
#[test]
fn merges_patches() {
    for [original, patch, merged] in [
        [r#"{"a":"b"}"#, r#"{"b":"c"}"#, r#"{"a":"b","b":"c"}"#],
        [r#"{"a":"b","b":"c"}"#, r#"{"a":null}"#, r#"{"b":"c"}"#],
        [r#"{"a":{"b":"c"}}"#, r#"{"a":{"b":"d","c":null}}"#, r#"{"a":{"b":"d"}}"#],
        [r#"{"a":[{"b":"c"}]}"#, r#"{"a":[1]}"#, r#"{"a":[1]}"#],
        [r#"{"a":"foo"}"#, "null", "null"],
        [r#"{"e":null}"#, r#"{"a":1}"#, r#"{"e":null,"a":1}"#],
        ["[1,2]", r#"{"a":"b","c":null}"#, r#"{"a":"b"}"#],
        ["{}", r#"{"a":{"bb":{"ccc":null}}}"#, r#"{"a":{"bb":{}}}"#],
    ] {
        let mut document = parse(original);
        document.merge(&[], parse(patch).value(), SEED);
        assert_eq!(document.value().to_string(), merged);
    }
}

#[test]
fn an_array_of_narrow_floats_widens_only_as_far_as_a_new_element_needs() {
    for (new, expected) in [
        ("0.333251953125", "[0.1,0.3333]"),
        ("65536.5", "[0.099975586,65536.5]"),
        ("0.1", "[0.0999755859375,0.1]"),
        ("1", "[0.0999755859375,1]"),
    ] {
        let mut array = Document::parse_rounded("[0.1]", Precision::Half, SEED).unwrap();
        array.apply(&[], &Change::Insert(1, &[parse(new)]), SEED);
        assert_eq!(array.value().to_string(), expected);
    }
}
