use fastrand::Rng;

use super::*;
use crate::links::cluster::damage;

const RELEASED: &str = include_str!("../../../../../server/tests/fixtures/0.1.0/nodes.conf");

fn rewrite(text: impl AsRef<[u8]>) -> Result<String, String> {
    let topology = parse(text.as_ref(), false, &mut Rng::with_seed(1))?;
    Ok(topology.map(|it| render(&it, false, |_| LinkState::default())).unwrap_or_default())
}

#[test]
fn a_released_file_reads_and_is_written_the_same() {
    assert_eq!(rewrite(RELEASED).unwrap(), RELEASED);
}

#[test]
fn an_editor_may_have_saved_it() {
    let edited = RELEASED.replace('\n', " \r\n\r\n").replace(" 0 0 ", "\t0  0 ");
    let edited = format!("\u{feff}{}", edited.replace("master", "MASTER").trim_end());
    assert_eq!(rewrite(edited).unwrap(), RELEASED);
    assert_eq!(rewrite(" \n").unwrap(), "");
}

#[test]
fn redis_6_wrote_neither_names_nor_shards() {
    let [me, other] = ["a", "b"].map(|digit| digit.repeat(40));
    let text = format!(
        "{other} 10.0.0.2:7000@17000 master - 0 1700000000000 1 connected 0-16383\n\
         {me} 10.0.0.1:7000@17000 myself,slave {other} 0 0 1 connected\n\
         vars currentEpoch 1 lastVoteEpoch 0\n"
    );
    let topology = parse(text.as_bytes(), true, &mut Rng::with_seed(1)).unwrap().unwrap();
    let primary = topology.my_primary().unwrap();
    assert_eq!((primary.slots.len(), primary.shard), (16_384, topology.me.shard));
    assert_eq!((primary.address.port, primary.address.tls_port), (0, 7000));
}

#[test]
fn a_fault_is_named_with_its_line() {
    let [one, two, five] = ["1", "2", "5"].map(|digit| digit.repeat(40));
    for (sound, damaged, cause) in [
        (" 0 0 2 disconnected 5461-10922", "", "line 2: a node needs 8 fields, and this has 4"),
        ("10.0.0.3:6379@16379", "10.0.0.3:6379@99999", "line 3: '99999' is not a valid port"),
        ("master,fail", "master,frail", "line 3: 'frail' is not a valid flag"),
        ("master,fail", "myself,master", "line 3: line 1 has the flag 'myself' too"),
        ("10923-16382", "10922-16382", "line 3: slot 10922 is assigned twice"),
        ("10923-16382", "10923-16384", "line 3: '16384' is not a valid slot"),
        ("4 disconnected", "4 disconnected 9", "line 4: only a primary can have slots"),
        (&five, &one, &format!("line 5: node {one} is listed twice")),
        (
            &format!("\n{two}"),
            &format!("\n{}", "6".repeat(40)),
            &format!("line 1: node {two} is not in the file"),
        ),
        (" lastVoteEpoch 5", "", "line 6: it has no lastVoteEpoch"),
        (
            "vars currentEpoch 6 lastVoteEpoch 5",
            "",
            "line 5: the file ends here without its 'vars' line",
        ),
    ] {
        assert_eq!(rewrite(RELEASED.replacen(sound, damaged, 1)).unwrap_err(), cause);
    }
}

#[test]
fn a_damaged_file_is_refused_or_reads_as_a_sound_one() {
    let (mut rng, mut refused) = (Rng::with_seed(2), 0);
    for _ in 0..500 {
        let mut text = RELEASED.as_bytes().to_vec();
        damage(&mut text, &mut rng);
        match rewrite(&text) {
            Ok(written) => assert_eq!(rewrite(&written), Ok(written)),
            Err(cause) => {
                assert!(cause.starts_with("line "), "{cause}");
                refused += 1;
            }
        }
    }
    assert!((250..500).contains(&refused), "{refused}");
}

#[test]
fn a_move_of_slots_is_kept_among_the_vars() {
    let [id, source, dest] = ["a", "b", "c"].map(|digit| digit.repeat(40));
    let with = |vars: &str| format!("{} {vars}\n", RELEASED.trim_end());
    for standing in ["import:connecting", "import:takeover", "migrate:stream-eof"] {
        let text =
            with(&format!("slotMove {id}:{source}:{dest}:{standing}:0-5,9-9 straySlots 0-9"));
        assert_eq!(rewrite(&text).unwrap(), text);
    }
    let refusal = |vars| rewrite(with(vars)).unwrap_err();
    assert!(refusal("slotMove a:b").ends_with("'a:b' is not a valid move of slots"));
    assert!(refusal("straySlots 0-5,5-6").ends_with("'0-5,5-6' is not a valid list of slots"));
}
