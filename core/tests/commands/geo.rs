use crate::sorted_sets::check_both_forms;
use crate::support::check_events;

const CITIES: &str = "GEOADD china 116.28 39.55 beijing 117.12 39.08 tianjin 114.29 38.02 \
                      shijiazhuang 118.01 39.38 tangshan 115.29 38.51 baoding => 5";

#[track_caller]
fn check_with_cities(transcript: &str) {
    check_both_forms(&format!("{CITIES}{transcript}"));
}

#[test]
fn places_have_positions_hashes_and_distances() {
    check_with_cities(
        r#"
        GEODIST china beijing tianjin km => "89.2061"
        GEODIST china beijing tianjin => "89206.0576"
        GEODIST china beijing tianjin MI => "55.4302"
        GEODIST china beijing beijing ft => "0.0000"
        GEODIST china beijing nowhere => nil
        GEODIST china beijing tianjin li => (error) ERR unsupported unit provided. please use M, KM, FT, MI
        GEOPOS china beijing nowhere => [[116.28000229597092, 39.55000072454708], nil]
        GEOHASH china beijing nowhere => ["wx48ypbe2q0", nil]
        ZSCORE china beijing => 4069140618056030.0
        GEOPOS missing beijing => [nil]
        "#,
    );
}

#[test]
fn geoadd_has_conditions_and_bounds() {
    check_with_cities(
        r#"
        GEOADD china NX CH 0 0 beijing => 0
        GEOADD china XX CH 116.4 39.9 beijing 0 0 other => 1
        GEOADD china NX XX 0 0 other => (error) ERR syntax error
        GEOADD china 0 0 other 0 86 pole => (error) ERR invalid longitude,latitude pair 0.000000,86.000000
        ZCARD china => 5
        GEOADD corners 180 85.05112878 ne -180 -85.05112878 sw => 2
        GEOPOS corners ne sw => [[180.0, 85.05112878], [-179.99999731779099, -85.05112751263943]]
        ZADD corners -5 negative inf endless => 2
        GEOHASH corners ne sw negative endless => ["bp05b5048p0", "00bh0hbj200", "bp05b5048p0", "00bh0hbj200"]
        "#,
    );
}

#[test]
fn searches_find_places_in_a_circle_or_a_box() {
    check_with_cities(
        r#"
        GEOSEARCH china FROMMEMBER beijing BYRADIUS 200 km => ["baoding", "beijing", "tianjin", "tangshan"]
        GEOSEARCH china FROMMEMBER beijing BYRADIUS 200 km DESC => ["tangshan", "baoding", "tianjin", "beijing"]
        GEOSEARCH china FROMLONLAT 117 39 BYBOX 200 100 km ASC WITHDIST => [["tianjin", "13.6619"], ["tangshan", "96.7842"]]
        GEOSEARCH china FROMLONLAT 117 39 BYRADIUS 500 km COUNT 2 => ["tianjin", "beijing"]
        GEOSEARCH china FROMLONLAT 117 39 BYRADIUS 500 km COUNT 2 ANY => ["shijiazhuang", "baoding"]
        GEOSEARCH china FROMLONLAT -60 -30 BYRADIUS inf m COUNT 1 DESC => ["shijiazhuang"]
        GEOSEARCH missing FROMMEMBER beijing BYRADIUS 1 m => []
        GEORADIUS china 115 38 100 km => ["shijiazhuang", "baoding"]
        GEORADIUS_RO china 115 38 50 mi DESC => ["shijiazhuang", "baoding"]
        GEORADIUSBYMEMBER china tianjin 0 m WITHDIST WITHHASH => [["tianjin", "0.0000", 4069185565231353]]
        GEORADIUSBYMEMBER_RO china tianjin 1 m WITHCOORD => [["tianjin", [117.12000042200089, 39.080000053576654]]]
        GEOADD fiji 179.9 -17 west -179.9 -17 east => 2
        GEORADIUSBYMEMBER fiji west 30 km => ["west", "east"]
        "#,
    );
}

#[test]
fn searches_refuse_what_does_not_fit_together() {
    check_with_cities(
        r#"
        GEOSEARCH china FROMMEMBER nowhere BYRADIUS 1 m => (error) ERR could not decode requested zset member
        GEOSEARCH china FROMMEMBER beijing FROMLONLAT 0 0 BYRADIUS 1 m => (error) ERR syntax error
        GEOSEARCH china FROMMEMBER beijing ASC COUNT 1 => (error) ERR exactly one of BYRADIUS and BYBOX can be specified for GEOSEARCH
        GEOSEARCH china FROMMEMBER beijing BYBOX 1 -1 m => (error) ERR height or width cannot be negative
        GEORADIUS china 0 0 1 m ANY => (error) ERR the ANY argument requires COUNT argument
        GEORADIUS china 0 0 1 m COUNT 0 => (error) ERR COUNT must be > 0
        GEORADIUS china 0 0 1 m WITHDIST STORE out => (error) ERR STORE option in GEORADIUS is not compatible with WITHDIST, WITHHASH and WITHCOORD options
        GEORADIUS_RO china 0 0 1 m STORE out => (error) ERR syntax error
        "#,
    );
}

#[test]
fn stored_searches_are_logged_as_their_results() {
    check_both_forms(
        r#"
        GEOADD china 116.28 39.55 beijing 117.12 39.08 tianjin => 2
        effects => GEOADD china 116.28 39.55 beijing 117.12 39.08 tianjin
        GEORADIUSBYMEMBER china beijing 1 km STOREDIST near => 1
        effects => ZADD near 0 beijing
        GEOSEARCHSTORE near china FROMMEMBER beijing BYRADIUS 100 km STOREDIST => 2
        ZRANGE near 0 -1 WITHSCORES => [["beijing", 0.0], ["tianjin", 89.20605758934298]]
        GEORADIUS china 117 39 50 km STORE china => 1
        GEOHASH china beijing tianjin => [nil, "wwgq34k1tb0"]
        GEOSEARCHSTORE near missing FROMLONLAT 0 0 BYBOX 1 1 m => 0
        EXISTS near => 0
        "#,
    );
}

#[test]
fn changes_raise_events() {
    check_events(&[
        ("GEOADD g 1 2 a", "new zadd"),
        ("GEORADIUS g 1 2 1 km STORE out", "new georadiusstore"),
        ("GEOSEARCHSTORE out g FROMMEMBER a BYRADIUS 1 m", "overwritten geosearchstore"),
        ("GEORADIUS g 50 50 1 km STORE out", "del"),
    ]);
}
