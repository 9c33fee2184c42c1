//! The choice function against equations 10 to 15, worked by hand.

use std::collections::BTreeSet;

use dagstorm::search::ChoiceFunction;

fn assert_merits(choice: &ChoiceFunction, expected: [f64; 3]) {
    for (heuristic, expected) in expected.into_iter().enumerate() {
        let merit = choice.merit(heuristic);
        assert!((merit - expected).abs() < 1e-9, "F({heuristic}) is {merit}, not {expected}");
    }
}

#[test]
fn follows_a_worked_example() {
    let mut rng = dagstorm_synthetic::rng(0);
    let mut choice = ChoiceFunction::new(3);

    // H0 gains 50 in 10: φ = 0.99, and the only rate so far maps to 0.2 × 10. f1 = (2, 0, 0), f3 = (0, 10, 10).
    choice.record(0, 50.0, 10);
    assert_merits(&choice, [1.98, 0.1, 0.1]);

    // H1 gains 30 in 30; the mean duration is 20. Its rate 1 is the lowest, so f1(1) = 0.1 × 20. The pair's
    // rate, 80 / 40, lies a quarter of the way from 1 to 5, so f2(1 after 0) = 0.125 × 20. f3 = (30, 0, 40).
    choice.record(1, 30.0, 30);
    assert_merits(&choice, [1.98 + 0.3, 1.98, 0.4]);
    assert_eq!(choice.choose(&mut rng), 0);

    // H0 loses, in 20: φ = 0.98, and f1(0) = 0.98 × 2. With H1 before it the rate is 30 / 50, a new lowest,
    // so f2(0 after 1) = 0.1 × 20. f3 = (0, 20, 60), and H1 now has its f2 too.
    choice.record(0, -7.0, 20);
    assert_merits(&choice, [0.98 * 1.96, 0.98 * (2.0 + 2.5) + 0.02 * 20.0, 0.02 * 60.0]);
    assert_eq!(choice.choose(&mut rng), 1);

    // H1 ties, in 140: φ = 0.97, f1(1) = 0.97 × 2, f3 = (140, 0, 200).
    choice.record(1, 0.0, 140);
    assert_merits(&choice, [0.97 * (1.96 + 2.0) + 0.03 * 140.0, 0.97 * 1.94, 0.03 * 200.0]);
    assert_eq!(choice.choose(&mut rng), 0);

    // H0 ties, in 100: φ = 0.96, f3 = (0, 100, 300). H2, never called, has now waited long enough.
    choice.record(0, 0.0, 100);
    assert_merits(&choice, [0.96 * 0.96 * 1.96, 0.96 * (1.94 + 0.97 * 2.5) + 0.04 * 100.0, 0.04 * 300.0]);
    assert_eq!(choice.choose(&mut rng), 2);

    let usage: Vec<_> = choice.usage().iter().map(|usage| (usage.calls, usage.gain)).collect();
    assert_eq!(usage, [(3, 50.0), (2, 30.0), (0, 0.0)]);
}

#[test]
fn the_first_two_picks_are_random() {
    let mut rng = dagstorm_synthetic::rng(1);
    let mut choice = ChoiceFunction::new(4);
    for kinds in [4, 4, 1] {
        assert_eq!((0..100).map(|_| choice.choose(&mut rng)).collect::<BTreeSet<_>>().len(), kinds);
        choice.record(0, 1.0, 1);
    }
}

#[test]
fn without_gains_the_heuristics_take_turns() {
    let mut rng = dagstorm_synthetic::rng(2);
    let mut choice = ChoiceFunction::new(13);
    for _ in 0..1300 {
        choice.record(choice.choose(&mut rng), 0.0, 5);
    }
    assert!(choice.usage().iter().all(|usage| (99..=101).contains(&usage.calls)));
}
