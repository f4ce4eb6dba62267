// Linked as a test harness with its dead code, this brings in most of Rust's standard library.
use std::collections::{BTreeMap, HashMap};

#[test]
fn counts_words() {
    let mut counts = HashMap::new();
    for word in "one two two three three three".split_whitespace() {
        *counts.entry(word.to_uppercase()).or_insert(0) += 1;
    }
    let by_count: BTreeMap<_, _> = counts.into_iter().map(|(word, count)| (count, word)).collect();
    assert_eq!(by_count[&3], "THREE");
}
