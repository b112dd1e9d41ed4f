//! Fields that are searched by nearness: vectors, points and shapes.

// A transcript's arrow is taken, so that of a query is written `=\x3e`.

use crate::support::{Session, check};

const ARROWS: &str = r#"
    HELLO 2 => …
    FT.CREATE ix ON JSON SCHEMA $.v AS v VECTOR HNSW 6 TYPE FLOAT32 DIM 2 DISTANCE_METRIC L2 $.kind AS kind TAG => OK
    JSON.MSET a $ '{"v": [1, 0], "kind": "x"}' b $ '{"v": [3, 4], "kind": "y"}' c $ '{"v": [0, 2], "kind": "y"}' d $ '{"kind": "y"}' => OK
"#;
const ORIGIN: &str = r#"PARAMS 2 q "\x00\x00\x00\x00\x00\x00\x00\x00" DIALECT 2"#;

fn arrows(transcript: &str) {
    let mut session = Session::new();
    session.run(ARROWS);
    session.run(&transcript.replace("ORIGIN", ORIGIN));
}

#[test]
fn finds_the_nearest_vectors_and_those_in_a_range() {
    arrows(
        r#"
        FT.SEARCH ix "*=\x3e[KNN 2 @v $q AS d]" SORTBY d RETURN 1 d ORIGIN => [2, "a", ["d", "1"], "c", ["d", "4"]]
        FT.SEARCH ix "@kind:{y}=\x3e[KNN 9 @v $q]" SORTBY __v_score DESC NOCONTENT ORIGIN => [2, "b", "c"]
        FT.SEARCH ix "@kind:{y}=\x3e[KNN 1 @v $q HYBRID_POLICY ADHOC_BF]" NOCONTENT ORIGIN => [1, "c"]
        FT.SEARCH ix "*=\x3e[KNN 0 @v $q]" NOCONTENT ORIGIN => [0]
        FT.SEARCH ix "@v:[VECTOR_RANGE 4 $q]=\x3e{$YIELD_DISTANCE_AS: d}" SORTBY d RETURN 1 d ORIGIN => [2, "a", ["d", "1"], "c", ["d", "4"]]
        FT.SEARCH ix "-@v:[VECTOR_RANGE 4 $q]" NOCONTENT ORIGIN => [2, "b", "d"]
        JSON.SET a $.kind '"y"' => OK
        JSON.SET b $.v [0,0] => OK
        DEL c => 1
        FT.SEARCH ix "@kind:{y}=\x3e[KNN 9 @v $q AS d]" SORTBY d RETURN 1 d ORIGIN => [2, "b", ["d", "0"], "a", ["d", "1"]]
        "#,
    );
}

#[test]
fn a_vector_that_does_not_fit_is_refused() {
    arrows(
        r#"
        FT.SEARCH ix "*=\x3e[KNN 1 @v $q]" PARAMS 2 q abc DIALECT 2 => (error) SEARCH_QUERY_BAD Error parsing vector similarity query: query vector blob size (3) does not match index's expected size (8).
        FT.SEARCH ix "*=\x3e[KNN 1 @v $q]" PARAMS 2 q "abcd\x00\x00\xc0\x7f" DIALECT 2 => (error) SEARCH_QUERY_BAD Error parsing vector similarity query: query vector has a NaN or an infinite component
        FT.SEARCH ix "@v:[VECTOR_RANGE -1 $q]" ORIGIN => (error) SEARCH_QUERY_BAD … negative radius (-1) given in a range query
        FT.SEARCH ix "*=\x3e[KNN 1 @v $q EF_RUNTIME 0]" ORIGIN => (error) SEARCH_VALUE_BAD …
        FT.SEARCH ix "*=\x3e[KNN 1 @v $q EPSILON 1]" ORIGIN => (error) SEARCH_RANGE_ATTR_NON_RANGE …
        JSON.SET a $.v [1,2,3] => OK
        FT.SEARCH ix @kind:{x} => [0]
        FT.CREATE svs SCHEMA v VECTOR SVS-VAMANA 0 => (error) SEARCH_OPTION_BAD The SVS-VAMANA algorithm is not supported: use HNSW or FLAT
        FT.CREATE wide SCHEMA v VECTOR FLAT 2 DIM 65537 => (error) SEARCH_PARSE_ARGS … `DIM`: Value is outside acceptable bounds
        "#,
    );
}

#[test]
fn a_document_is_as_near_as_the_nearest_of_its_vectors() {
    check(
        r#"
        HELLO 2 => …
        FT.CREATE ix ON JSON SCHEMA $.v[*] AS v VECTOR FLAT 6 TYPE INT8 DIM 2 DISTANCE_METRIC IP => OK
        JSON.MSET a $ '{"v": [[1, 0], [5, 0], [4, 0]]}' b $ '{"v": [[2, 0]]}' c $ '{"v": [[-128, 0]]}' => OK
        FT.SEARCH ix "*=\x3e[KNN 2 @v $q AS d]" SORTBY d RETURN 1 d PARAMS 2 q "\x02\x00" DIALECT 2 => [2, "a", ["d", "-9"], "b", ["d", "-3"]]
        "#,
    );
}

#[test]
fn finds_the_points_in_a_circle() {
    check(
        r#"
        HELLO 2 => …
        FT.CREATE ix SCHEMA at GEO => OK
        HSET paris at 2.35,48.86 => 1
        HSET london at "-0.13 51.51" => 1
        HSET taveuni at -179.97,-16.8 => 1
        HSET pole at 0,90 => 1
        FT.SEARCH ix "@at:[2 49 50 km]" NOCONTENT => [1, "paris"]
        FT.SEARCH ix "@at:[2 49 200 mi]" NOCONTENT => [2, "paris", "london"]
        FT.SEARCH ix "@at:[179.99 -16.8 5000 m]" NOCONTENT => [1, "taveuni"]
        FT.SEARCH ix * GEOFILTER at 0 51.5 10 km NOCONTENT => [1, "london"]
        FT.SEARCH ix * NOCONTENT => [3, "paris", "london", "taveuni"]
        "#,
    );
}

#[test]
fn finds_shapes_by_how_they_lie() {
    check(
        r#"
        HELLO 2 => …
        FT.CREATE ix SCHEMA area GEOSHAPE FLAT => OK
        HSET yard area "POLYGON((0 0, 9 0, 9 9, 0 9, 0 0), (4 4, 5 4, 5 5, 4 5, 4 4))" => 1
        HSET shed area "POLYGON((1 1, 2 1, 2 2, 1 1))" => 1
        HSET well area "POINT(4.5 4.5)" => 1
        FT.SEARCH ix "@area:[WITHIN $s]" PARAMS 2 s "POLYGON((0 0, 6 0, 6 6, 0 6))" NOCONTENT DIALECT 2 => [2, "shed", "well"]
        FT.SEARCH ix "@area:[CONTAINS $s]" PARAMS 2 s "POINT(8 8)" NOCONTENT DIALECT 2 => [1, "yard"]
        FT.SEARCH ix "@area:[INTERSECTS $s]" PARAMS 2 s "POINT(4.5 4.5)" NOCONTENT DIALECT 2 => [1, "well"]
        FT.SEARCH ix "@area:[DISJOINT $s]" PARAMS 2 s "POINT(2 2)" NOCONTENT DIALECT 2 => [1, "well"]
        FT.SEARCH ix "@area:[WITHIN $s]" PARAMS 2 s CIRCLE DIALECT 2 => (error) SEARCH_VALUE_BAD Error querying geoshape index: unknown geometry type
        "#,
    );
}
