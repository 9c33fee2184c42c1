//! The graph algorithms against enumeration of every way to direct a small skeleton.

use std::collections::BTreeSet;

use dagstorm::error::Error;
use dagstorm::graph::{
    Arrow, Dag, Derived, Edge, Follower, Pdag, Reason, compare, cpdag, derive, extend, graft, identify,
};
use dagstorm::knowledge::{Knowledge, Tier};
use dagstorm::run::Rng;
use dagstorm_synthetic::{random_dag, random_knowledge, rng};
use rand::RngExt;
use rand::seq::SliceRandom;

/// Unshielded colliders as (parent, child, larger parent).
fn colliders(arrows: &[Arrow], skeleton: &Pdag) -> BTreeSet<[usize; 3]> {
    let pairs = arrows.iter().flat_map(|one| arrows.iter().map(move |other| (one, other)));
    let apart = pairs.filter(|(a, b)| a.1 == b.1 && a.0 < b.0 && !skeleton.adjacent(a.0, b.0));
    apart.map(|(a, b)| [a.0, a.1, b.0]).collect()
}

/// Every DAG on the skeleton that has these colliders and no others.
fn dags_with(skeleton: &Pdag, wanted: &BTreeSet<[usize; 3]>) -> Vec<Dag> {
    let edges = skeleton.edges();
    let arrows = |turned: u32| -> Vec<Arrow> {
        let turn = |(place, edge): (usize, &Edge)| match turned >> place & 1 {
            0 => edge.arrow(),
            _ => (edge.to, edge.from),
        };
        edges.iter().enumerate().map(turn).collect()
    };
    let acyclic =
        (0..1 << edges.len()).filter_map(|turned| Dag::from_arrows(skeleton.nodes(), arrows(turned)).ok());
    acyclic.filter(|dag| colliders(&all(dag), skeleton) == *wanted).collect()
}

fn class_of(dag: &Dag) -> Vec<Dag> {
    let skeleton = Pdag::skeleton(dag);
    dags_with(&skeleton, &colliders(&all(dag), &skeleton))
}

fn all(dag: &Dag) -> Vec<Arrow> {
    dag.arrows().collect()
}

fn shown(graph: &Pdag) -> Vec<Arrow> {
    let mut arrows: Vec<Arrow> =
        graph.edges().iter().filter(|edge| edge.is_directed()).map(Edge::arrow).collect();
    arrows.sort_unstable();
    arrows
}

fn shared_by(class: &[Dag]) -> Vec<Arrow> {
    let mut arrows = all(&class[0]);
    arrows.retain(|&(parent, child)| class.iter().all(|dag| dag.has_arrow(parent, child)));
    arrows.sort_unstable();
    arrows
}

fn as_dag(graph: &Pdag) -> Dag {
    Dag::from_arrows(graph.nodes(), graph.edges().iter().map(Edge::arrow)).expect("the edges form a DAG")
}

/// Half of them have few colliders, for those leave Meek's rules the most to do.
fn small_dag(rng: &mut Rng) -> Dag {
    loop {
        let dag = random_dag(rng.random_range(4..8), rng.random_range(1.5..4.0), rng);
        let plain = colliders(&all(&dag), &Pdag::skeleton(&dag)).len() < 2;
        if dag.arrows().count() <= 10 && (plain || rng.random_bool(0.3)) {
            return dag;
        }
    }
}

/// Random knowledge that `dag` obeys, with the tightest limit on parents half of the time.
fn knowledge_of(dag: &Dag, rng: &mut Rng) -> Knowledge {
    let required: Vec<Arrow> = dag.arrows().filter(|_| rng.random_bool(0.1)).collect();
    let forbidden: Vec<Arrow> = dag.arrows().filter(|_| rng.random_bool(0.1)).map(|(a, b)| (b, a)).collect();
    let mut tiers = vec![Tier::default(); 2];
    for (rank, node) in dag.topological_order().into_iter().enumerate().filter(|_| rng.random_bool(0.2)) {
        tiers[2 * rank / dag.nodes()].nodes.push(node);
    }
    let limit = (0..dag.nodes()).map(|node| dag.parents(node).len()).max().filter(|_| rng.random());
    Knowledge::new(dag.nodes(), &required, &forbidden, tiers, limit).unwrap()
}

fn assert_obeys(graph: &Pdag, knowledge: &Knowledge) {
    assert!(knowledge.admits(&as_dag(graph)));
    for edge in graph.edges().iter().filter(|edge| !edge.is_directed()) {
        assert!(knowledge.allows(edge.to, edge.from) && !knowledge.required().has_arrow(edge.from, edge.to));
    }
}

#[test]
fn an_arrow_is_shown_exactly_if_every_equivalent_dag_that_obeys_has_it() {
    for seed in 0..3000 {
        let rng = &mut rng(seed);
        let dag = small_dag(rng);
        let mut class = class_of(&dag);
        assert_eq!(shown(&cpdag(&dag)), shared_by(&class), "seed {seed}");

        let knowledge = knowledge_of(&dag, rng);
        let targets: Vec<usize> = (0..dag.nodes()).filter(|_| rng.random_bool(0.05)).collect();
        // An experiment cuts the arrows into its target; equivalent DAGs must lose the same edges.
        class.retain(|other| {
            knowledge.admits(other) && targets.iter().all(|&t| other.parents(t) == dag.parents(t))
        });
        let graph = identify(&dag, &knowledge, &targets);
        assert_eq!(shown(&graph), shared_by(&class), "seed {seed}");
        assert_eq!(as_dag(&graph), dag);
        assert_obeys(&graph, &knowledge);
    }
}

#[test]
fn an_extension_adds_no_collider_whenever_that_is_possible() {
    let mut impossible = 0;
    for seed in 0..1500 {
        let rng = &mut rng(seed);
        let dag = small_dag(rng);
        let blur = |(a, b): Arrow| match rng.random_range(0..3) {
            0 => Edge::new((a, b), Reason::Knowledge),
            1 => Edge::new((a, b), Reason::Undecided),
            _ => Edge::new((b, a), Reason::Undecided),
        };
        let mut graph = Pdag::new(dag.nodes(), dag.arrows().map(blur).collect()).unwrap();
        let arrows = shown(&graph);
        let mut fitting = dags_with(&graph, &colliders(&arrows, &graph));
        fitting.retain(|dag| arrows.iter().all(|&(parent, child)| dag.has_arrow(parent, child)));
        extend(&mut graph);
        let extension = as_dag(&graph);
        assert_eq!(shown(&graph), arrows);
        assert!(fitting.is_empty() || fitting.contains(&extension), "seed {seed}");
        impossible += usize::from(fitting.is_empty());
    }
    assert!((100..1400).contains(&impossible));
}

/// The decisions are of falling strength, and any edge may follow from them, but a compelled one not in reverse.
fn decide(dag: &Dag, decisions: &[Arrow], knowledge: &Knowledge) -> (Dag, Vec<Derived>) {
    let weighted: Vec<_> =
        decisions.iter().zip(1..).map(|(&arrow, rank)| (arrow, 1.0 / f64::from(rank))).collect();
    let arrows = all(dag);
    let compelled = shown(&cpdag(dag));
    let followers: Vec<_> =
        arrows.iter().map(|arrow| Follower { most: 1.0, may_turn: !compelled.contains(arrow) }).collect();
    let derived = derive(dag.nodes(), &arrows, &weighted, &followers, knowledge);
    (Dag::from_arrows(dag.nodes(), derived.iter().map(|edge| edge.arrow)).unwrap(), derived)
}

#[test]
fn decisions_within_the_class_narrow_it_exactly() {
    for seed in 0..1500 {
        let rng = &mut rng(seed);
        let dag = small_dag(rng);
        let class = class_of(&dag);
        let mut decisions = all(&class[rng.random_range(0..class.len())]);
        decisions.retain(|_| rng.random_bool(0.25));
        decisions.shuffle(rng);
        let narrowed: Vec<Dag> = class
            .into_iter()
            .filter(|other| decisions.iter().all(|&(parent, child)| other.has_arrow(parent, child)))
            .collect();
        let decisions = [shown(&cpdag(&dag)), decisions].concat();
        let (chosen, derived) = decide(&dag, &decisions, &Knowledge::none(dag.nodes()));
        let mut directed: Vec<Arrow> =
            derived.iter().filter(|edge| edge.strength > 0.0).map(|edge| edge.arrow).collect();
        directed.sort_unstable();
        assert_eq!(directed, shared_by(&narrowed), "seed {seed}");
        assert!(narrowed.contains(&chosen), "seed {seed}");
    }
}

#[test]
fn any_decisions_leave_a_dag_that_obeys_and_no_follower_is_surer_than_its_source() {
    for seed in 0..5000 {
        let rng = &mut rng(seed);
        let dag = random_dag(rng.random_range(3..16), 3.0, rng);
        let knowledge = knowledge_of(&dag, rng);
        let mut decisions: Vec<Arrow> = dag.arrows().flat_map(|(a, b)| [(a, b), (b, a)]).collect();
        decisions.shuffle(rng);
        decisions.truncate(rng.random_range(0..=decisions.len()));
        let (chosen, derived) = decide(&dag, &decisions, &knowledge);
        assert!(knowledge.admits(&chosen), "seed {seed}");
        for (edge, (parent, child)) in derived.iter().zip(all(&dag)) {
            assert!([(parent, child), (child, parent)].contains(&edge.arrow));
            assert!(edge.source.is_none_or(|(source, _)| edge.strength <= derived[source].strength));
        }
    }
}

#[test]
fn the_weakest_decision_of_a_cycle_gives_way() {
    let dag = Dag::from_arrows(3, [(0, 1), (1, 2), (0, 2)]).unwrap();
    let (chosen, _) = decide(&dag, &[(2, 1), (1, 0), (0, 2)], &Knowledge::none(3));
    assert_eq!(all(&chosen), [(1, 0), (2, 0), (2, 1)]);
}

#[test]
fn grafting_obeys_any_knowledge_and_loses_nothing_without_it() {
    for seed in 0..2000 {
        let rng = &mut rng(seed);
        let found = cpdag(&random_dag(7, 2.0, rng));
        let joined: Vec<Arrow> = (0..5).map(|_| (rng.random_range(0..7), rng.random_range(7..10))).collect();
        let knowledge = random_knowledge(10, rng);
        assert_obeys(&graft(found.edges(), &joined, &knowledge), &knowledge);

        let free = graft(found.edges(), &joined, &Knowledge::none(10));
        assert_eq!(&free.edges()[..found.edges().len()], found.edges());
        assert_eq!(shown(&free), shown(&found));
        assert!(joined.iter().all(|&(kept, aside)| free.adjacent(kept, aside)));
    }
}

#[test]
fn hubs_and_long_chains_are_handled() {
    let nodes = 20_000;
    let shapes: [(Vec<Arrow>, usize); 4] = [
        ((1..nodes).map(|leaf| (0, leaf)).collect(), 0),
        ((1..nodes).map(|leaf| (leaf, 0)).collect(), nodes - 1),
        ((2..nodes).map(|node| (node - 1, node)).chain([(0, 2)]).collect(), nodes - 1),
        ((2..nodes).flat_map(|leaf| [(0, leaf), (1, leaf)]).chain([(0, 1)]).collect(), 0),
    ];
    for (arrows, directed) in shapes {
        let class = cpdag(&Dag::from_arrows(nodes, arrows).unwrap());
        assert_eq!(shown(&class).len(), directed);
        let mut extended = class.clone();
        extend(&mut extended);
        assert_eq!(compare(&cpdag(&as_dag(&extended)), &class).distance(), 0);
    }
}

#[test]
fn contradictions_are_found() {
    let tier = |nodes: &[usize]| Tier { nodes: nodes.to_vec(), ..Tier::default() };
    let error = |required: &[Arrow], forbidden: &[Arrow], tiers, limit| {
        Knowledge::new(3, required, forbidden, tiers, limit).unwrap_err()
    };
    assert_eq!(error(&[(0, 1), (1, 2), (2, 0)], &[], vec![], None), Error::Cycle(vec![0, 1, 2]));
    assert_eq!(error(&[(0, 1)], &[(0, 1)], vec![], None), Error::RequiredAndForbidden((0, 1)));
    assert_eq!(
        error(&[(1, 0)], &[], vec![tier(&[0]), tier(&[1])], None),
        Error::RequiredAgainstTiers((1, 0))
    );
    assert_eq!(error(&[], &[], vec![tier(&[0]), tier(&[0])], None), Error::InTwoTiers(0));
    let crowded = Error::TooManyParents { child: 2, parents: vec![0, 1] };
    assert_eq!(error(&[(0, 2), (1, 2)], &[], vec![], Some(1)), crowded);
}
